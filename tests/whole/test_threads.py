"""Threads and tasks are sampled, and hang under the code that made them."""

import pytest

from harness import LIBRARY, MODES, build, near, profile

pytestmark = pytest.mark.side_by_side


@pytest.mark.skipif("audit" not in MODES, reason="only an auditor hears of other namespaces")
def test_threads_of_other_namespaces():
    plugin = build("known/namespaces.c", "-DLIBRARY", *LIBRARY, name="libplugin.so")
    report = profile(build("known/namespaces.c"), plugin, plugin, options=["-F", "1000"])
    seconds = [report.function(name)["cpu_total"]["sum"] for name in ("posix_worker", "c11_worker")]
    assert seconds == [near(0.2, 0.02), near(0.1, 0.015)]
