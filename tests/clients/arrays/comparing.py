"""Runs one function with NumPy and SciPy, then with CuPy, and compares what it returns."""

import importlib

import cupy
import numpy


class Side:
    """The modules of one side: `np` is NumPy or CuPy, and any other name is a part of SciPy."""

    def __init__(self, np, scipy):
        self.np, self.scipy = np, scipy
        self.generator = numpy.random.default_rng(0)

    def __getattr__(self, name):
        return importlib.import_module(f"{self.scipy}.{name.replace('_', '.')}")

    def array(self, *shape, dtype="float64", low=0.5, high=4):
        """The same random values on either side."""
        values = self.generator.uniform(low, high, shape)
        if numpy.dtype(dtype).kind == "c":
            values = values + 1j * self.generator.uniform(low, high, shape)
        return self.np.asarray(values.astype(dtype))


def assert_same(actual, expected, slack):
    if isinstance(expected, (tuple, list)):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, slack)
        return
    assert isinstance(actual, cupy.ndarray)
    actual, expected = actual.get(), numpy.asarray(expected)
    if expected.dtype.kind not in "fc":
        numpy.testing.assert_array_equal(actual, expected, strict=True)
        return
    error = slack * float(numpy.finfo(expected.dtype).eps)
    numpy.testing.assert_allclose(actual, expected, rtol=error, atol=error, strict=True)


def agree(function, slack=16):
    """`slack` is the error that is allowed, in units of the result's epsilon."""
    expected = function(Side(numpy, "scipy"))
    assert_same(function(Side(cupy, "cupyx.scipy")), expected, slack)
