"""Spends known times in Python, in C, asleep and in a second thread, and prints them."""

import ctypes
import json
import sys
import threading
import time

from cpu_steps import cpu_steps

native = ctypes.CDLL(sys.argv[1])


def count_for(seconds):
    for _ in cpu_steps(seconds):
        sum_of_squares = 0
        for number in range(20000):
            sum_of_squares += number * number


def in_python():
    count_for(0.5)


def in_c():
    native.burn_in_c(ctypes.c_double(0.5))


def asleep():
    time.sleep(0.3)


def in_second_thread():
    count_for(0.35)


def joining():
    thread = threading.Thread(target=in_second_thread)
    thread.start()
    thread.join()


seconds = {}
for part in in_python, in_c, asleep, joining:
    began = time.perf_counter()
    part()
    seconds[part.__name__] = time.perf_counter() - began
print(json.dumps(seconds))
