"""Stands in for PerfFlowAspect's decorator and its explicit events."""

import functools

from .advice_chrome import ChromeTracingAdvice


def critical_path(pointcut="around"):
    def decorate(function):
        @functools.wraps(function)
        def dispatch(*arguments, **keywords):
            return getattr(ChromeTracingAdvice, pointcut)(function)(*arguments, **keywords)

        return dispatch

    return decorate


def sync_event(pointcut, name, category):
    ChromeTracingAdvice.sync_event(pointcut, name, category)
