# The tests that need an NVIDIA GPU, with CUDA's toolkit in CUDA_HOME or /usr/local/cuda.
.PHONY: check-gpu

check-gpu: all
	@nvidia-smi -L || { echo "make check-gpu needs an NVIDIA GPU and its driver" >&2; exit 1; }
	REAL_GPU=1 $(PYTEST) -m 'not stand_in_only' tests/whole/test_gpu.py tests/whole/real_gpu.py
	BUILD=$(BUILD) PYTHONPATH=tests/whole $(PYTHON) -B tests/bench/gpu_step.py
