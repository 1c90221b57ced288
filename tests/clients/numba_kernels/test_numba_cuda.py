"""NVIDIA's numba-cuda runs kernels, through its own NVVM and Heddle's NVRTC and nvJitLink."""

import math

import numpy as np
from numba import cuda, float32, int32
from numba.cuda.bf16 import bfloat16


def test_elementwise():
    @cuda.jit
    def kernel(x, out):
        i = cuda.grid(1)
        if i < x.size:
            out[i] = math.sin(x[i]) + 2 * x[i]

    x = np.linspace(-3, 3, 1000)
    out = cuda.device_array_like(x)
    kernel[8, 128](cuda.to_device(x), out)
    np.testing.assert_allclose(out.copy_to_host(), np.sin(x) + 2 * x, rtol=1e-14)


def test_shared_memory_and_atomics():
    @cuda.jit
    def kernel(keys, counts):
        own = cuda.shared.array(32, int32)
        lane = cuda.threadIdx.x
        own[lane] = 0
        cuda.syncthreads()
        cuda.atomic.add(own, keys[cuda.grid(1)], 1)
        cuda.syncthreads()
        cuda.atomic.add(counts, lane, own[lane])

    keys = np.random.default_rng(1).integers(0, 32, 2048)
    counts = cuda.to_device(np.zeros(32, np.int32))
    kernel[64, 32](cuda.to_device(keys), counts)
    np.testing.assert_array_equal(counts.copy_to_host(), np.bincount(keys))


def test_linking_with_cuda_source():
    source = cuda.CUSource('extern "C" __device__ int triple(float *result, float x) { *result = 3 * x; return 0; }')
    triple = cuda.declare_device("triple", float32(float32), link=source)

    @cuda.jit
    def kernel(x):
        x[cuda.grid(1)] = triple(x[cuda.grid(1)])

    x = cuda.to_device(np.arange(32, dtype=np.float32))
    kernel[1, 32](x)
    np.testing.assert_array_equal(x.copy_to_host(), 3 * np.arange(32))


def test_half_precision():
    @cuda.jit
    def kernel(x):
        i = cuda.grid(1)
        x[i] = x[i] * x[i] + x[i]

    x = cuda.to_device(np.arange(32, dtype=np.float16))
    kernel[1, 32](x)
    np.testing.assert_array_equal(x.copy_to_host(), np.arange(32) * np.arange(1, 33))


def test_bfloat16():
    @cuda.jit
    def kernel(x):
        i = cuda.grid(1)
        x[i] = float32(bfloat16(x[i]) + bfloat16(256.0))

    x = cuda.to_device(np.float32([0, 1, 2, 3]))
    kernel[1, 4](x)
    np.testing.assert_array_equal(x.copy_to_host(), [256, 256, 258, 260])


def test_grid_wide_barrier():
    @cuda.jit
    def kernel(x, out):
        i = cuda.grid(1)
        x[i] = i
        cuda.cg.this_grid().sync()
        out[i] = x[x.size - 1 - i]

    x, out = cuda.to_device(np.zeros(64)), cuda.device_array(64)
    kernel[2, 32](x, out)
    np.testing.assert_array_equal(out.copy_to_host(), np.arange(64)[::-1])


def test_reduction():
    assert cuda.reduce(lambda a, b: a + b)(np.arange(1000.0)) == 499500
