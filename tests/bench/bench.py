"""Measures prun beside its peers, interleaved in one run. Exits 1 if a target is missed.

Arguments, if any, name the parts to run.
"""

import os
import sys
import tempfile

import leaving_on
import recording
import reporting
from measuring import missed

os.environ.update(OMPI_MCA_btl="self,vader", OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
for part in recording.PARTS + leaving_on.PARTS + reporting.PARTS:
    if part.__name__ in (sys.argv[1:] or [part.__name__]):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            part()
sys.exit(1 if missed else 0)
