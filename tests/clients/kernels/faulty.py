"""faulty.py store|assert|graph|none: runs a kernel with that fault, a capture, or correct kernels."""

import sys

import numpy as np
import torch
import triton
import triton.language as tl
import triton_kernels as kernels
from triton_kernels import upload


@triton.jit
def fill_kernel(out, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, 1.0, at <= count)  # planted: store


@triton.jit(debug=True)
def asserting_kernel(x):
    tl.device_assert(tl.load(x + tl.arange(0, 32)) < 31, "too large")  # planted: assert


def ones(*shape, dtype=torch.float32):
    return upload(np.ones(shape), dtype)


if sys.argv[1] == "store":
    fill_kernel[(8,)](ones(1000), 1000, BLOCK=128)
elif sys.argv[1] == "assert":
    asserting_kernel[(1,)](upload(np.arange(32)))
elif sys.argv[1] == "graph":
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        torch.empty(8, device="cuda")
else:
    fill_kernel[(8,)](ones(1000), 999, BLOCK=128)
    kernels.add(ones(1500), ones(1500), ones(1500))
    kernels.softmax(ones(3, 781), ones(3, 781))
    for multiply in kernels.product, kernels.described_product:
        multiply(ones(100, 112, dtype=torch.float16), ones(112, 80, dtype=torch.float16), ones(100, 80))
    kernels.attention(*(ones(1, 128, 32, dtype=torch.float16) for _ in range(3)), ones(1, 128, 32))
torch.cuda.synchronize()
