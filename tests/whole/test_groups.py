"""-g io, heap, pthread and omp, and OpenMP without -g, on programs with known answers."""

import os
import shutil

import pytest

from annotated import own_timings
from harness import LIBRARY, MODES, PROGRAMS, build, near, need, need_library, profile, run

pytestmark = pytest.mark.side_by_side


def counts(rows, *keys):
    """Summed, since a function may make the same call on several lines."""
    sums = {}
    for row in rows:
        place = tuple(row[key] for key in keys)
        calls, size = sums.get(place, (0, 0))
        sums[place] = (calls + row["calls"], size + row["bytes"])
    return sums


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("flags", [[], ["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64", "-fno-plt"]], ids=["plain", "hardened"])
def test_io(flags, mode):
    report = profile(build("known/calls.c", *flags), "io", options=["-g", " IO ", "--inject", mode])
    assert open("lines.txt").readline() == "  0 0.50 1 2 3 4 end\n"
    files = counts(report.json["io"]["files"], "path", "name")
    blocks, lines = os.path.abspath("blocks.dat"), os.path.abspath("lines.txt")
    assert files == {
        (blocks, "open"): (2, 0),
        (blocks, "write"): (100, 409600),
        (blocks, "read"): (411, 409600),
        (blocks, "close"): (2, 0),
        (lines, "fopen"): (1, 0),
        (lines, "fprintf"): (50, 1050),
        (lines, "fwrite"): (1, 70),
        (lines, "fclose"): (1, 0),
    }
    (site,) = [site for site in report.json["io"]["sites"] if site["name"] == "write"]
    assert site["caller"] == "write_blocks" and site["bytes_per_second"] > 0
    assert "write(fd" in (PROGRAMS / "known/calls.c").read_text().splitlines()[site["line"] - 1]
    assert report.function("write")["calls"] == 100 and report.tables("-T")[0]["write"][1][-1] == "100.0"
    assert "blocks.dat\n" in report.text("-O", "io")


def test_fortran_io_is_put_down_to_the_program():
    need("gfortran")
    with open("writer.f90", "w") as source:
        source.write("program writer\nopen(10, file='f.dat', access='stream')\nwrite(10) 1d0, 2d0\nclose(10)\nend\n")
    assert run("gfortran", "-g", "writer.f90").returncode == 0
    sites = counts(profile("./a.out", options=["-w"]).json["io"]["sites"], "name", "caller")
    assert sites["write", "writer"] == (1, 16)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2"])
def test_heap(allocator, mode):
    allocator = allocator and need_library(allocator)
    report = profile(build("known/calls.c"), "heap", options=["-g", "heap", "--inject", mode], env={"LD_PRELOAD": allocator})
    heap = report.json["heap"]
    sites = counts(heap["sites"], "caller", "name")
    assert sites["large_and_freed_early", "malloc"] == (1, 30_000_000)
    assert sites["large_and_freed_early", "free"] == (1, 0)
    assert sites["large_at_peak", "calloc"] == (1, 25_000_000)
    assert sites["small_at_peak", "malloc"] == (10_000, 10_000_000)
    assert sites["growing_after_peak", "realloc"] == (10, 5_500_000)
    assert sites["heap", "free"] == (10_001, 0)
    at_peak = {site["caller"]: site["live_at_peak"] for site in heap["sites"] if site["live_at_peak"] > 200_000}
    assert at_peak == {"large_at_peak": 25_000_000, "small_at_peak": near(10_000_000, 600_000)}
    assert heap["peak_bytes"]["max"] == near(35_000_000, 800_000)
    assert "25,000,000 | " in report.text("-O", "heap")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.alone
def test_pthread(mode):
    report = profile(build("known/calls.c"), "waits", options=["-g", "pthread", "--inject", mode])
    waits = {site["name"]: site for site in report.json["pthread"]["sites"] if site["time"]["sum"] > 0.03 and site["caller"] == "waits"}
    seconds = own_timings(report)
    assert {name: site["time"]["sum"] for name, site in waits.items()} == near(seconds, 0.02 + report.launch.stolen_seconds)
    assert [site["calls"] for site in waits.values()] == [1, 1, 1]
    tolerance = 0.07 + report.launch.stolen_seconds + report.waiting_for_core()
    assert {name: report.row(name) for name in seconds} == {name: ("PTHREAD", near(time, tolerance)) for name, time in seconds.items()}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("replaced", ["VARIADIC", "TWINS", "VARIADIC TWINS", "STREAMS", "HEAP", "WAITS"])
def test_another_librarys_replacements_get_the_same_calls(replaced, mode):
    library = build("known/replacements.c", *LIBRARY, "-fno-builtin", *(f"-D{part}" for part in replaced.split()))
    program = build("known/replaced_calls.c", "-fno-builtin", "-fno-inline", "-Wl,--no-as-needed", library)
    alone = run(program)
    assert alone.returncode == 0 and "[replaced " in alone.stdout
    report = profile(program, options=["-q", "-w", "-g", "heap,pthread", "--inject", mode])
    assert report.launch.stdout == alone.stdout
    heap = {name: counted for (name, caller), counted in counts(report.json["heap"]["sites"], "name", "caller").items() if caller == "allocate"}
    assert heap == {"calloc": (1, 300_000), "realloc": (1, 500_000), "free": (1, 0)}
    assert not [site for site in report.json["heap"]["sites"] if site["caller"] in ("calloc", "realloc")]
    waits = [(site["name"], site["caller"], site["calls"]) for site in report.json["pthread"]["sites"]]
    assert [wait for wait in waits if wait[1] in ("take_lock", "pthread_spin_lock")] == [("pthread_spin_lock", "take_lock", 1)]
    if replaced == "TWINS":
        assert counts(report.json["io"]["sites"], "name", "caller")["printf", "print"] == (2, len("printf 1 2.5\n__printf_chk 3\n"))


VENDORS = {
    "libamdhip64.so.6": "HIP",
    "libhsa-runtime64.so.1": "HIP",
    "librocblas.so.4": "HIP",
    "libze_intel_gpu.so.1": "ONEAPI",
    "libnvpl_blas_lp64_gomp.so.0": "BLAS",
    "libnvpl_lapack_core.so.0": "LAPACK",
    "libnvpl_fftw.so.0": "FFT",
    "libamath.so": "MATH",
    "libcraymath.so.1": "MATH",
    "libnvf.so": "ETC",
    "libf.so.1": "ETC",
    "libnvomp.so": "OMP",
    "libcraymp.so.1": "OMP",
    "libf.so": "USER",
}


def test_vendors_libraries_have_their_groups():
    """Stand-ins with the vendors' file names, each of which works and writes once."""
    library = build("known/vendor.c", *LIBRARY, "-DLIBRARY")
    for name in VENDORS:
        shutil.copy(library, name)
    report = profile(build("known/vendor.c"), *(f"./{name}" for name in VENDORS), options=["-g", "io", "-F", 2000])
    assert {function["module"]: function["group"] for function in report.functions if function["name"] == "enter"} == VENDORS
    runtimes = ["libamdhip64.so.6", "libhsa-runtime64.so.1", "libze_intel_gpu.so.1", "libnvf.so", "libf.so.1", "libnvomp.so", "libcraymp.so.1"]
    writes = counts(report.json["io"]["sites"], "name", "caller")
    assert (writes["write", "main"][0], writes["write", "enter"][0]) == (len(runtimes), len(VENDORS) - len(runtimes))


def test_a_group_that_is_off_is_not_hooked_and_says_so():
    where = "import ctypes as c; print(hex(c.cast(c.CDLL(None).write, c.c_void_p).value & 0xfff))"
    need("/usr/bin/python3")
    plain = profile("/usr/bin/python3", "-c", where)
    assert plain.launch.stdout == run("/usr/bin/python3", "-c", where).stdout
    assert plain.json["io"] is None and "run prun -g io" in plain.text("-O", "io")


def openmp(compiler):
    return build("known/openmp.c", "-fopenmp", compiler=compiler)


@pytest.mark.parametrize("policy", ["active", "passive"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.alone
def test_workers_hang_under_the_code_that_opened_the_region(compiler, policy):
    report = profile(openmp(compiler), "uneven", env={"OMP_WAIT_POLICY": policy})
    assert report.row("parallel_part", table=1) == ("USER", near(0.8, 0.08 + report.launch.stolen_seconds))
    assert report.row("serial_part") == ("USER", near(0.4, 0.04 + report.launch.stolen_seconds))
    stacks = {tuple(stack[-3:]) for stack, seconds in report.stacks() if stack[-1] == "parallel_part" and seconds > 0.02}
    assert stacks == {("main", "uneven", "parallel_part")}
    waiting = sum(float(cells[1]) for group, cells in report.tables()[0].values() if group == "OMP")
    assert waiting > 0.02 and waiting + report.waiting_for_core() > 0.1
    main, worker = (thread["cpu"]["sum"] - thread["openmp"] for thread in report.json["threads"][:2])
    assert [main, worker] == near([0.6, 0.6], 0.1)
    assert "parallel_part" in report.text("-O", "threads") or policy == "active"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_nested_regions(compiler, mode):
    report = profile(openmp(compiler), "nested", options=["--inject", mode])
    assert [report.seconds("innermost")] == near([0.4], 0.06)
    assert {tuple(stack[-4:]) for stack, _ in report.stacks() if stack[-1] == "innermost"} == {
        ("main", "nested", "inner_region", "innermost")
    }


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.alone
def test_region_calls_and_imbalance(compiler, mode):
    report = profile(openmp(compiler), "uneven", options=["-g", "omp", "--inject", mode], env={"OMP_WAIT_POLICY": "passive"})
    (region,) = report.json["omp"]["regions"]
    assert (region["caller"], region["calls"], region["threads"]) == ("parallel_part", 4, 2)
    # These are wall times, which a busy machine stretches.
    assert 0.59 < region["busiest_thread"] <= region["time"]["sum"]
    assert 0.39 < region["mean_thread"] < 0.9 * region["busiest_thread"]
    assert [site["calls"] for site in report.json["omp"]["functions"]] == [8]
    assert "parallel_part (openmp.c:" in report.text("-O", "omp")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("flags", [[], ["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"]], ids=["plain", "hardened"])
def test_less_common_io(flags, mode):
    report = profile(build("known/libc_io.c", *flags), options=["-g", "io", "--inject", mode])
    files = {(path.replace(os.getcwd() + "/", ""), name): counted for (path, name), counted in counts(report.json["io"]["files"], "path", "name").items()}
    size = os.path.getsize("scanned")
    assert files["scanned", "fscanf"][1] + files["scanned", "getc"][1] == files["scanned", "fprintf"][1] == size
    expected = {
        ("after_closedir", "write"): (1, 50), ("after_syscall", "write"): (1, 50), ("after_endmntent", "write"): (1, 50),
        ("vectors", "pwritev"): (1, 300), ("vectors", "dprintf"): (1, 8), ("vectors", "aio_read"): (1, 200),
        ("socket", "send"): (1, 70), ("socket", "recv"): (1, 70),
        ("folder", "mkdir"): (1, 0), ("folder/old", "stat"): (1, 0), ("folder/old", "fstatat"): (1, 0), ("folder/old", "rename"): (1, 0),
        ("new", "unlink"): (1, 0), ("[failed calls]", "access"): (1, 0),
    }
    assert {key: files.get(key) for key in expected} == expected


@pytest.mark.parametrize("way", ["plain", "mapped", "bare", "inlined"])
def test_io_that_cannot_be_counted_is_said(way):
    notes = profile(build("known/libc_io.c"), way, options=["-g", "io"]).notes
    said = {"mapped": "maps files", "bare": "the kernel counted 8.4 MB", "inlined": "putc_unlocked"}
    assert [name for name, words in said.items() if words in notes] == [name for name in said if name == way]


def test_an_allocator_inside_the_program_is_said():
    with open("own.c", "w") as source:
        source.write("char pool[1 << 20], *top = pool; void *malloc(unsigned long size) { top += size + 15 & ~15; return top - (size + 15 & ~15); }\n"
                     "void free(void *block) {} int main(void) { return 0; }\n")
    assert run("gcc", "-w", "own.c").returncode == 0
    assert "an allocator is linked into a.out" in profile("./a.out", options=["-g", "heap"]).notes
    assert "linked into" not in profile(build("known/calls.c"), "heap", options=["-g", "heap"], folder="shared").notes


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_every_operator_new(allocator, mode):
    program = build("known/operators.cpp", "-std=c++17")
    heap = profile(program, options=["-g", "heap", "--inject", mode], env={"LD_PRELOAD": allocator and need_library(allocator)}).json["heap"]
    assert counts(heap["sites"], "caller")["use_operators",] == (20, 10_000_000)
    assert heap["peak_bytes"]["max"] == near(1_100_000, 100_000)


@pytest.mark.parametrize("way", ["exited", "killed", "zombies", "exec", "together"])
def test_heap_peak_of_several_processes(way):
    heap = profile(build("known/heap_processes.c"), way, options=["-g", "heap"]).json["heap"]
    peak = near(120e6 if way == "together" else 20e6, 200_000)
    assert heap["peak_bytes"]["max"] == peak and sum(site["live_at_peak"] for site in heap["sites"]) == peak
