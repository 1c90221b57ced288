"""Numba's own tests of its CUDA target."""

import os
import re
import subprocess
import sys

# See docs/compatibility.md.
KNOWN_FAILURES = {"test_linking_cu_error", "test_linking_cu_log_warning"}


def test_numbas_suite(tmp_path, figure):
    command = [sys.executable, "-m", "numba.runtests", "-v", "numba.cuda.tests"]
    log = tmp_path / "numba.log"
    # Five tests look for the cache beside their temporary sources, where this would not put it.
    settings = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    with log.open("w") as file:
        subprocess.run(command, cwd=tmp_path, env=settings, stdout=file, stderr=subprocess.STDOUT)
    text = log.read_text()
    summary = re.search(r"^Ran (\d+) tests.*\n\n(?:OK|FAILED) \((.*)\)$", text, re.MULTILINE)
    assert summary, f"the suite did not end; see {log}"
    counts = {name: int(count) for name, count in re.findall(r"(\w[\w ]*)=(\d+)", summary[2])}
    failed = set(re.findall(r"^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)", text, re.MULTILINE))
    tried = int(summary[1]) - counts["skipped"]
    passed = tried - len(failed) - counts.get("expected failures", 0)
    figure(f"Numba: {passed} of the {tried} tests that it does not skip pass ({summary[2]})")
    assert {name for name, _ in failed} <= KNOWN_FAILURES, f"see {log}"
    assert passed >= 1478
