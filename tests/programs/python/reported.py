"""reported.py LIBRARY has one of each thing that reports treat in their own way. It imports `heavy`."""

import ctypes
import fractions
import os
import sys
import time

import heavy
from cpu_steps import cpu_steps

native = ctypes.CDLL(sys.argv[1])


def count_for(seconds):
    for _ in cpu_steps(seconds):
        for number in range(20000):
            number * number


class Solver:
    def step(self):
        count_for(0.2)
        native.burn_in_c(ctypes.c_double(0.15))  # line: native
        time.sleep(0.1)  # line: sleep
        self._start()

    def _start(self):
        for _ in cpu_steps(0.1):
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
