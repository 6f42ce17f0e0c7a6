"""reported.py LIBRARY has one of each thing that reports treat in their own way. It imports `heavy`."""

import ctypes
import fractions
import os
import sys
import time

import heavy

native = ctypes.CDLL(sys.argv[1])


def count_for(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for number in range(20000):
            number * number


class Solver:
    def step(self):
        count_for(0.2)
        native.burn_in_c(ctypes.c_double(0.15))  # line: native
        time.sleep(0.1)  # line: sleep
        self._start()

    def _start(self):
        end = time.thread_time() + 0.1
        while time.thread_time() < end:
            for _ in range(100):
                fractions.Fraction("22/7")  # line: standard


def save(size):
    with open(os.devnull, "wb", buffering=0) as file:
        file.write(bytes(size))  # line: write


first = lambda: count_for(0.04)
second = lambda: count_for(0.08)

Solver().step()
for function in first, second:
    function()
save(heavy.SIZE)
