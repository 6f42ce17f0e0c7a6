"""Further attempts for a test whose known answer did not hold through no fault of prun's.
Each is listed among pytest's warnings, and the third stands whatever happens."""

import functools
import os
import tempfile
import warnings

import pytest

from harness import stolen_seconds

# The tightest tolerance that a test gives to a wall time.
NOTICEABLE_SECONDS = 0.02


def with_attempts_for_a_busy_host(test):
    """For known answers in wall time. Stolen time stretches sleeps and waits, and no thread can tell."""

    @functools.wraps(test)
    def attempts(*arguments, **fixtures):
        for _ in range(2):
            before = stolen_seconds()
            try:
                return test(*arguments, **fixtures)
            except AssertionError as failure:
                stolen = round(stolen_seconds() - before, 2)
                if stolen < NOTICEABLE_SECONDS:
                    raise
                warnings.warn(f"tried again, since the host withheld the cores for {stolen} s: {failure}")
                os.chdir(tempfile.mkdtemp(dir="."))
        return test(*arguments, **fixtures)

    return pytest.mark.alone(attempts)
