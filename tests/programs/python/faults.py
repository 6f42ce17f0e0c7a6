"""faults.py CASE sick|healthy: each case has one fault, or does the same work without it."""

import ctypes
import importlib
import sys
import threading
import time
import zlib


def count_for(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for number in range(20000):
            number * number


def compress_for(seconds):
    """zlib releases the GIL."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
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
