"""Jobs for the worker's tests."""

import time


def endless(bench, cancellable):
    bench.progress("Working", 0.5)
    while True:
        time.sleep(0.01)
        if cancellable:
            bench.progress("Working", 0.5)


def divide(bench, top, bottom):
    print("Printing must not disturb the replies.")
    return top / bottom
