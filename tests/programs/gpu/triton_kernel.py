import triton
import triton.language as tl


@triton.jit
def clear(numbers):
    tl.store(numbers + tl.arange(0, 128), 0.0)
