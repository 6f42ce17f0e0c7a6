"""-O loops, and the findings about machine code. Code for other CPUs is not run: its experiment is
made up, with samples all over it. tests/unit/loops_test.c has the thresholds of the findings."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from experiment_files import CELLS, FACTS, METRICS, MODULES, NODES, OUTLINE, THREADS, RankFile, number, string
from harness import PROGRAMS, PRUN, ROOT, Report, build, near, need, profile, run
from samples import with_ranks

pytestmark = pytest.mark.side_by_side

OFTEN = ["-F", 1000]
ON_X86 = os.uname().machine == "x86_64"
NATIVE = "-march=native" if ON_X86 else "-mcpu=native"
X86, ARM = "--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu"


def line_of(words, source):
    (found,) = [at for at, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1) if re.search(rf"(/\*|!) {words}( \*/)?$", line)]
    return found


def loop_at(report, line):
    (loop,) = [loop for loop in report.json["loops"] if loop["first_line"] == line]
    return loop


def kinds_found(report):
    """Other tests may take the cores."""
    return {finding["kind"]: finding for finding in report.json["findings"] if finding["kind"] in ("scalar_loop", "narrow_vectors", "unoptimised")}


@pytest.mark.parametrize(
    "compiler,source,flags",
    [
        ("gcc", "known/loops.c", ["-fopt-info-vec-optimized"]),
        ("clang", "known/loops.c", ["-Rpass=loop-vectorize"]),
        ("gfortran", "known/loops.f90", ["-fopt-info-vec-optimized", "-fno-inline", "-fno-loop-unroll-and-jam"]),
    ],
)
def test_a_vector_and_a_scalar_loop_agree_with_the_compiler(compiler, source, flags):
    need(compiler)
    built = run(compiler, "-O3", "-g", NATIVE, *flags, PROGRAMS / source, "-o", "app")
    vectorised = {int(line) for line in re.findall(r":(\d+):\d+: .*(?:loop vectorized|vectorized loop)", built.stderr)}
    report = profile("./app", 0.15, 0.25, options=OFTEN)
    for kind, seconds in (("vector", 0.15), ("scalar", 0.25)):
        line = line_of(f"{kind} loop", source)
        # gfortran can give all of a vector loop the line of its body.
        (loop,) = [loop for loop in report.json["loops"] if loop["first_line"] in (line, line + 1)]
        assert (loop["function"], loop["file"], loop["last_line"]) == ("relax", str(PROGRAMS / source), line + 1)
        assert loop["cpu_time"]["sum"] == near(seconds, 0.05)
        assert loop["depth"] == 3 and loop["inside"][1].startswith(f"{Path(source).name}:{line - 1}-")
        assert bool(vectorised & {line, line + 1}) == (kind == "vector")
        if kind == "vector":
            assert loop["vector_share"] > 0.9 and 128 <= loop["vector_bits"] <= report.run["cpu_vector_bits"] and not loop["divisions"]
        else:
            assert (loop["vector_share"], loop["vector_bits"]) == (0, 0) and loop["divisions"]
    assert re.search(rf"0\.0% \| +-- \| +{Path(source).name}:{line}-{line + 1}  \(divisions\)", report.text("-O", "loops"))
    assert list(kinds_found(report)) == ["scalar_loop"]
    finding = kinds_found(report)["scalar_loop"]
    assert finding["seconds"] is None and f":{line}-{line + 1} in relax" in finding["text"] and "could" not in finding["text"]


def test_a_stripped_program_has_loops_and_gains_their_lines_from_a_debug_file():
    program = build("known/loops.c", "-O3", NATIVE)
    assert run("strip", "-o", "loops", program).returncode == 0
    report = profile("./loops", 0.1, 0.2, options=OFTEN)
    scalar, vector = sorted(report.json["loops"], key=lambda loop: -loop["cpu_time"]["sum"])[:2]
    assert (scalar["vector_share"], vector["vector_share"], scalar["depth"], scalar["first_line"]) == (0, 1, 3, None)
    assert scalar["function"] == vector["function"] and scalar["function"].startswith("loops+0x")
    assert re.search(rf"(?m)^ +{scalar['address'][2:]}:", run("objdump", "-d", "loops").stdout) and "Build with -g" in report.text("-O", "loops")
    os.environ["PRUN_DEBUG_PATH"] = str(program.parent)
    try:
        assert loop_at(Report(report.folder), line_of("scalar loop", "known/loops.c"))["time"]["sum"] >= scalar["time"]["sum"]
    finally:
        del os.environ["PRUN_DEBUG_PATH"]


def test_loops_outlast_the_program_as_names_do():
    shutil.copy(build("known/loops.c", "-O3"), "app")
    assert run(PRUN, "-o", "experiment", *OFTEN, "./app", 0.05, 0.05).returncode == 0
    shutil.copy(build("known/loops.c", "-O1"), "app")
    loops = Report(shutil.copytree("experiment", "copy")).json["loops"]
    assert loop_at(Report("copy"), line_of("vector loop", "known/loops.c"))["vector_share"] > 0.9
    # Any report will do, whatever it leaves out.
    assert run(Path(PRUN).with_name("prun-report"), "-O", "ct", "--group", "ETC", "experiment").returncode == 0
    shutil.rmtree("experiment/modules")
    assert Report("experiment").json["loops"] == loops
    for cache in Path("experiment/names").glob("*.loops"):
        cache.write_bytes(cache.read_bytes()[:-1])
    report = Report("experiment")
    (unread,) = report.json["unread_code"]
    assert (report.json["loops"], unread["module"], unread["reason"], unread["cpu_time"]) == ([], "app", "file_missing", near(0.1, 0.03))
    assert re.search(r"The loops of app are not known for [\d.]+% of the total: it has changed", report.text("-O", "loops"))


@pytest.mark.parametrize(
    "compiler,source,flags",
    [("gcc", "known/loops.c", ["-s"]), ("clang", "known/loops.c", []), ("gfortran", "known/loops.f90", [])],
)
def test_unoptimised_code_is_found(compiler, source, flags):
    found = kinds_found(profile(build(source, "-O0", *flags, compiler=compiler), 0.1, 0.1, options=OFTEN))
    assert list(found) == ["unoptimised"] and "code of loops " in found["unoptimised"]["text"]


def test_a_program_that_is_built_for_this_cpu_has_none():
    program = build("known/loops.c", "-O3", NATIVE, "-fno-omit-frame-pointer")
    report = profile(program, 0.2, 0, options=OFTEN)
    assert kinds_found(report) == {} and report.json["loops"][0]["vector_share"] > 0.9
    many = Report(with_ranks(report, "many", 2500))
    spread = many.json["loops"][0]["time"]
    assert kinds_found(many) == {} and spread["min"] < spread["mean"] == near(report.json["loops"][0]["time"]["sum"], 0.005)
    # From the cache of merged ranks, and from the ranks' files in one go.
    assert Report("many").json["loops"] == many.json["loops"]
    assert json.loads(many.text("--format", "json", "--ranks", spread["max_rank"]))["loops"][0]["time"]["sum"] == spread["max"]


def test_narrow_vectors_are_found_on_a_cpu_with_wider_ones():
    report = profile(build("known/loops.c", "-O3"), 0.2, 0, options=OFTEN)
    flags = Path("/proc/cpuinfo").read_text().split()
    if ON_X86:
        assert report.run["cpu_vector_bits"] == (512 if "avx512f" in flags else 256 if "avx" in flags else 128)
    for bits, kinds in ((256, ["narrow_vectors"]), (128, []), (None, [])):
        RankFile(Path("experiment/ranks/0/0.rank")).update_facts(cpu_vector_bits=bits)
        found = kinds_found(Report("experiment"))
        assert list(found) == kinds and all("vectors of 128 bits, and the CPU has 256" in each["text"] for each in found.values())


def test_a_parallel_loop_has_its_function_and_all_its_threads():
    Path("app.c").write_text(
        '#include "burn.h"\nstatic double a[2][999];\nint main(void)\n{\n#pragma omp parallel for num_threads(2)\nfor (int half = 0; half < 2; half++)\n'
        "while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.1)\nfor (int pass = 0; pass < 99; pass++)\nfor (int i = 1; i < 999; i++)\na[half][i] = 1 / (1 + a[half][i - 1]);\n}\n"
    )
    need("clang")
    assert run("clang", "-O2", "-g", "-fopenmp", "-I", PROGRAMS, "app.c", "-o", "app").returncode == 0
    loop = loop_at(profile("./app", options=OFTEN), 9)
    assert (loop["function"], loop["last_line"]) == ("main", 10) and loop["cpu_time"]["sum"] > 1.5 * loop["time"]["sum"]


# ---- Made-up experiments ----


def library_of(source, *flags):
    need("clang", "ld.lld")
    built = run("clang", "-O2", "-g", "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld", "-Wl,--build-id", source, *flags, "-o", "libmade.so")
    assert built.returncode == 0, built.stderr
    return Path("libmade.so").resolve()


def sampled_all_over(library, step=4, **facts):
    """One sample of a millisecond at every `step` bytes of each of its functions."""
    functions = re.findall(r"(?m)^ *\d+: (\w+) +(\w+) FUNC +GLOBAL +\w+ +(?:\[\w+\] +)?\d+ ", run("readelf", "-W", "--dyn-syms", library).stdout)
    addresses = [at for start, size in functions for at in range(int(start, 16), int(start, 16) + int(size, 0), step)]
    Path("made/ranks/0").mkdir(parents=True)
    file = RankFile(Path(shutil.copy(ROOT / "tests/formats/v2/ranks/0/0.rank", "made/ranks/0")))
    file.sections = {tag: file.sections[tag] for tag in (FACTS, OUTLINE, METRICS)}
    file.attachments = []
    file.set_table(OUTLINE, 1, file.table(OUTLINE)[1][:1])
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", library).stdout)[1]
    file.set_table(MODULES, 1, [string(bytes(library)), string(build_id.encode())])
    file.set_table(THREADS, 1, [number(2), number(2), number(1), number(1)])
    count = len(addresses)
    file.set_table(NODES, count, [b"".join(map(number, range(count))), number(1) * count, b"".join(b"\0" + number(at) for at in addresses)])
    file.set_table(CELLS, count, [number(2) * count, b"", b"", number(1) * count, (b"\0" + number(10**6)) * count])
    file.update_facts(ranks=1, wall_seconds=count / 1000, last_node=0, **facts)
    return Report("made")


@pytest.mark.parametrize(
    "flags,bits,gathers",
    [
        ([X86], 128, False),
        ([X86, "-march=skylake", "-fcf-protection"], 256, True),
        ([X86, "-march=sapphirerapids", "-mprefer-vector-width=512"], 512, True),
        ([ARM, "-mbranch-protection=standard"], 128, False),
        ([ARM, "-mcpu=a64fx"], "SVE", True),
    ],
    ids=["sse", "avx2", "avx512", "neon", "sve"],
)
def test_each_instruction_set(flags, bits, gathers):
    report = sampled_all_over(library_of(PROGRAMS / "known/kernels.c", *flags), cpu_vector_bits=512)
    names = "triad quotient recurrence indirect integers inlined caller outer middle inner interpret".split()
    loops = {name: loop_at(report, line_of(name, "known/kernels.c") + (name == "interpret")) for name in names}
    assert len(report.json["loops"]) == len(names) and report.json["unread_code"] == []
    for name in ("triad", "quotient", "integers"):
        assert (loops[name]["vector_bits"], loops[name]["scalable"]) == ((512, True) if bits == "SVE" else (bits, False))
    # Its scalar remainder has samples too.
    assert 0.4 < loops["triad"]["vector_share"] < 1 and loops["integers"]["vector_share"] is None
    assert (loops["recurrence"]["vector_share"], loops["recurrence"]["vector_bits"]) == (0, 0)
    assert {name for name in names if loops[name]["divisions"]} == {"quotient", "interpret"}
    assert {name for name in names if loops[name]["gathers"]} == ({"indirect"} if gathers else set())
    assert [loops[name]["depth"] for name in ("outer", "middle", "inner", "inlined")] == [1, 2, 3, 1]
    assert (loops["inlined"]["function"], loops["caller"]["function"], loops["interpret"]["calls"]) == ("smooth_row", "caller", 4)
    (table,) = json.loads(report.text("-O", "loops", "--format", "json"))["tables"]
    total, *rest = [row["total"] for row in table["rows"] if row["parent"] is None]
    assert sum(rest) == near(total, 1e-9) == report.run["wall_seconds"] and "unoptimised" not in kinds_found(report)


def test_unoptimised_code_for_aarch64():
    assert list(kinds_found(sampled_all_over(library_of(PROGRAMS / "known/kernels.c", ARM, "-O0")))) == ["unoptimised"]


def assembled(target, *lines):
    Path("made.s").write_text("\n".join([".globl work", ".type work, %function", "work:", *lines, "ret", ".size work, . - work", ""]))
    return library_of("made.s", target, "-g0")


def test_an_unknown_instruction_leaves_its_loop_unjudged():
    """No CPU has this one, which is among those for floating point."""
    report = sampled_all_over(assembled(ARM, "1: fadd d0, d0, d1", ".inst 0x1fbfffff", "cbnz x0, 1b", "2: fadd d0, d0, d1", "cbnz x0, 2b"))
    assert [(loop["vector_share"], loop["vector_bits"], loop["undecoded"]) for loop in report.json["loops"]] == [(None, None, True), (0, 0, False)]
    assert "(unknown instructions)" in report.text("-O", "loops")


def test_an_instruction_of_unknown_length_gives_no_loop():
    """Its last two bytes would pass for a jump back."""
    report = sampled_all_over(assembled(X86, "addsd %xmm0, %xmm1", ".byte 0x06, 0x75, 0xf9", *["inc %rax"] * 8, "1: addpd %xmm0, %xmm1", "jne 1b"), step=1)
    assert [(loop["vector_share"], loop["time"]["sum"]) for loop in report.json["loops"]] == [(1, near(0.006, 1e-9))]
    assert [unread["reason"] for unread in report.json["unread_code"]] == ["undecodable"]
    assert "could not be decoded" in report.text("-O", "loops")


def test_huge_functions_are_bounded():
    """A thousand loops deep, around twenty thousand side by side."""
    inner = [".rept 20000", "1: addsd %xmm0, %xmm1", "jne 1b", ".endr"]
    library = assembled(X86, *[f"head{n}: inc %rax" for n in range(1000)], *inner, *[f"jne head{n}" for n in reversed(range(1000))])
    assert max(loop["depth"] for loop in sampled_all_over(library, step=1001).json["loops"]) == 32
    shutil.rmtree("made")
    report = sampled_all_over(assembled(X86, "1: .fill 2200000, 1, 0x90", "jne 1b"), step=100000)
    assert report.json["loops"] == [] and [unread["reason"] for unread in report.json["unread_code"]] == ["too_large"]


def test_lammps(lammps):
    """Debian's build is stripped. The loop over an atom's neighbours divides by their distance."""
    loop = lammps.json["loops"][0]
    pair = lammps.function("LAMMPS_NS::PairLJCut::compute(int, int)")
    assert (loop["function"], loop["depth"]) == (pair["name"], 2) and loop["divisions"]
    assert 0.8 * pair["self"]["sum"] < loop["time"]["sum"] <= pair["self"]["sum"]
