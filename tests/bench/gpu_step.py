"""What -g gpu costs a PyTorch training step, beside Nsight Systems. Exits 1 if a target is missed."""

import os
import re
import shutil
import sys
import tempfile

from harness import PRUN
from measuring import interleaved, missed, output_of, show
from real_gpu import FRAMEWORKS

prefixes = {"alone": [], "prun": [PRUN, "-g", "gpu"]}
if shutil.which("nsys"):
    prefixes["nsys"] = ["nsys", "profile", "--trace=cuda", "--force-overwrite=true", "-o", "nsys"]
else:
    print("Nsight Systems is not compared, since nsys is not on the PATH")

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    measures = {name: lambda words=words: float(re.search(r"(?m)^\d+\.\d+$", output_of(*words, *FRAMEWORKS, "train"))[0]) for name, words in prefixes.items()}
    seconds = interleaved(measures, rounds=3)
show("A training step takes longer under prun by", 100 * (seconds["prun"] / seconds["alone"] - 1), "%", 3)
if "nsys" in seconds:
    show("  and beside Nsight Systems", seconds["prun"] / seconds["nsys"], "times", 1)
sys.exit(1 if missed else 0)
