"""The stacks of wrapped calls, calls that never return, and several copies of one runtime."""

import collections
import json
import shutil

import pytest

from harness import LIBRARY, MODES, build, need, need_library, profile, run

pytestmark = pytest.mark.side_by_side
UNMERGED = ["-fopenmp", "-fno-inline", "-fno-ipa-icf", "-fno-ipa-cp"]


def sums(rows, key):
    found = collections.defaultdict(lambda: (0, 0))
    for row in rows:
        calls, size = found[key(row)]
        found[key(row)] = (calls + row["calls"], size + row["bytes"])
    return dict(found)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("frames", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_stacks_that_look_alike_are_told_apart(frames, mode):
    libraries = [build("known/relay.c", *LIBRARY, f"-DNAME=library_{size}") for size in (17, 18)]
    program = build("known/call_paths.c", *UNMERGED, frames)
    report = profile(program, *libraries, options=["-g", "heap", "--inject", mode], env={"OMP_WAIT_POLICY": "passive"})
    paths = [path for path in report.json["heap"]["paths"] if path["name"] == "malloc" and "allocate" in path["stack"]]
    expected = {f"twin_{size}": (100, size) for size in range(1, 7)}
    expected.update(near_top=(100, 7), further_down=(100, 8), realigned_9=(100, 9), realigned_10=(100, 10), signalled=(100, 11),
                    coroutine=(100, 12), opener_13=(200, 13), opener_14=(200, 14), recurse=(200, 15.5),
                    library_17=(100, 17), library_18=(100, 18))
    found = sums(paths, lambda path: " ".join(sorted(expected.keys() & set(path["stack"]))))
    assert found == {name: (calls, calls * size) for name, (calls, size) in expected.items()}
    assert all("main" in path["stack"] or "coroutine" in path["stack"] for path in paths)


def test_more_stacks_than_there_is_room_for():
    report = profile(build("known/call_paths.c", *UNMERGED), 16, options=["-g", "heap", "--memory", 8])
    assert sums(report.json["heap"]["sites"], lambda site: (site["caller"], site["name"]))["allocate", "malloc"] == (2**16, 2**16)
    assert "no whole stack" in report.notes and "[table full]" not in report.notes


@pytest.mark.parametrize("way", ["longjmp", "siglongjmp", "semaphore", "exception", "bad_alloc", "setcontext", "cancel", "handler"])
def test_counting_goes_on_after_a_call_that_never_returns(way):
    allocator = need_library("libjemalloc.so.2") if way == "bad_alloc" else ""
    report = profile(build("known/leaving.cpp"), way, options=["-t", "-g", "io,heap,pthread"], env={"LD_PRELOAD": allocator})
    sites = [site for group in ("io", "heap", "pthread") for site in report.json[group]["sites"]]
    assert sums([site for site in sites if site["caller"] == "afterwards"], lambda site: site["name"]) == {
        "open": (1, 0), "write": (10, 1000), "calloc": (10, 1000), "free": (10, 0), "pthread_mutex_lock": (10, 0)
    }
    left = {"semaphore": "sem_wait", "bad_alloc": "operator new", "siglongjmp": "read", "cancel": "read", "handler": "read"}.get(way, "fgetc")
    assert sums(sites, lambda site: site["name"])[left][0] >= 1
    bars = [event for event in json.loads(report.text("--format", "chrome"))["traceEvents"] if event.get("name") == "write" and event.get("cat") != "sample"]
    assert len([bar for bar in bars if bar["ph"] in "XB"]) >= 10


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("compiler,runtime", [("gcc", "libgomp.so.1"), ("clang", "libomp.so.5")])
def test_two_copies_of_an_openmp_runtime(compiler, runtime, mode):
    need("patchelf")
    plugin = build("known/copies.c", *LIBRARY, "-DOPENMP", "-fopenmp", compiler=compiler)
    (path,) = [line.split()[2] for line in run("ldd", plugin).stdout.splitlines() if runtime in line]
    shutil.copy(path, f"renamed-{runtime}")
    shutil.copy(plugin, "second.so")
    assert run("patchelf", "--set-soname", f"renamed-{runtime}", f"renamed-{runtime}").returncode == 0
    assert run("patchelf", "--replace-needed", runtime, f"./renamed-{runtime}", "second.so").returncode == 0
    report = profile(build("known/copies.c"), "dlopen", plugin, "./second.so", options=["-g", "omp", "--inject", mode],
                     env={"OMP_WAIT_POLICY": "passive", "KMP_DUPLICATE_LIB_OK": "true"})
    assert sum(region["calls"] for region in report.json["omp"]["regions"]) == 20


@pytest.mark.parametrize("mode", MODES)
def test_two_mpis_in_one_process(mode):
    plugins = [build("known/copies.c", *LIBRARY, "-DMPI", compiler=f"mpicc.{family}") for family in ("mpich", "openmpi")]
    report = profile(build("known/copies.c"), "dlopen", *plugins, options=["-g", "mpi", "--inject", mode])
    assert sums(report.json["mpi"]["functions"], lambda row: row["name"]) == {"MPI_Init": (2, 0), "MPI_Allreduce": (2, 80), "MPI_Finalize": (2, 0)}


@pytest.mark.parametrize("mode", MODES)
def test_libc_of_another_namespace(mode):
    plugin = build("known/copies.c", *LIBRARY, "-DLIBC")
    report = profile(build("known/copies.c"), "dlmopen", plugin, plugin, options=["-g", "io,heap", "--inject", mode])
    assert ("dlmopen" in report.notes) == (mode == "preload")
    if mode == "audit":
        found = sums([site for group in ("io", "heap") for site in report.json[group]["sites"] if site["caller"] == "work"], lambda site: site["name"])
        assert found["fprintf"] == (2, 8) and found["malloc"][1] >= 6000
