"""Jobs for the worker's tests."""

import os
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


def read_standard_input(store):
    return os.read(0, 1)


def compile_something(store):
    from numba import njit

    return njit(lambda: 7)()


def has_run(store, source):
    return "prediction" in vars(store.load(source))
