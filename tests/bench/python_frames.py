"""python_frames.py LIBRARY SECONDS [HZ]: runs sample_cost.c, built as a library, below 30 different
Python functions."""

import ctypes
import sys

FRAMES = 30


def measure():
    words = [b"sample_cost", b"0", *map(str.encode, sys.argv[2:])]
    ctypes.CDLL(sys.argv[1]).main(len(words), (ctypes.c_char_p * len(words))(*words))


# As in a real program, the functions come from several files, and do not lie side by side.
innermost, ballast = measure, []
for number in range(FRAMES - 2):
    variables = {"callee": innermost}
    source = f"def level_{number}():\n    result = callee()\n    return result"
    exec(compile(source, f"/a/package/of/the/program/module_{number // 3}.py", "exec"), variables)
    innermost = variables[f"level_{number}"]
    ballast.append([compile(source.replace("level", f"other_{other}"), __file__, "exec") for other in range(10)])
innermost()
