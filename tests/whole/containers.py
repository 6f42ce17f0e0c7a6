"""prun inside and outside Apptainer's containers. `make check-containers` runs these."""

import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, TESTED, Report, build, near, need_perf_events, run
from systems import root_of, run_on

APPTAINER = Path(os.environ.get("APPTAINER_FOLDER", BUILD / "apptainer")) / "bin"
GLIBC_FILES = ["ld-linux-*", "libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"]
GLIBC_FOLDERS = {"el8": "usr/lib64", "trixie": f"usr/lib/{os.uname().machine}-linux-gnu"}
# Without root's powers and the settings of whoever runs the tests.
EXEC = [APPTAINER / "apptainer", "-s", "exec", "--userns"]


@pytest.fixture(autouse=True)
def runtime(monkeypatch):
    need_perf_events()
    if run("unshare", "-rm", "true").returncode:
        pytest.skip("user namespaces are forbidden here")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{APPTAINER}")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Each system's image as a folder: its libc, and programs that are built for the oldest."""
    top = tmp_path_factory.mktemp("images")
    for source in ("split.c", "calls.c"):
        command = ["gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", PROGRAMS / "known" / source, "-lm", "-o", top / source[:-2]]
        assert run_on("el8", *command, cwd=top).returncode == 0
    for system in [*GLIBC_FOLDERS, "musl"]:
        image = top / system
        for name in ("bin", "dev", "etc", "proc", "sys", "tmp", "var/tmp", "lib", "lib64"):
            (image / name).mkdir(parents=True)
        for name in ("passwd", "group"):
            (image / "etc" / name).touch()
        if system == "musl":
            shutil.copy(build("known/split.c", compiler="musl-gcc"), image / "bin")
            shutil.copy(next(Path("/lib").glob("ld-musl-*")), image / "lib")
            continue
        shutil.copy(top / "split", image / "bin")
        shutil.copy(top / "calls", image / "bin")
        libraries = image / GLIBC_FOLDERS[system].removeprefix("usr/")
        libraries.mkdir(exist_ok=True)
        for pattern in GLIBC_FILES:
            shutil.copy(next((root_of(system) / GLIBC_FOLDERS[system]).glob(pattern)), libraries)
        (loader,) = libraries.glob("ld-linux-*")
        for link in (image / "lib64" / loader.name, image / "lib" / loader.name):
            if not os.path.lexists(link):
                link.symlink_to("/" / loader.relative_to(image))
    return top


@pytest.fixture
def image(folders):
    """Makes the test's own image, as a file where this user may mount one."""

    def make(system):
        if not os.access("/dev/fuse", os.W_OK):
            return Path(shutil.copytree(folders / system, "image", symlinks=True)).absolute()
        assert run(APPTAINER / "apptainer", "-s", "build", "image", folders / system).returncode == 0
        return Path("image").absolute()

    return make


@pytest.fixture(scope="module")
def installations(tmp_path_factory):
    """In the temporary folder, which a container sees unless it is told otherwise."""
    top = tmp_path_factory.mktemp("installations")
    for name, prefix in (("portable", TESTED), ("native", BUILD)):
        for part in ("bin", "lib"):
            shutil.copytree(prefix / part, top / name / part, symlinks=True)
    return top


def report_without_image(*command):
    result = run(*command)
    assert (result.returncode, result.stderr) == (0, "")
    assert run("rm", "-r", "image").returncode == 0
    report = Report("e")
    assert "no names" not in report.notes
    return report


def assert_split(report, is_whole=True):
    assert report.seconds("three_tenths") == near(0.18, 0.04) and report.seconds("half") > 0.15
    stacks = [stack for stack, _ in report.stacks() if stack[-1] == "three_tenths"]
    assert all("main" in stack and not (is_whole and stack[0] == "[cut]") for stack in stacks)


def injection_of(report):
    return report.run["injection"][0]["text"]


@pytest.mark.parametrize(
    "kind,system,flags,injection",
    [
        ("portable", "el8", [], "preload"),
        ("portable", "trixie", [], "audit"),
        ("portable", "musl", [], "outside"),
        ("portable", "el8", ["-e"], "outside"),
        ("portable", "el8", ["-i"], "outside"),
        ("portable", "trixie", ["-p"], "outside"),
        ("portable", "trixie", ["-c"], "outside"),
        ("portable", "trixie", ["-C"], "outside"),
        ("native", "el8", [], "outside"),
        ("native", "trixie", [], "outside"),
    ],
    ids=str,
)
def test_prun_outside(installations, image, kind, system, flags, injection):
    """A native prun's sampler needs a libunwind, which these images lack."""
    prun = installations / kind / "bin/prun"
    report = report_without_image(prun, "-q", "-o", "e", *EXEC, *flags, image(system), "/bin/split", 0.6)
    assert_split(report, is_whole=system != "musl")
    assert injection_of(report) == injection
    assert "apptainer" not in {function["module"] for function in report.functions}
    assert ("from outside" in report.notes) == (injection == "outside")


@pytest.mark.parametrize("system", ["trixie", "musl"])
def test_preloaded_as_on_an_old_host(installations, image, system):
    prun = installations / "portable/bin/prun"
    report = report_without_image(prun, "-q", "-o", "e", "--inject", "preload", *EXEC, image(system), "/bin/split", 0.6)
    assert_split(report, is_whole=system != "musl")


def test_a_script_starts_the_container(installations, image):
    command = ["sh", "-c", '"$@"; true', "-", *EXEC, "-C", image("el8"), "/bin/split", 0.6]
    assert_split(report_without_image(installations / "portable/bin/prun", "-q", "-o", "e", *command))


@pytest.mark.parametrize("is_bound", [True, False])
def test_counts_need_pruns_folder(installations, image, is_bound):
    prefix = installations / "portable"
    flags = ["-c", *(["--bind", f"{prefix}:{prefix}:ro"] if is_bound else [])]
    report = report_without_image(prefix / "bin/prun", "-q", "-o", "e", "-g", "pthread", *EXEC, *flags, image("el8"), "/bin/calls", "waits")
    assert ("-g counts no calls" in report.notes) != is_bound
    assert any(function.get("calls") for function in report.functions) == is_bound


@pytest.mark.parametrize("system,flags", [("el8", []), ("trixie", []), ("el8", ["-e"]), ("trixie", ["-pi"]), ("el8", ["-p", "--no-init"])], ids=str)
def test_prun_inside(installations, image, system, flags):
    prun = installations / "portable/bin/prun"
    report = report_without_image(*EXEC, *flags, image(system), prun, "-q", "-o", "e", "/bin/split", 0.6)
    assert_split(report)
    assert report.seconds("half") == near(0.3, 0.03) and injection_of(report) != "outside"
    assert report.function("__libc_start_main")["module"] == "libc.so.6"


def test_an_experiment_that_would_vanish(installations, image):
    prefix = installations / "portable"
    command = [*EXEC, "-C", "-B", prefix, image("el8"), prefix / "bin/prun"]
    assert "will vanish with the container" in run(*command, "-o", "/tmp/e", "/bin/split", 0).stderr
    assert "will vanish" not in run(*command, "-o", prefix / "e", "/bin/split", 0).stderr
