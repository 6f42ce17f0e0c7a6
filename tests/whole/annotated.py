"""Builds the programs that have regions."""

import pytest

from harness import BUILD, LIBRARY, build

WITH_LIBPRUN = [f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lprun"]
OTHER_APIS = BUILD / "other-apis"
# At most. They come as the sampler first touches its own memory, in whichever region is open.
SAMPLERS_FAULTS = 50


def regions_program():
    return build("known/regions.c", "-fopenmp", *WITH_LIBPRUN)


def with_other_apis(source, *flags):
    """Built against NVTX's and ITT's own headers."""
    nvtx = next(OTHER_APIS.glob("targets/*/include/nvtx3"), None)
    if not nvtx or not (OTHER_APIS / "include" / "ittnotify.h").exists():
        pytest.skip("the NVTX and ITT headers are not installed; make check gets them where there is micromamba or conda")
    return build(source, f"-I{nvtx.parent}", f"-I{OTHER_APIS}/include", *flags, OTHER_APIS / "lib" / "libittnotify.a", "-ldl")


def other_tool():
    return with_other_apis("known/other_tool.c", *LIBRARY)


def calls_by_path(report):
    return {"/".join(region["path"]).removeprefix("main/"): region["calls"] for region in report.json["regions"]}


def region(report, name):
    found = [region for region in report.json["regions"] if region["name"] == name]
    assert len(found) == 1, f"{name} among {calls_by_path(report)}"
    return found[0]


def own_timings(report):
    """What the program printed as lines of a name and its seconds."""
    return {name: float(seconds) for name, seconds in map(str.split, report.launch.stdout.splitlines())}
