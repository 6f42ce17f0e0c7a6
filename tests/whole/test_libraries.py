"""-O libraries, and the finding for the reference BLAS."""

import shutil
from pathlib import Path

import pytest

from harness import LIBRARY, PROGRAMS, Report, build, near, profile

pytestmark = pytest.mark.side_by_side


def stand_in(*flags):
    return build("known/blas_stand_in.c", *LIBRARY, "-Wl,-soname,libblas.so.3", *flags, name="libblas.so.3")


def profile_with(library):
    """Through a link, as distributions choose among implementations."""
    link = Path("links/libblas.so.3").resolve()
    link.parent.mkdir()
    link.symlink_to(Path(library).resolve())
    report = profile(build("known/blas_user.c", stand_in()), env={"LD_LIBRARY_PATH": link.parent})
    link.unlink()
    return Report(report.folder)


def blas_findings(report):
    return [finding for finding in report.json["findings"] if finding["kind"] == "reference_blas"]


def test_netlibs_blas_is_found_by_its_real_path():
    netlib = next(Path("/usr/lib").glob("*/blas/libblas.so.3"), None)
    if not netlib:
        pytest.skip("libblas3 is not installed")
    report = profile_with(netlib)
    blas, program, *_ = report.json["libraries"]
    assert (blas["name"], blas["path"], Path(blas["loaded_path"]).parent.name) == ("libblas.so.3", str(netlib.resolve()), "links")
    assert (blas["time"]["mean"], program["name"], program["time"]["mean"]) == (near(0.3, 0.05), "blas_user", near(0.15, 0.05))
    assert f"| {netlib.resolve()}\n" in report.text("-O", "libraries")
    (finding,) = blas_findings(report)
    assert f"{netlib.resolve()}, most in dgemm_" in finding["text"] and finding["seconds"] == near(0.3, 0.05)


def test_a_copy_in_the_program_is_found():
    (finding,) = blas_findings(profile(build("known/blas_user.c", PROGRAMS / "known" / "blas_stand_in.c")))
    assert "blas_user, most in dgemm_" in finding["text"]


@pytest.mark.parametrize("name,flags", [("libopenblasp-r0.3.so", []), ("atlas/libblas.so.3.10", []), ("libsite.so", ["-DKERNEL"]), ("libblas.so.3.0", ["-DKERNEL"])])
def test_a_tuned_blas_is_not_blamed(name, flags):
    Path(name).parent.mkdir(exist_ok=True)
    report = profile_with(shutil.copy(stand_in(*flags), name))
    assert report.json["libraries"][0]["path"] == str(Path(name).resolve()) and blas_findings(report) == []
