"""Like FOR_CPU_SECONDS in burn.h."""

import time

LONGEST_STEP = 0.005


def cpu_steps(seconds):
    last = time.thread_time()
    while seconds > 0:
        yield
        now = time.thread_time()
        seconds, last = seconds - min(now - last, LONGEST_STEP), now
