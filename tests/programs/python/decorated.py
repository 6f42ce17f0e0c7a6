"""Uses PerfFlowAspect's decorators, and prints all that could differ under prun."""

import contextlib
import io
import sys
import threading
import traceback

from perfflowaspect import aspect
from cpu_steps import cpu_steps


def burn(seconds):
    for _ in cpu_steps(seconds):
        sum(range(2000))


class Solver:
    @aspect.critical_path()
    def step(self, seconds, *, result):
        burn(seconds)
        return result


@aspect.critical_path(pointcut="around")
def solve():
    return [Solver().step(0.05, result=number) for number in range(3)]


@aspect.critical_path()
def fail():
    raise KeyError("its own")


@aspect.critical_path(pointcut="around_async")
def in_thread():
    pass


@aspect.critical_path(pointcut="before")
def one_sided():
    pass


@aspect.critical_path()
def descend(levels):
    return levels and descend(levels - 1)


@aspect.critical_path()
def depth_at_the_limit(depth=0):
    try:
        return depth_at_the_limit(depth + 1)
    except RecursionError:
        return depth


def after_failure():
    burn(0.05)


print(solve())
try:
    fail()
except KeyError:
    traceback.print_exc(file=sys.stdout)
after_failure()
thread = threading.Thread(target=in_thread)
thread.start()
thread.join()
one_sided()
aspect.sync_event("before", "explicit ∑", "category")
aspect.sync_event("after", "explicit ∑", "category")
with contextlib.redirect_stdout(io.StringIO()):
    deepest = depth_at_the_limit()
print(deepest > 300)
# Before 3.11, each of these levels is on C's stack too.
sys.setrecursionlimit(10000)
descend(999)
print(sorted(vars(aspect.ChromeTracingAdvice)))
