"""Stands in for PerfFlowAspect's module of this name, with what prun relies on: a class whose body
sets a variable, and whose methods make a new function for each call. It prints its events."""

import functools
import os


def export(name):
    os.environ[name] = "stand-in"


def advised(function, first, last):
    @functools.wraps(function)
    def with_events(*arguments, **keywords):
        print(first, function.__qualname__)
        result = function(*arguments, **keywords)
        print(last, function.__qualname__)
        return result

    return with_events


class ChromeTracingAdvice:
    export("PERFFLOW_INSTANCE_PATH")

    @staticmethod
    def around(function):
        return advised(function, "B", "E")

    @staticmethod
    def around_async(function):
        return advised(function, "b", "e")

    @staticmethod
    def before(function):
        return advised(function, "B", "")

    @classmethod
    def sync_event(cls, pointcut, name, category):
        print({"before": "B", "after": "E"}[pointcut], name, category)
