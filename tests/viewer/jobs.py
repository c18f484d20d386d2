"""Jobs for the worker's tests."""

import time


def endless(store, cancellable):
    store.progress("Working", 0.5)
    while True:
        time.sleep(0.01)
        if cancellable:
            store.progress("Working", 0.5)


def divide(store, top, bottom):
    print("Printing must not disturb the replies.")
    return top / bottom
