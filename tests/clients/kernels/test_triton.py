"""Triton's kernels give NumPy's answers."""

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
import triton_kernels as kernels
from triton_kernels import download, upload

CAPABILITY = torch.cuda.get_device_capability()


@pytest.fixture
def random():
    return np.random.default_rng(1)


def blank(*shape, dtype=torch.float32):
    return upload(np.full(shape, np.nan), dtype)


def test_add(random):
    x, y = random.standard_normal((2, 5000), np.float32)
    out = blank(5000)
    compiled = kernels.add(upload(x), upload(y), out)
    np.testing.assert_array_equal(download(out), x + y)
    assert compiled.asm["cubin"].startswith(b"\x7fELF")
    assert ".target sm_%d%d" % CAPABILITY in compiled.asm["ptx"]


def test_softmax(random):
    x = random.standard_normal((37, 781), np.float32)
    out = blank(*x.shape)
    kernels.softmax(upload(x), out)
    powers = np.exp(x.astype(float))
    np.testing.assert_allclose(download(out), powers / powers.sum(1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize(
    "dtype, precision",
    [(torch.float16, "tf32"), (torch.bfloat16, "tf32"), (torch.float32, "tf32"), (torch.float32, "ieee")],
)
def test_product(random, dtype, precision):
    # Small integers are exact in every type, and so are their sums.
    a, b = random.integers(-4, 5, (100, 112)), random.integers(-4, 5, (112, 80))
    c = blank(100, 80)
    ptx = kernels.product(upload(a, dtype), upload(b, dtype), c, precision).asm["ptx"]
    np.testing.assert_array_equal(download(c), a @ b)
    if precision != "ieee":
        assert ("wgmma.mma_async" if CAPABILITY == (9, 0) else "mma.sync") in ptx


def test_tensor_descriptors(random):
    a, b = random.integers(-4, 5, (100, 112)), random.integers(-4, 5, (112, 80))
    c = blank(100, 80)
    ptx = kernels.described_product(upload(a, torch.float16), upload(b, torch.float16), c).asm["ptx"]
    np.testing.assert_array_equal(download(c), a @ b)
    assert ("cp.async.bulk.tensor" in ptx and "tensormap.replace" in ptx) == (CAPABILITY >= (9, 0))
    assert ("wgmma.mma_async" in ptx) == (CAPABILITY == (9, 0))


def test_attention(random):
    q, k, v = random.standard_normal((3, 2, 128, 32)).astype(np.float16)
    out = blank(*q.shape)
    kernels.attention(upload(q), upload(k), upload(v), out)
    powers = np.tril(np.exp(q.astype(float) @ k.astype(float).mT / 32**0.5))
    np.testing.assert_allclose(download(out), powers / powers.sum(2, keepdims=True) @ v, atol=2e-3)


@triton.jit
def histogram_kernel(keys, values, sums, largest, lock, blocks, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    key, value = tl.load(keys + at), tl.load(values + at)
    tl.atomic_add(sums + key, value.to(sums.dtype.element_ty))
    tl.atomic_max(largest + key, value)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(blocks, tl.load(blocks) + 1)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.int64])
def test_atomics(random, dtype):
    keys, values = random.integers(0, 50, 4096), random.integers(-9, 10, 4096).astype(np.float32)
    sums, largest = upload(np.zeros(50), dtype), upload(np.full(50, -99, np.float32))
    lock, blocks = upload(np.zeros(1, np.int32)), upload(np.zeros(1, np.int32))
    histogram_kernel[(16,)](upload(keys), upload(values), sums, largest, lock, blocks, BLOCK=256)
    np.testing.assert_array_equal(download(sums), np.bincount(keys, values))
    np.testing.assert_array_equal(download(largest), [values[keys == key].max() for key in range(50)])
    assert download(blocks) == 16


@triton.jit
def compose(scale, offset, later_scale, later_offset):
    return scale * later_scale, offset * later_scale + later_offset


@triton.jit
def scan_kernel(x, signs, out, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    values = tl.load(x + at)
    tl.store(out + at, tl.cumsum(values, 0))
    tl.store(out + BLOCK + at, tl.cumsum(values, 0, reverse=True))
    tl.store(out + 2 * BLOCK + at, tl.associative_scan((tl.load(signs + at), values), 0, compose)[1])
    tl.store(out + 3 * BLOCK + at, tl.sort(values))


def test_scans_and_sort(random):
    x, signs = random.integers(-99, 100, 512, np.int32), random.choice(np.int32([-1, 1]), 512)
    out = blank(4, 512)
    scan_kernel[(1,)](upload(x), upload(signs), out, BLOCK=512)
    recurrence = [x[0]]
    for sign, value in zip(signs[1:], x[1:]):
        recurrence.append(recurrence[-1] * sign + value)
    np.testing.assert_array_equal(download(out), [x.cumsum(), x[::-1].cumsum()[::-1], recurrence, np.sort(x)])


@triton.jit
def multiply_add_kernel(x, out):
    value = tl.load(x)
    tl.store(out, value * value + tl.load(x + 1))


@pytest.mark.parametrize("fuses, expected", [(True, 2.0**-24), (False, 0.0)])
def test_fusing_is_as_asked(fuses, expected):
    out = blank(1)
    multiply_add_kernel[(1,)](upload(np.float32([1 + 2**-12, -1 - 2**-11])), out, enable_fp_fusion=fuses)
    assert download(out) == expected


def test_autotuning(random):
    configs = [triton.Config({"BLOCK": block}, num_warps=warps) for block, warps in [(64, 1), (512, 8)]]
    tuned = triton.autotune(configs, key=["count"])(kernels.add_kernel)
    x, y = random.standard_normal((2, 3000), np.float32)
    out = blank(3000)
    tuned[lambda chosen: (triton.cdiv(3000, chosen["BLOCK"]),)](upload(x), upload(y), out, 3000)
    np.testing.assert_array_equal(download(out), x + y)
    assert all(0 < tuned.configs_timings[config][0] < float("inf") for config in configs)


@triton.jit
def printing_kernel(x):
    tl.device_print("value", tl.load(x + tl.arange(0, 32)))


def test_device_print(capfd):
    printing_kernel[(1,)](upload(np.arange(100, 132, dtype=np.int32)), num_warps=1)
    torch.cuda.synchronize()
    lines = capfd.readouterr().out.splitlines()
    assert sorted(int(line.split("value: ")[1]) for line in lines) == list(range(100, 132))


@triton.jit
def bad_assembly_kernel(x):
    tl.store(x, tl.inline_asm_elementwise("frobnicate.f32 $0, $1;", "=f,f", [tl.load(x)], tl.float32, True, 1))


def test_bad_ptx_is_an_error():
    with pytest.raises(triton.runtime.errors.PTXASError, match="frobnicate"):
        bad_assembly_kernel[(1,)](blank(1))
