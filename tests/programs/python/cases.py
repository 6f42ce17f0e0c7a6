"""cases.py LIBRARY NAME runs one of the functions below."""

import ctypes
import mmap
import os
import sys
import sysconfig
import threading
import time

native = ctypes.CDLL(sys.argv[1])
sink = os.open(os.devnull, os.O_WRONLY)


def burn(seconds):
    native.burn_in_c(ctypes.c_double(seconds))


class Point:
    def __init__(self):
        self.x = leaf()


def leaf():
    return 1


def numbers():
    yield leaf()


def keyed(_):
    return leaf()


def left():
    return sum(numbers())


def right():
    return max([1, 2], key=keyed) + Point().x


def brief_calls():
    end = time.thread_time() + 0.8
    while time.thread_time() < end:
        for _ in range(2000):
            left()
            right()


def compiled_in_a_loop():
    """Each function writes as many bytes as its number, which is also its line."""
    for number in range(100, 300):
        source = "\n" * (number - 1) + f"def f{number}(): write(sink, bytes(size))\nf{number}()"
        variables = {"write": os.write, "sink": sink, "size": number}
        exec(compile(source, "<made>", "exec"), variables)
        variables.clear()


def descend(depth):
    return descend(depth - 1) if depth else (burn(0.1), time.sleep(0.05))


def too_deep():
    sys.setrecursionlimit(5000)
    descend(3000)


def damaged():
    unreadable = mmap.mmap(-1, 4096)
    hole = ctypes.addressof(ctypes.c_char.from_buffer(unreadable))
    ctypes.CDLL(None).mprotect(ctypes.c_void_p(hole), ctypes.c_size_t(4096), 0)
    noise = ctypes.create_string_buffer(bytes(range(256)) * 16)
    wrong = [8, hole, 2**47 - 8, 2**64 - 8, ctypes.addressof(noise), ctypes.addressof(noise) + 3]
    free_threaded = int(bool(sysconfig.get_config_var("Py_GIL_DISABLED")))
    native.python_layout_of.restype = ctypes.c_void_p
    layout = ctypes.c_void_p(native.python_layout_of(sys.version_info.minor, free_threaded))
    damage = ctypes.PyDLL(sys.argv[1]).damage_frames
    for depth in 0, 1:
        for kind, value in [(1, 0), (3, 0), *((kind, value) for kind in (0, 2) for value in wrong)]:
            damage(layout, depth, kind, ctypes.c_size_t(value))


def gil():
    """The main thread wakes after 50 ms, and the other keeps the GIL for 0.3 s."""
    sys.setswitchinterval(10)
    go = threading.Event()
    holder = threading.Thread(target=lambda: go.wait() and ctypes.PyDLL(sys.argv[1]).usleep(300000))
    holder.start()
    go.set()
    began = time.perf_counter()
    time.sleep(0.05)
    print(time.perf_counter() - began - 0.05)
    holder.join()


def team():
    native.burn_in_team(ctypes.c_double(0.1))


def in_child():
    burn(0.1), time.sleep(0.05)


def forked():
    if not os.fork():
        in_child()
        os._exit(0)
    os.wait()


def brief_thread():
    burn(0.01)


def brief_threads():
    for _ in range(20):
        thread = threading.Thread(target=brief_thread)
        thread.start()
        thread.join()


def daemons():
    """They run on in C while the interpreter frees their frames."""
    for _ in range(3):
        threading.Thread(target=burn, args=[5], daemon=True).start()
    time.sleep(0.05)


globals()[sys.argv[2]]()
