"""PyTorch's list of operators gives the CPU's results and gradients on the device.

An operator counts once in each pass, unless PyTorch does not have it for CUDA in that type. It fails
if any of its samples raises on the device, ends the process, or differs from the CPU. A sample is run
but not compared if the CPU draws random numbers for it, if its result is uninitialised, or if the CPU
refuses it. An operator with no other samples is left out of the percentages.
"""

import collections
import json
import pathlib
import subprocess
import sys

import pytest

SWEEP = pathlib.Path(__file__).with_name("operator_sweep.py")
LEAST_SHARE = {"float32": 0.98, "float64": 0.98, "gradients": 0.95}
MOST_BYTES = 3 << 30

# Each has the start of its message. docs/compatibility.md gives the causes too.
RECORDED = {
    # It subtracts sums near 10,000, where float32's last place is 0.001, and the scans' orders differ.
    ("logcumsumexp", "gradients"): "AssertionError: Tensor-likes are not close",
}


def run_sweep():
    """A fault ends a process, so the next starts at the following check."""
    records, processes = [], 0
    while True:
        command = [sys.executable, SWEEP, "--skip", str(len(records)), "--passes", *LEAST_SHARE]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        processes += 1
        lines = [line[6:] for line in run.stdout.splitlines() if line.startswith("sweep:")]
        reports = list(map(json.loads, lines))
        records += [report for report in reports if "verdict" in report]
        if run.returncode == 0:
            return records, processes
        assert reports, "the sweep cannot start"
        if "verdict" not in reports[-1]:
            reason = f"the process ended with status {run.returncode}"
            records.append({**reports[-1], "verdict": "fails", "reason": reason, "peak": 0})


@pytest.fixture(scope="module")
def sweep():
    return run_sweep()


@pytest.mark.parametrize("name", LEAST_SHARE)
def test_share_that_agrees(sweep, figure, name):
    records = [record for record in sweep[0] if record["name"] == name]
    verdicts = collections.Counter(record["verdict"] for record in records)
    reasons = collections.Counter(r["reason"] for r in records if r["verdict"] == "excluded")
    compared = verdicts["agrees"] + verdicts["fails"]
    left_out = ", ".join(f"{reason} {count}" for reason, count in reasons.most_common())
    figure(f"{name}: {verdicts['agrees']} of {compared} operators agree; not compared: {left_out}")
    assert verdicts["agrees"] >= LEAST_SHARE[name] * compared
    # The rules must not come to excuse much of the list.
    assert verdicts["excluded"] < 0.05 * compared and compared > 500


def test_each_failure_is_recorded(sweep):
    failures = {(r["operator"], r["name"]): r["reason"] for r in sweep[0] if r["verdict"] == "fails"}
    unexplained = {
        key: reason
        for key, reason in failures.items()
        if key not in RECORDED or not reason.startswith(RECORDED[key])
    }
    assert not unexplained, "\n".join(f"{key}: {reason}" for key, reason in unexplained.items())


def test_memory(sweep, figure):
    records, processes = sweep
    peak = max(record["peak"] for record in records)
    figure(f"peak resident memory: {peak >> 20} MiB, in {processes} process")
    assert processes == 1, "a peak over parts of the sweep proves nothing"
    assert peak < MOST_BYTES
