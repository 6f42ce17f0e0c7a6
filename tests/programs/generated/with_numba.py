"""Spends 0.3 s in a function that Numba has compiled, below another."""

import time

import numba


@numba.njit
def inner(count):
    return 1.0 if count < 2 else inner(count - 1) + inner(count - 2)


@numba.njit
def outer(count):
    return inner(count) + inner(count - 1)


def drive():
    until = time.thread_time() + 0.3
    while time.thread_time() < until:
        outer(25)


outer(1)
drive()
