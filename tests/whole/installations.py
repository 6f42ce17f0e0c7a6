"""Each way to install the last commit, with the sources deleted afterwards. None needs root.
Slow, so only `make check-install` and `make check-conda` run them."""

import shutil
from pathlib import Path

import pytest

from harness import ROOT, need, run
from installed import assert_main_job_runs, make


@pytest.fixture(autouse=True)
def own_build_folder(monkeypatch):
    for name in ("BUILD", "CONDA_FOLDER"):
        monkeypatch.delenv(name, raising=False)


def succeed(*command, **options):
    result = run(*command, timeout=900, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def clone(folder):
    need("git")
    succeed("git", "clone", "-q", ROOT, folder)
    return Path(folder).resolve()


def install_and_delete(source):
    prefix = Path("prefix").resolve()
    make("-j2", "install", f"PREFIX={prefix}", folder=source)
    shutil.rmtree(source)
    return prefix


def test_clone(slurm):
    assert_main_job_runs(install_and_delete(clone("source")), slurm)


def test_tarball(slurm):
    source = clone("source")
    make("dist", folder=source)
    succeed("tar", "-xf", *source.glob("build/prun-*.tar.gz"))
    shutil.rmtree(source)
    assert_main_job_runs(install_and_delete(*Path().glob("prun-*")), slurm)


def test_libraries_from_conda_forge(slurm):
    source = clone("source")
    succeed(source / "contrib/packages.sh", "conda", "build", cwd=source, env={"PWD": source})
    prefix = install_and_delete(source)
    libraries = succeed("ldd", prefix / "bin/prun-report", *prefix.glob("lib/prun/*.so")).splitlines()
    ours = [line for line in libraries if line.strip().startswith(("libunwind", "libelf", "libpapi"))]
    assert len(ours) >= 4 and all(f"=> {prefix}/" in line for line in ours)
    assert_main_job_runs(prefix, slurm)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    need("dh", "dpkg-buildpackage")
    source = clone(tmp_path_factory.mktemp("source"))
    make("deb", folder=source, env={"DEB_BUILD_OPTIONS": "parallel=2"})
    (built,) = source.glob("build/deb/prun_*.deb")
    kept = shutil.move(built, tmp_path_factory.mktemp("package"))
    shutil.rmtree(source)
    return kept


def dpkg(*words):
    """On an empty system in the test's folder, which borrows this machine's libraries."""
    root = Path("root").resolve()
    (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    forces = "--force-not-root,script-chrootless,depends,bad-path"
    succeed("dpkg", f"--root={root}", "--log=/dev/null", forces, *words)
    return root / "usr"


def test_package(package, slurm):
    prefix = dpkg("--install", package)
    assert_main_job_runs(prefix, slurm)
    dpkg("--purge", "prun")
    assert not prefix.exists()


def test_package_passes_lintian(package):
    need("lintian")
    succeed("lintian", "--fail-on", "error,warning", package)


@pytest.mark.parametrize("prrte_is_first", [True, False])
def test_package_leaves_the_name_to_prrte(package, prrte_is_first):
    files = {
        "DEBIAN/control": "Package: other\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: has a prun\n",
        "usr/bin/prun": "the other one",
    }
    for name, text in files.items():
        Path("other", name).parent.mkdir(parents=True, mode=0o755)
        Path("other", name).write_text(text)
    succeed("dpkg-deb", "--build", "other")
    for each in sorted([package, "other.deb"], key=lambda name: (name == package) == prrte_is_first):
        prefix = dpkg("--install", each)
    assert succeed(prefix / "bin/prun-record", "--version").startswith("prun ")
    dpkg("--purge", "prun")
    assert (prefix / "bin/prun").read_text() == "the other one"
