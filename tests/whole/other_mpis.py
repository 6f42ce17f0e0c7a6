"""Every MPI, started in every way: make check-mpis."""

import os

import pytest

from harness import MODES, PRUN, Report, need, run, start
from mpis import (CONDA, DEBIAN, EXCHANGES, MPICH5, OPEN_MPI5, assert_messages, check_bad_arguments, check_counts, check_fortran,
                  check_intercommunicator, check_large_counts, check_peers, check_persistent_requests, messages_program)
from test_call_tables import check_mpi_table

MPIS = [*DEBIAN.values(), *CONDA]
WAYS = [("init", "preload"), ("thread", "audit"), ("session", "audit"), ("session", "preload")]


def ways(chosen):
    return [(mpi, start, mode) for mpi in MPIS for start, mode in chosen if start != "session" or mpi.has_sessions]


@pytest.mark.parametrize("mpi,start,mode", ways(WAYS[:3]), ids=str)
def test_calls_bytes_and_barriers(mpi, start, mode):
    check_counts(mpi, start, mode)


@pytest.mark.parametrize("mpi,start,mode", ways([("init", "audit"), WAYS[3]]), ids=str)
def test_messages_by_every_route(mpi, start, mode):
    assert_messages(mpi.profile(mpi.build("exchanges.c"), ranks=3, start=start, mode=mode), EXCHANGES)


@pytest.mark.parametrize("mpi", CONDA, ids=str)
def test_samples_are_named_after_the_function_that_was_called(mpi):
    report = mpi.profile(messages_program(mpi), "late_partner", options=["-F", 2000])
    callees = {stack[stack.index("late_partner") + 1] for stack, _ in report.stacks() if "late_partner" in stack[:-1]}
    assert {"MPI_Allreduce", "MPI_Sendrecv", "MPI_Waitall"} <= callees


@pytest.mark.parametrize("mpi", DEBIAN.values(), ids=str)
def test_messages_of_several_threads(mpi):
    report = mpi.profile(messages_program(mpi), "threads", ranks=1, start="thread")
    assert_messages(report, [(0, 0, tag, 4) for tag in range(4)] * 5000)


@pytest.mark.parametrize("mpi", [mpi for mpi in CONDA if mpi.has_large_counts], ids=str)
def test_large_counts(mpi):
    check_large_counts(mpi)


@pytest.mark.parametrize("mpi", CONDA, ids=str)
def test_persistent_requests_and_neighbours(mpi):
    check_persistent_requests(mpi)


@pytest.mark.parametrize("mpi", CONDA, ids=str)
def test_peers(mpi):
    check_peers(mpi, "init")


@pytest.mark.parametrize("mpi", CONDA, ids=str)
def test_intercommunicator(mpi):
    check_intercommunicator(mpi)


# Unlike the older bindings, mpi_f08 is no part of MPICH's ABI, and Intel's module is not at hand.
@pytest.mark.parametrize(
    "mpi,binding", [(mpi, binding) for mpi in CONDA if mpi.fortran for binding in (1, 2, 3) if (mpi.name, binding) != ("intel", 3)], ids=str
)
def test_fortran(mpi, binding):
    check_fortran(mpi, binding, MODES[binding % len(MODES)])


# Intel's library for the standard ABI does not know the MPI_ERRORS_RETURN of MPICH's header.
@pytest.mark.parametrize(
    "mpi,case",
    [(mpi, case) for mpi in MPIS for case in ("returned", "own_handler", "before_init", "after_finalize")
     if (mpi.name, case) != ("intel_standard_abi", "returned")],
    ids=str,
)
def test_bad_arguments(mpi, case):
    check_bad_arguments(mpi, case)


def assert_launches_stay_apart(mpi, *container):
    """The first ranks to arrive are rank 0 of one launch and rank 1 of the other."""
    need(mpi.launcher[0])
    script = 'rank=${PMI_RANK-$OMPI_COMM_WORLD_RANK}; [ $rank = $0 ] || until [ -e 0 -a -e 1 ]; do sleep 0.05; done; "$@"; touch $0'
    jobs = [start(*mpi.mpirun(2), "sh", "-c", script, first, *container, PRUN, "echo", first) for first in (0, 1)]
    assert [job.communicate(timeout=60)[0] for job in jobs] == ["0\n0\n", "1\n1\n"]
    folders = [name for name in os.listdir() if "+" in name]
    launches = [[Report(folder).text("--ranks", rank).count("echo 1") for rank in (0, 1)] for folder in folders]
    assert sorted(launches) == [[0, 0], [1, 1]]


@pytest.mark.parametrize("mpi", [mpi for mpi in CONDA if "abi" not in mpi.name], ids=str)
def test_overlapping_launches(mpi):
    assert_launches_stay_apart(mpi)


@pytest.mark.parametrize("mpi", [mpi for mpi in MPIS if "abi" not in mpi.name], ids=str)
def test_overlapping_launches_in_pid_namespaces(mpi):
    own_pids = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if run(*own_pids, "true").returncode:
        pytest.skip("pid namespaces are not available here")
    assert_launches_stay_apart(mpi, *own_pids)


@pytest.mark.parametrize("environment", [MPICH5, OPEN_MPI5], ids=lambda path: path.name)
def test_every_function_is_wrapped_or_left_out_on_purpose(environment):
    check_mpi_table(environment / "lib/libmpi.so")
