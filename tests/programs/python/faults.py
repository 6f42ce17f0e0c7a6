"""faults.py CASE sick|healthy: each case has one fault, or does the same work without it."""

import ctypes
import importlib
import sys
import threading
import zlib

from cpu_steps import cpu_steps


def count_for(seconds):
    for _ in cpu_steps(seconds):
        for number in range(20000):
            number * number


def compress_for(seconds):
    """zlib releases the GIL."""
    for _ in cpu_steps(seconds):
        zlib.compress(bytes(10**7))


def imports(is_sick):
    importlib.import_module("heavy") if is_sick else count_for(0.5)
    count_for(0.1)


def gil(is_sick):
    threads = [threading.Thread(target=count_for if is_sick else compress_for, args=[0.25]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def blas_threads(is_sick):
    ctypes.CDLL("./libopenblas.so").dgemm_(3 if is_sick else 1)


globals()[sys.argv[1]](sys.argv[2] == "sick")
