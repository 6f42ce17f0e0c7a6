"""Builds programs for the machine's GPU if REAL_GPU is set, and else for a stand-in."""

import os
from pathlib import Path

import pytest

from annotated import OTHER_APIS, WITH_LIBPRUN
from harness import LIBRARY, build

IS_REAL = "REAL_GPU" in os.environ
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))

stand_in_only = pytest.mark.stand_in_only


def header_flags():
    tops = [TOOLKIT, TOOLKIT / "extras/CUPTI"] if IS_REAL else list(OTHER_APIS.glob("targets/*"))
    if not any((top / "include/cupti.h").exists() for top in tops):
        pytest.skip("CUPTI's headers are not installed; make check gets them where there is micromamba or conda")
    return [f"-I{top}/include" for top in tops]


def stand_in(source, name, *flags):
    return build(f"gpu/{source}", *LIBRARY, f"-Wl,-soname,{name}", *header_flags(), *flags, name=name)


def driver_flags():
    if IS_REAL:
        return [f"-L{TOOLKIT}/lib64/stubs", "-lcuda"]
    driver = stand_in("stand_in_driver.c", "libcuda.so.1")
    return [driver, f"-Wl,-rpath,{driver.parent}"]


def cupti():
    if IS_REAL:
        return next(path for folder in ("lib64", "extras/CUPTI/lib64") for path in (TOOLKIT / folder).glob("libcupti.so.1?"))
    return stand_in("stand_in_cupti.c", "libcupti.so.13", *driver_flags())


def variables():
    """On a real machine prun must find CUPTI by itself."""
    return {} if IS_REAL else {"PRUN_CUPTI": cupti()}


def gpu_work():
    return build("gpu/gpu_work.c", *header_flags(), *driver_flags(), *WITH_LIBPRUN)


def kernels(report):
    return {kernel["name"]: (kernel["calls"], kernel["time"]["sum"]) for kernel in report.json["gpu"]["kernels"]}


def gpu_findings(report):
    return {item["kind"]: item for item in report.json["findings"] if item["kind"] in ("idle_gpu", "tiny_launches", "gpu_copies", "pageable_copies", "shared_gpu")}
