"""A fault in a Triton kernel is reported at its Python line."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).with_name("faulty.py")


def place_of(fault):
    lines = SCRIPT.read_text().splitlines()
    return next(f"faulty.py:{i}" for i, line in enumerate(lines, 1) if line.endswith(f"# planted: {fault}"))


def run(fault, *tool):
    return subprocess.run([*tool, sys.executable, SCRIPT, fault], capture_output=True, text=True, timeout=900)


def test_check_finds_a_store_past_the_end():
    result = run("store", "heddle", "check")
    assert result.returncode == 1
    assert place_of("store") + ": out-of-bounds: write of 4 bytes at offset 4000" in result.stderr


def test_check_is_silent_on_correct_kernels():
    result = run("none", "heddle", "check", "--strict")
    assert result.returncode == 0, result.stderr
    assert "heddle check:" not in result.stderr


def test_check_says_what_a_capture_needs():
    assert "Set PYTORCH_NO_CUDA_MEMORY_CACHING=0" in run("graph", "heddle", "check").stderr
    assert run("graph", "env", "PYTORCH_NO_CUDA_MEMORY_CACHING=0", "heddle", "check").returncode == 0


def test_a_failed_assertion_is_an_exception():
    result = run("assert")
    assert result.returncode == 1
    assert "cudaErrorAssert" in result.stderr
    assert place_of("assert") in result.stderr and "too large" in result.stderr
