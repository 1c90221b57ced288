"""Running operator_sweep.py, and judging what it reports.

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

SWEEP = pathlib.Path(__file__).with_name("operator_sweep.py")
DIFFERS = "AssertionError: Tensor-likes are not close"


class Sweep:
    def __init__(self, passes):
        """A fault ends a process, so the next starts at the following check."""
        self.records, self.processes = [], 0
        while True:
            command = [sys.executable, SWEEP, "--skip", str(len(self.records)), "--passes", *passes]
            run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
            self.processes += 1
            lines = [line[6:] for line in run.stdout.splitlines() if line.startswith("sweep:")]
            reports = list(map(json.loads, lines))
            self.records += [report for report in reports if "verdict" in report]
            if run.returncode == 0:
                return
            assert reports, "the sweep cannot start"
            if "verdict" not in reports[-1]:
                reason = f"the process ended with status {run.returncode}"
                self.records.append({**reports[-1], "verdict": "fails", "reason": reason, "peak": 0})

    def check_share(self, name, least, figure):
        records = [record for record in self.records if record["name"] == name]
        verdicts = collections.Counter(record["verdict"] for record in records)
        reasons = collections.Counter(r["reason"] for r in records if r["verdict"] == "excluded")
        compared = verdicts["agrees"] + verdicts["fails"]
        left_out = ", ".join(f"{reason} {count}" for reason, count in reasons.most_common())
        figure(f"{name}: {verdicts['agrees']} of {compared} operators agree; left out: {left_out}")
        assert verdicts["agrees"] >= least * compared
        # The rules must not come to excuse much of the list.
        assert verdicts["excluded"] < 0.06 * compared and compared > 300

    def check_failures(self, recorded):
        """Takes the pairs of an operator and a pass whose results are known to differ."""
        unexplained = [
            f"{r['operator']}, {r['name']}: {r['reason']}"
            for r in self.records
            if r["verdict"] == "fails"
            and not ((r["operator"], r["name"]) in recorded and r["reason"].startswith(DIFFERS))
        ]
        assert not unexplained, "\n".join(unexplained)
