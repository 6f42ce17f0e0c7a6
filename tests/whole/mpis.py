"""The MPI libraries that prun is tested with, and the known answers that each must give."""

import collections
import dataclasses
import json
import platform
import re

from harness import BUILD, PRUN, Report, build, need, profile, run

ENVIRONMENTS = BUILD / "mpis"
MPICH5, OPEN_MPI5, INTEL = (ENVIRONMENTS / name for name in ("mpich5", "openmpi5", "intel-mpi"))
ALL_DETAIL = ["-w", "-t", "--mpi-sync"]


@dataclasses.dataclass
class Mpi:
    name: str
    launcher: list
    c: list
    fortran: list = dataclasses.field(default_factory=list)
    variables: dict = dataclasses.field(default_factory=dict)
    has_sessions: bool = True
    has_large_counts: bool = True

    def __str__(self):
        return self.name

    def build(self, source, *flags):
        need(self.launcher[0])
        compiler, *more = self.fortran if source.endswith("90") else self.c
        return build(f"known/{source}", *flags, *more, compiler=str(compiler))

    def mpirun(self, ranks, **variables):
        return ["env", *(f"{name}={value}" for name, value in {**self.variables, **variables}.items()), *self.launcher, "-n", ranks]

    def profile(self, *command, ranks=2, options=ALL_DETAIL, mode="audit", start="init"):
        report = profile(*command, options=[*options, "--inject", mode], under=self.mpirun(ranks, START=start))
        assert (report.run["ranks"], report.run["complete"]) == (ranks, True) and "ABI" not in report.notes
        return report


def linked_with(folder, *libraries):
    return [f"-L{folder}/lib", f"-Wl,-rpath,{folder}/lib", *(f"-l{name}" for name in libraries)]


def from_conda(compiler, folder, *libraries):
    """The environments' wrappers would look for a C compiler from conda too."""
    return [compiler, f"-I{folder}/include", f"-I{folder}/lib", *linked_with(folder, *libraries)]


DEBIAN = {
    family: Mpi(family, [f"mpirun.{family}"], [f"mpicc.{family}"], [f"mpif90.{family}"],
                has_sessions=family == "mpich", has_large_counts=family == "mpich")
    for family in ("openmpi", "mpich")
}

HYDRA5 = {"launcher": [MPICH5 / "bin/mpiexec"], "variables": {"UCX_TLS": "self,sm", "FI_PROVIDER": "tcp"}}
# Intel's package has no headers. MPICH's serve, since the ABIs are the same.
INTEL_HYDRA = {
    "launcher": [INTEL / "bin/mpiexec", "-bootstrap", "fork", "-hosts", "localhost"],
    "variables": {"I_MPI_ROOT": INTEL, "I_MPI_FABRICS": "shm", "FI_PROVIDER_PATH": INTEL / "lib", "FI_PROVIDER": "tcp"},
}
MPICH5_FORTRAN = MPICH5 / f"bin/{platform.machine()}-conda-linux-gnu-gfortran"
STANDARD_HEADER = ["gcc", "-DMPI_ABI", f"-I{MPICH5}/include"]
CONDA = [
    Mpi("mpich5", c=from_conda("gcc", MPICH5, "mpi"), fortran=from_conda(MPICH5_FORTRAN, MPICH5, "mpifort", "mpi"), **HYDRA5),
    Mpi("mpich5_standard_abi", c=[*STANDARD_HEADER, *linked_with(MPICH5, "mpi_abi")], **HYDRA5),
    Mpi("openmpi5", [OPEN_MPI5 / "bin/mpirun", "--oversubscribe"], from_conda("gcc", OPEN_MPI5, "mpi"),
        from_conda("gfortran", OPEN_MPI5, "mpi_usempif08", "mpi_usempi_ignore_tkr", "mpi_mpifh", "mpi"),
        {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,sm"}, has_large_counts=False),
    Mpi("intel", c=["gcc", f"-I{MPICH5}/include", *linked_with(INTEL, "mpi")],
        fortran=[MPICH5_FORTRAN, f"-I{MPICH5}/include", *linked_with(INTEL, "mpifort", "mpi")], **INTEL_HYDRA),
    Mpi("intel_standard_abi", c=[*STANDARD_HEADER, *linked_with(INTEL, "mpi_abi")], **INTEL_HYDRA),
]

Message = collections.namedtuple("Message", "sender receiver tag bytes")


def calls_and_bytes(report):
    return {row["name"][4:]: (row["calls"], row["bytes"]) for row in report.json["mpi"]["functions"]}


def messages_of(report, kind):
    """The timeline's sends or receives in order, each with its time in microseconds."""
    events = json.loads(report.text("--format", "chrome"))["traceEvents"]
    return sorted(
        (Message(*(event["pid"], event["args"]["peer"])[:: 1 if kind == "send" else -1], event["args"]["tag"], event["args"]["bytes"]), event["ts"])
        for event in events if event.get("cat") == "message" and event["name"] == kind
    )


def assert_messages(report, expected, microseconds=1):
    """Each was sent, and received no earlier."""
    sends, receives = messages_of(report, "send"), messages_of(report, "receive")
    assert [message for message, _ in sends] == [message for message, _ in receives] == sorted(expected)
    assert all(sent <= received + microseconds for (_, sent), (_, received) in zip(sends, receives))


# Of known/exchanges.c.
EXCHANGES = [(rank, (rank + step) % 3, tag, tag) for rank in range(3) for step, first in ((1, 1), (2, 21)) for tag in range(first, first + 10)]

# Of known/messages.c's case "counts".
COUNTS = {
    "Comm_rank": (2, 0),
    "Send": (10, 8000), "Recv": (10, 8000), "Isend": (2, 1600000), "Irecv": (2, 1600000), "Waitall": (2, 0),
    "Ssend": (2, 0), "Sendrecv": (2, 24),
    "Allreduce": (10, 80), "Bcast": (2, 48), "Allgather": (2, 32), "Allgatherv": (2, 12), "Scatter": (2, 16),
    "Alltoall": (2, 80), "Alltoallv": (2, 24),
    "Win_allocate": (2, 0), "Win_fence": (4, 0), "Put": (2, 144), "Win_free": (2, 0),
}
FILES = {"File_open": (2, 0), "File_write_at_all": (2, 16000), "File_close": (2, 0)}
COLLECTIVES = ["Allreduce", "Bcast", "Allgather", "Allgatherv", "Scatter", "Alltoall", "Alltoallv"]
START_AND_END = {
    "init": {"Init": (2, 0), "Finalize": (2, 0)},
    "thread": {"Init_thread": (2, 0), "Finalize": (2, 0)},
    "session": {"Session_init": (4, 0), "Comm_create_from_group": (2, 0), "Comm_free": (2, 0), "Session_finalize": (4, 0)},
}


def messages_program(mpi):
    return mpi.build("messages.c", "-fopenmp")


def check_counts(mpi, start, mode):
    report = mpi.profile(messages_program(mpi), "counts", start=start, mode=mode)
    barriers = {f"{name}(sync)": (COUNTS[name][0], 0) for name in COLLECTIVES}
    assert calls_and_bytes(report) == {**COUNTS, **START_AND_END[start], **barriers, **({} if start == "session" else FILES)}
    assert_messages(report, [(0, 1, 0, 800)] * 10 + [(rank, 1 - rank, 0, size) for rank in (0, 1) for size in (12, 800000)])


def check_large_counts(mpi):
    report = mpi.profile(messages_program(mpi), "large_counts")
    found = calls_and_bytes(report)
    assert [found["Irecv"], found["Send"], found["Alltoallv"]] == [(2, 10**10), (2, 200), (2, 24)]
    assert_messages(report, [(0, 1, 0, 100), (1, 0, 0, 100)])


def check_intercommunicator(mpi):
    report = mpi.profile(messages_program(mpi), "two_sides")
    found = calls_and_bytes(report)
    assert [found["Bcast"], found["Gather"], found["Alltoall"], found["Gather(sync)"]] == [(2, 24), (2, 20), (2, 56), (2, 0)]
    assert_messages(report, [(0, 1, 4, 36), (1, 0, 4, 36)])


def check_fortran(mpi, binding, mode):
    report = mpi.profile(mpi.build("ranks.F90", f"-DBINDING={binding}"), options=["-t"], mode=mode)
    assert calls_and_bytes(report) == {
        **START_AND_END["init"], "Comm_rank": (2, 0), "Barrier": (2, 0), "Send": (1, 12), "Recv": (1, 12), "Allgather": (2, 32)
    }
    assert_messages(report, [(0, 1, 5, 12)])
    assert report.row("MPI_Barrier")[0] == "MPI"
    (site,) = [site for site in report.json["mpi"]["sites"] if site["name"] == "MPI_Barrier"]
    assert (site["caller"], site["line"]) == ("ranks", 19)


def check_bad_arguments(mpi, case):
    def outcome(*prun):
        result = run(*mpi.mpirun(1), *prun, mpi.build("mpi_errors.c"), case)
        printed = [line for line in result.stdout.splitlines() if "handled" in line]
        return result.returncode, printed, set(re.findall(r"(?i)(?:MPI|internal)_(?:Bcast|Barrier|Send|Comm|Type)\w*", result.stderr))

    alone = outcome()
    assert (alone[0] == 0, len(alone[1])) == ((True, 18) if case in ("returned", "own_handler") else (False, 0))
    assert outcome(PRUN, "-o", "e", *ALL_DETAIL) == alone
    if case == "returned":
        assert not any(size for _, size in calls_and_bytes(Report("e")).values()) and not messages_of(Report("e"), "send")


def check_persistent_requests(mpi):
    report = mpi.profile(mpi.build("more_messages.c", "-w"))
    expected = {"Ssend": (2, 0), "Send_init": (2, 0), "Startall": (6, 1200), "Alltoallw": (2, 64), "Neighbor_alltoallv": (2, 32), "Neighbor_alltoallw": (2, 32)}
    found = calls_and_bytes(report)
    assert {name: found.get(name) for name in expected} == expected
    assert found.get("Start") == ((4, 128) if mpi.has_large_counts else None)
    assert_messages(report, [(rank, 1 - rank, *message) for rank in (0, 1) for message in [(7, 100)] * 3 + [(5, 8), (6, 12)]])


def check_peers(mpi, start):
    """Returns the report, and the program's own messages and bytes for each pair of ranks."""
    report = mpi.profile(mpi.build("peers.c"), ranks=3, options=["-g", "mpi"], start=start)
    truth = collections.defaultdict(lambda: (0, 0))
    for sender, receiver, messages, size in (map(int, line.split()) for line in report.launch.stdout.splitlines()):
        truth[sender, receiver] = (truth[sender, receiver][0] + messages, truth[sender, receiver][1] + size)
    found = [((row["from"], row["to"]), (row["messages"], row["bytes"])) for row in report.json["mpi"]["peers"]]
    assert len(truth) == 9 and sorted(found) == sorted(truth.items())
    return report, truth
