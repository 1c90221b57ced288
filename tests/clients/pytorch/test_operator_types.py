"""PyTorch's list of operators in further types. On sm_90, PyTorch chooses other kernels for 16 bits."""

import pytest

from operator_verdicts import Sweep

TYPES = ["float16", "bfloat16", "int64", "complex64"]

# Each rounds its intermediate results to 16 bits, and a few elements then miss the tolerance.
RECORDED = {
    ("fft.hfft2", "float16"),
    ("nn.functional.conv_transpose2d", "bfloat16"),
    ("nn.functional.conv_transpose3d", "bfloat16"),
}


@pytest.fixture(scope="module")
def sweep():
    return Sweep(TYPES)


@pytest.mark.parametrize("name", TYPES)
def test_share_that_agrees(sweep, figure, name):
    sweep.check_share(name, 0.98, figure)


def test_each_failure_is_recorded(sweep):
    sweep.check_failures(RECORDED)
