"""frameworks.py CASE: work on a GPU from Python. A case prints what its test compares."""

import sys
import time

STEPS = 50


def training_step():
    import torch

    layers = [torch.nn.TransformerEncoderLayer(1024, 16, batch_first=True) for _ in range(4)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(32, 256, 1024, device="cuda")

    def step():
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    for _ in range(5):
        step()
    torch.cuda.synchronize()
    return step


def measured_steps(step):
    import torch

    for _ in range(STEPS):
        step()
    torch.cuda.synchronize()


def train():
    step = training_step()
    began = time.perf_counter()
    measured_steps(step)
    print(time.perf_counter() - began)


def train_with_own_profiler():
    import torch

    step = training_step()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        measured_steps(step)
    print(sum(event.device_time for event in profiler.events() if event.device_type == torch.autograd.DeviceType.CUDA) / 1e6)


def with_cupy():
    import cupy

    matrix = cupy.ones((2048, 2048))
    for _ in range(STEPS):
        matrix @ matrix
    cupy.cuda.Device().synchronize()


def with_jax():
    import jax

    square, matrix = jax.jit(lambda matrix: matrix @ matrix), jax.numpy.ones((2048, 2048))
    for _ in range(STEPS):
        square(matrix).block_until_ready()


def with_triton():
    import torch
    from triton_kernel import clear

    numbers = torch.ones(128, device="cuda")
    for _ in range(STEPS):
        clear[(1,)](numbers)
    torch.cuda.synchronize()


globals()[sys.argv[1]]()
