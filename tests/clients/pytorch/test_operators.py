"""PyTorch's list of operators gives the CPU's results and gradients, in bounded memory."""

import pytest

from operator_verdicts import Sweep

LEAST_SHARE = {"float32": 0.98, "float64": 0.98, "gradients": 0.95}
MOST_BYTES = 3 << 30

# It subtracts sums near 10,000, where float32's last place is 0.001, and the scans' orders differ.
RECORDED = {("logcumsumexp", "gradients")}


@pytest.fixture(scope="module")
def sweep():
    return Sweep(LEAST_SHARE)


@pytest.mark.parametrize("name", LEAST_SHARE)
def test_share_that_agrees(sweep, figure, name):
    sweep.check_share(name, LEAST_SHARE[name], figure)


def test_each_failure_is_recorded(sweep):
    sweep.check_failures(RECORDED)


def test_memory(sweep, figure):
    peak = max(record["peak"] for record in sweep.records)
    figure(f"peak resident memory: {peak >> 20} MiB")
    assert sweep.processes == 1, "a peak over parts of the sweep proves nothing"
    assert peak < MOST_BYTES
