"""CUDA's runtime and Python's frameworks, on a real GPU: make check-gpu."""

import os

import pytest

from gpus import TOOLKIT, kernels
from harness import PROGRAMS, profile, run

FRAMEWORKS = [os.environ.get("GPU_PYTHON", "python3"), PROGRAMS / "gpu/frameworks.py"]


def under_prun(*command):
    return profile(*command, options=["-g", "gpu"], timeout=300)


def need_package(name):
    if run(FRAMEWORKS[0], "-c", f"import {name}").returncode:
        pytest.skip(f"{FRAMEWORKS[0]} has no {name}; set GPU_PYTHON to one that has")


@pytest.mark.parametrize("flags", [["-cudart=static", "-O2"], ["-cudart=shared", "-O0"], ["--default-stream=per-thread", "-O2"]], ids=" ".join)
def test_kernels_from_nvcc(flags):
    source = PROGRAMS / "gpu/spin.cu"
    assert run(TOOLKIT / "bin/nvcc", "-g", "-arch=native", *flags, source, "-o", "spin", timeout=300).returncode == 0
    report = under_prun("./spin")
    assert sorted(kernels(report).values()) == [(10, pytest.approx(0.02, rel=0.02)), (20, pytest.approx(0.1, rel=0.02))]
    lines = source.read_text().splitlines()
    assert [f"{site['caller'].removesuffix('()')}'s line" in lines[site["line"] - 1] for site in report.json["gpu"]["sites"]] == [True, True]


def test_a_training_step_agrees_with_pytorchs_profiler():
    need_package("torch")
    theirs = float(run(*FRAMEWORKS, "train_with_own_profiler", timeout=300).stdout)
    report = under_prun(*FRAMEWORKS, "train")
    assert report.seconds("measured_steps", "gpu_total") == pytest.approx(theirs, rel=0.03)
    assert report.seconds("Tensor.backward", "gpu_total") > theirs / 2


def test_pytorchs_profiler_keeps_its_events():
    need_package("torch")
    alone = float(run(*FRAMEWORKS, "train_with_own_profiler", timeout=300).stdout)
    report = under_prun(*FRAMEWORKS, "train_with_own_profiler")
    assert float(report.launch.stdout) == pytest.approx(alone, rel=0.03) and "room for only one" in report.notes


@pytest.mark.parametrize("package", ["cupy", "jax", "triton"])
def test_other_frameworks(package):
    need_package(package)
    report = under_prun(*FRAMEWORKS, f"with_{package}")
    assert max(calls for calls, _ in kernels(report).values()) >= 50
    assert report.seconds(f"with_{package}", "gpu_total") > 0 and not report.json["gpu"]["lost_records"]
