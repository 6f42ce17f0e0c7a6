"""Pools with known names and CPU times. The first argument names the case."""

import concurrent.futures
import multiprocessing
import os
import subprocess
import sys
import threading

from cpu_steps import cpu_steps

# Threads that fight over the GIL switch so often that prun cannot tell a host's stall from their work.
ONE_AT_A_TIME = threading.Lock()


def burn(seconds):
    for _ in cpu_steps(seconds):
        sum(range(2000))


def meet_and_burn(barrier, seconds):
    """No worker can take both tasks of a pool of two."""
    barrier.wait()
    with ONE_AT_A_TIME:
        burn(seconds)


def remember(given):
    global BARRIER
    BARRIER = given


def task(seconds):
    meet_and_burn(BARRIER, seconds)


def load():
    helper = threading.Thread(target=burn, args=[0.05], name="helper")
    helper.start()
    helper.join()


def processes(method):
    context = multiprocessing.get_context(method)
    with context.Pool(2, remember, [context.Barrier(2)]) as pool:
        pool.map(task, [0.1, 0.2], chunksize=1)
    loader = context.Process(target=load, name="loader")
    loader.start()
    loader.join()


def rename_and_burn():
    threading.current_thread().name = "renamed"
    burn(0.05)


def add_attributes_and_burn(count):
    """Python keeps an instance's attributes in several ways, by their number and their use."""
    for number in range(count):
        setattr(threading.current_thread(), f"attribute{number}", number)
    vars(threading.current_thread())[count or "key"] = None
    threading.current_thread().name = f"with {count}"
    burn(0.05)


class Slotted(threading.Thread):
    __slots__ = ["extra"]

    def run(self):
        burn(0.05)


def threads():
    done = threading.Event()
    sleeper = threading.Thread(target=done.wait, name="sleeper")
    sleeper.start()
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        list(pool.map(meet_and_burn, [threading.Barrier(2)] * 2, [0.1, 0.2]))
    for thread in [
        threading.Thread(target=burn, args=[0.05], name="größer als fünfzehn Bytes ∑"),
        threading.Thread(target=rename_and_burn),
        threading.Thread(target=add_attributes_and_burn, args=[0]),
        threading.Thread(target=add_attributes_and_burn, args=[300]),
        Slotted(name="slotted"),
    ]:
        thread.start()
        thread.join()
    done.set()


def forks():
    for _ in range(2):
        if not os.fork():
            burn(0.25)
            os._exit(0)
    os.wait()
    os.wait()


def real_program():
    burn(0.25)


def start_real_program():
    subprocess.run([sys.executable, __file__, "real_program"], check=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
