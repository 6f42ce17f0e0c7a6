"""The skips that CI accepts, each with what must be true of the machine. CI sets ONLY_EXPECTED_SKIPS,
and then any other skip fails. The conditions ask the machine, and never prun."""

import os
import re
from pathlib import Path

from harness import GLIBC, kernel_mode_counts, perf_events_work, pidfd_getfd_works, run


def fails(*command):
    return run(*command).returncode != 0


def is_not_root():
    return os.geteuid() != 0


def is_another_system():
    """The roots that tests/systems/set-up.sh makes hold little more than GCC and Python."""
    return "OTHER_SYSTEM" in os.environ


def addresses_are_too_random():
    """Sanitizers older than 2024 find no room for their tables then. Only root can read the setting."""
    return is_not_root() or int(Path("/proc/sys/vm/mmap_rnd_bits").read_text()) > 28


def lacks_namespaces():
    return fails("unshare", "--map-root-user", "--pid", "--ipc", "--uts", "--net", "--time", "--mount-proc", "--fork", "true")


def papi_has_no_presets():
    return not re.search(r"events, [1-9]\d* are available", run("papi_avail").stdout)


EXPECTED = {
    r"perf_event_open is forbidden here": lambda: not perf_events_work(),
    r"pidfd_getfd is forbidden here": lambda: not pidfd_getfd_works(),
    r"ptrace is forbidden here": lambda: fails("strace", "true"),
    r".*namespaces are (forbidden|not available) here.*": lacks_namespaces,
    r"only root can give a file away": is_not_root,
    r"there is only one core": lambda: len(os.sched_getaffinity(0)) < 2,
    r"hosts in namespaces need root": is_not_root,
    r"the stand-in for a counter has to sample the kernel.*": lambda: not kernel_mode_counts(),
    r"perf does not work with this kernel": lambda: fails("perf", "stat", "-e", "page-faults:u", "true"),
    r"this PAPI does not know the processor.*": papi_has_no_presets,
    r"this PAPI takes no presets from a file": papi_has_no_presets,
    r"libpfm has Intel's tables on x86-64 only|these are x86 processors|only on x86-64 are frames read from machine code": lambda: os.uname().machine != "x86_64",
    r"this loader writes to every dynamic section": lambda: GLIBC < (2, 35),
    r"a build with a sanitizer does not run on this machine, even alone": addresses_are_too_random,
    r"a -static-pie build does not run on this machine, even alone": is_another_system,
    r"(clang\+\+|dwz|dwp|llvm-dwp|debuginfod-find|xz|ld\.\w+) is not installed": is_another_system,
    r"this Python comes without its shared library": lambda: "CONDA_PYTHONS" in os.environ,
    r"(clang|valgrind|javac|go|rustc) is not installed": is_another_system,
}


def objection_to(reason):
    """Why this skip is a failure, or None if it is not."""
    if not os.environ.get("ONLY_EXPECTED_SKIPS"):
        return None
    conditions = [condition for pattern, condition in EXPECTED.items() if re.fullmatch(pattern, reason, re.DOTALL)]
    if any(condition() for condition in conditions):
        return None
    why = "this machine gives no cause for it" if conditions else "tests/whole/expected_skips.py does not list it"
    return f"unexpected skip, since {why}: {reason}"
