"""`heddle check` sees where each of CuPy's arrays ends."""

import subprocess
import sys

SCRIPT = r"""
import sys, cupy
fill = cupy.RawKernel('extern "C" __global__ void fill(int *x) { x[threadIdx.x] = 1; }', "fill")
x = cupy.empty(10, "int32")
fill((1,), (int(sys.argv[1]),), (x,))
assert x.sum() == 10

with cupy.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    y = x + x + x
    stream.end_capture().launch(stream)
    stream.synchronize()
assert y.tolist() == [3] * 10
del y
cupy.get_default_memory_pool().free_all_blocks()
"""


def check(threads):
    command = ["heddle", "check", sys.executable, "-c", SCRIPT, str(threads)]
    return subprocess.run(command, capture_output=True, text=True, timeout=900)


def test_one_element_too_many():
    result = check(11)
    assert result.returncode == 1
    assert "out-of-bounds: write of 4 bytes at offset 40" in result.stderr


def test_correct_kernels_and_a_graph():
    result = check(10)
    assert result.returncode == 0, result.stderr
    assert "heddle check:" not in result.stderr
