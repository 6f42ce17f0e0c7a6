from typing import List

from spack.package import MakefilePackage, conflicts, depends_on, license, requires, variant, version


class Prun(MakefilePackage):
    """A sampling profiler for HPC jobs, which needs no change to the program."""

    # There is no download: build it in its source folder, with `spack dev-build prun@main`.
    has_code = False

    license("MIT")
    version("main")
    variant("otf2", default=False, description="Write timelines as OTF2")

    requires("platform=linux")
    conflicts("target=ppc64le:", msg="prun runs on x86-64 and aarch64")

    depends_on("c", type="build")
    depends_on("capstone@4:5")
    depends_on("elfutils")
    depends_on("jansson")
    depends_on("libpfm4")
    depends_on("libunwind")
    depends_on("papi")
    depends_on("zlib-api")
    depends_on("otf2", when="+otf2")

    @property
    def install_targets(self) -> List[str]:
        return ["install", f"PREFIX={self.prefix}"]
