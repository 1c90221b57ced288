"""Triton kernels for the checks and the benchmark, each with a function that launches it.

PyTorch only allocates and copies here, which is all that PyPI's build can do on Heddle.
"""

import numpy as np
import torch
import triton
import triton.language as tl


def upload(array, dtype=None):
    return torch.from_numpy(np.ascontiguousarray(array)).to(dtype).cuda()


def download(tensor):
    return tensor.cpu().double().numpy()


@triton.jit
def add_kernel(x, y, out, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(out + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)


def add(x, y, out):
    return add_kernel[(triton.cdiv(x.numel(), 1024),)](x, y, out, x.numel(), BLOCK=1024)


@triton.jit
def softmax_kernel(x, out, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + column
    row = tl.load(x + at, column < width, -float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), column < width)


def softmax(x, out):
    height, width = x.shape
    return softmax_kernel[(height,)](x, out, width, BLOCK=triton.next_power_of_2(width))


@triton.jit
def product_kernel(a, b, c, M, N, K: tl.constexpr, TILE: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, DEPTH):
        k = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
        right = tl.load(b + k[:, None] * N + columns, (k[:, None] < K) & (columns < N), 0.0)
        total = tl.dot(left, right, total, input_precision=PRECISION)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


def product(a, b, c, precision="tf32"):
    (m, k), n = a.shape, b.shape[1]
    grid = (triton.cdiv(m, 64), triton.cdiv(n, 64))
    return product_kernel[grid](a, b, c, m, n, k, TILE=64, DEPTH=32, PRECISION=precision)


@triton.jit
def described_product_kernel(a, b, c, M, N, K, TILE: tl.constexpr, DEPTH: tl.constexpr):
    """`a` is described by the host, and the others by the kernel."""
    right = tl.make_tensor_descriptor(b, [K, N], [N, 1], [DEPTH, TILE])
    result = tl.make_tensor_descriptor(c, [M, N], [N, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, DEPTH):
        total = tl.dot(a.load([row, start]), right.load([start, column]), total)
    result.store([row, column], total)


def described_product(a, b, c):
    from triton.tools.tensor_descriptor import TensorDescriptor

    triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    (m, k), n = a.shape, b.shape[1]
    grid = (triton.cdiv(m, 64), triton.cdiv(n, 64))
    return described_product_kernel[grid](TensorDescriptor.from_tensor(a, [64, 32]), b, c, m, n, k, TILE=64, DEPTH=32)


@triton.jit
def attention_kernel(q, k, v, out, length, scale, TILE: tl.constexpr, WIDTH: tl.constexpr):
    """Causal, with a running maximum and sum, so the scores are never stored."""
    head = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    queries = tl.load(q + head + rows[:, None] * WIDTH)
    largest = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        seen = start + tl.arange(0, TILE)
        scores = tl.dot(queries, tl.trans(tl.load(k + head + seen[:, None] * WIDTH))) * scale
        scores = tl.where(rows[:, None] >= seen[None, :], scores, -float("inf"))
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        powers = tl.exp(scores - new_largest[:, None])
        decay = tl.exp(largest - new_largest)
        weight = weight * decay + tl.sum(powers, 1)
        values = tl.load(v + head + seen[:, None] * WIDTH)
        total = tl.dot(powers.to(values.dtype), values, total * decay[:, None])
        largest = new_largest
    tl.store(out + head + rows[:, None] * WIDTH, total / weight[:, None])


def attention(q, k, v, out):
    heads, length, width = q.shape
    return attention_kernel[(length // 64, heads)](q, k, v, out, length, width**-0.5, TILE=64, WIDTH=width)
