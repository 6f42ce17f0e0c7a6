"""Computes, sleeps and writes under many kinds of frames. Prints Python's own traceback of each."""

import asyncio
import ctypes
import functools
import json
import os
import sys
import threading
import time

native = ctypes.CDLL(sys.argv[1])
sink = os.open(os.devnull, os.O_WRONLY)
tracebacks = []


def note():
    frame, frames = sys._getframe(1), []
    while frame:
        code = frame.f_code
        frames.append((getattr(code, "co_qualname", code.co_name), code.co_filename, code.co_firstlineno, frame.f_lineno))
        frame = frame.f_back
    tracebacks.append(frames[::-1])
    return len(tracebacks)


def visit():
    os.write(sink, bytes(note())), native.burn_in_c(ctypes.c_double(0.025)), time.sleep(0.02)


class Solver:
    def __init__(self):
        visit()

    @property
    def residual(self):
        visit()

    def step(self):
        def nested():
            visit()

        nested()


def generator():
    yield 1
    visit()
    try:
        yield 2
    finally:
        visit()


def delegate():
    yield from generator()


def generators():
    running = delegate()
    next(running)
    next(running)
    try:
        running.throw(KeyError)
    except KeyError:
        visit()


async def task():
    await asyncio.sleep(0)
    visit()


async def awaiting():
    await task()


def recursion(depth):
    return recursion(depth - 1) if depth else visit()


def through_c(depth):
    native.call_back(ctypes.CFUNCTYPE(None)(lambda: through_c(depth - 1) if depth else visit()))


@functools.lru_cache
def größe():
    visit()


def 関数():
    visit()


def far_lines():
    lines = ["def far():", " a = 1", *[""] * 700, " while a:", *["  a = (a +", "       1)"] * 150, "  a = 0", " visit()", "far()"]
    exec(compile("\n".join(lines), "/nowhere/\U0001f40d \udcff.py", "exec"), {"visit": visit})


class Name(str):
    """A subclass's characters lie apart from the object."""


def renamed():
    visit()


Solver().residual
Solver.step(None)
generators()
asyncio.run(awaiting())
recursion(400)
through_c(3)
größe()
関数()
far_lines()
renamed.__code__ = renamed.__code__.replace(co_filename=Name("apart.py"))
renamed()
sorted([1], key=lambda _: visit())
[visit() for _ in range(1)]
thread = threading.Thread(target=recursion, args=[2])
thread.start()
thread.join()
print(json.dumps(tracebacks))
