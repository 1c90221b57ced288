"""CuPy's arrays against NumPy's."""

import cupy
import numpy
import pytest
from comparing import agree

INTEGERS = ["int8", "uint16", "int32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEXES = ["complex64", "complex128"]


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS + COMPLEXES)
def test_arithmetic(dtype):
    def work(s):
        a, b = s.array(7, 300, dtype=dtype, low=1, high=9), s.array(300, dtype=dtype, low=1)
        return a * b + a, a / b, a == b

    agree(work, 4)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32"])
def test_division_rounds_down(dtype):
    def work(s):
        a, b = s.array(500, dtype=dtype, low=-99, high=99), s.array(500, dtype=dtype, low=2, high=9)
        return a // b, a % b

    agree(work, 256)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEXES)
@pytest.mark.parametrize("name", ["exp", "log", "sqrt", "tanh", "arcsinh"])
def test_functions(name, dtype):
    agree(lambda s: getattr(s.np, name)(s.array(500, dtype=dtype)))


def test_special_values():
    def work(s):
        a = s.np.array([0.0, -0.0, 2.5, -3.5, numpy.inf, -numpy.inf, numpy.nan])
        return s.np.isnan(a), s.np.signbit(a), s.np.rint(a), s.np.fmax(a, 1), s.np.maximum(a, 1)

    agree(work, 0)


def test_bits_and_conversions():
    def work(s):
        a = s.array(300, dtype="uint32", high=2**31)
        wide = s.array(300, low=-6e4, high=6e4)
        return a >> 3 ^ a, s.np.packbits(a & 1), wide.astype("float16"), wide.astype("int32")

    agree(work, 0)


# CUB's prebuilt kernels take a whole contiguous array, and its blocks take the last axis.
@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float32", "complex128"])
def test_whole_reductions_and_scans(dtype):
    def work(s):
        a = s.array(20_000, dtype=dtype, low=0, high=99)
        return a.sum(), a.max(), a.argmin(), a[:3000].cumsum(), a[:5].prod()

    agree(work, 64)


@pytest.mark.parametrize("dtype", ["int32", "float64"])
@pytest.mark.parametrize("axis", [0, 2, (1, 2)])
def test_reductions_along_axes(axis, dtype):
    def work(s):
        a = s.array(5, 6, 300, dtype=dtype, high=99)
        return a.sum(axis), a.min(axis), a.var(axis)

    agree(work, 64)


def test_statistics():
    def work(s):
        a = s.array(40, 50)
        holes = s.np.where(a > 3.5, numpy.nan, a)
        return (
            a.cumprod(1),
            s.np.nansum(holes, 1),
            s.np.median(a, 0),
            s.np.histogram(a, 9)[0],
            s.np.bincount(a.astype("int32").ravel()),
            s.array(999, dtype="float16").mean(),
        )

    agree(work, 64)


def test_indexing():
    def work(s):
        a, rows = s.array(30, 40), s.array(50, dtype="int64", low=-30, high=30)
        masked, added = a.copy(), s.np.zeros(30)
        masked[a > 2] = -1
        s.np.add.at(added, rows, 0.5)
        return a[rows, ::-3], a[a > 3], masked, added, s.np.nonzero(a > 3.9), a.T.copy()

    agree(work, 0)


def test_rearranging():
    def work(s):
        a = s.array(6, 7, dtype="float32")
        joined = s.np.concatenate([a, a[::-1]], 1)
        return joined, s.np.pad(a, 2, "reflect"), s.np.roll(a, 3, 1), s.np.tril(a)

    agree(work, 0)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "complex64"])
def test_sorting(dtype):
    def work(s):
        a = s.array(4, 2500, dtype=dtype, low=0, high=200)
        return s.np.sort(a.ravel()), s.np.sort(a, 1), s.np.argsort(a[0], kind="stable")

    agree(work, 0)


def test_searching():
    def work(s):
        a = s.array(2, 900, dtype="int32", high=300)
        values, counts = s.np.unique(a, return_counts=True)
        kth = s.np.partition(a[0], 40)[40]
        return values, counts, kth, s.np.searchsorted(values, a[1]), s.np.lexsort(a)

    agree(work, 0)


def test_a_view_does_not_copy():
    a = cupy.zeros(8, "int32")
    a.view("uint8")[4] = 7
    assert a.tolist() == [0, 7, 0, 0, 0, 0, 0, 0]
