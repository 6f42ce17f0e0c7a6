"""Other systems' roots, which `make system-NAME` unpacks, and a way to run a command on one."""

import os
from pathlib import Path

from harness import BUILD, ROOT, run

FOLDER = Path(os.environ.get("SYSTEMS_FOLDER", BUILD / "systems"))
GLIBC_OF = {"el8": "2.28", "bullseye": "2.31", "el9": "2.34", "bookworm": "2.36", "trixie": "2.41"}


def root_of(system):
    """A folder that also serves as a container's image."""
    root = FOLDER / system
    assert (root / "etc/passwd").exists(), f"run `make system-{system}` first"
    return root


def on(system):
    """The words to put before a command, as in run(*on("el8"), PRUN, ...)."""
    return [ROOT / "tests/systems/enter.sh", root_of(system)]


def run_on(system, *command, **options):
    return run(*on(system), *command, **options)
