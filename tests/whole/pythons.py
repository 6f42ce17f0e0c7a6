"""The Pythons to test: Debian's, or with `make check-python` those of conda-forge."""

import functools
import json
import os
import sys
from collections import namedtuple
from pathlib import Path

from experiment_files import CALLS, CELLS, MODULES, NAMED_FRAMES, NODES, RankFile
from harness import LIBRARY, PROGRAMS, ROOT, build, run

SCRIPTS = PROGRAMS / "python"
CONDA_FOLDER = os.environ.get("CONDA_PYTHONS")
CONDA_VERSIONS = ["3.9", "3.10", "3.12", "3.13", "3.13t", "3.14", "3.14t", "3.15"]
LAYOUTS = ["-I", ROOT, ROOT / "unwind/python/layouts.c"]


def conda_python(name):
    return f"{CONDA_FOLDER}/{name}/bin/python"


PYTHONS = {version: conda_python(version) for version in CONDA_VERSIONS} if CONDA_FOLDER else {"debian": sys.executable}


@functools.lru_cache
def configuration(python):
    script = "import json, sysconfig; print(json.dumps(sysconfig.get_config_vars(), default=str))"
    return json.loads(run(python, "-c", script).stdout)


def has_shared_library(python):
    variables = configuration(python)
    return Path(variables["LIBDIR"], f"libpython{variables['LDVERSION']}.so").exists()


def native_library():
    """Without the compiler's stubs and start files, so that every sample in it is in a function of ours."""
    return build("python/native.c", *LIBRARY, "-fopenmp", "-fno-plt", "-nostartfiles", *LAYOUTS, name="libnative.so")


PythonFrame = namedtuple("PythonFrame", "name file first_line line")


class Stacks:
    """A rank's stacks from the root, as the file has them. A frame is a PythonFrame, a marker's
    name, or the name of a module."""

    MARKERS = {0: "[cut]", 1: "[generated code]"}
    FIRST_NAMED_FRAME = 64

    def __init__(self, folder="experiment"):
        self.file = RankFile(Path(folder) / "ranks/0/0.rank")
        modules = [Path(path).name for path, in self.file.records(MODULES, "text")]
        named = [
            PythonFrame(*frame) if kind == "python" else frame[0]
            for kind, *frame in self.file.records(NAMED_FRAMES, "text text text plain plain")
        ]
        self.nodes = [()]
        for parent, module, address in self.file.records(NODES, "back plain recurring"):
            if module:
                frame = modules[module - 1]
            elif address >= self.FIRST_NAMED_FRAME:
                frame = named[address - self.FIRST_NAMED_FRAME]
            else:
                frame = self.MARKERS.get(address, "[marker]")
            self.nodes.append((*self.nodes[parent], frame))

    def _weighed(self, is_wanted):
        cells = self.file.records(CELLS, "step plain plain plain recurring")
        return [(self.nodes[node], weight / 1e9) for node, _, metric, _, weight in cells if is_wanted(metric)]

    def running(self):
        return self._weighed(lambda metric: metric < 2)

    def waiting(self):
        return self._weighed(lambda metric: metric >= 2)

    def writes(self):
        """Each stack of write(), and its bytes."""
        calls = self.file.records(CALLS, "text text plain plain plain recurring plain plain plain plain plain step")
        return [(self.nodes[call[11]], call[9]) for call in calls if call[0] == "write"]


def python_part(stack):
    return tuple(frame for frame in stack if isinstance(frame, PythonFrame))


def python_names(stack):
    return [frame.name for frame in python_part(stack)]
