"""CuPy without NVIDIA's packages, in the surroundings that `heddle run` gives where nvcc is absent."""

import os
import subprocess
import sys

SCRIPT = r"""
import cupy, numpy
import cupyx.scipy.sparse
from cuda.pathfinder import find_nvidia_header_directory

x = cupy.arange(1, 5, dtype="float16").reshape(2, 2)
a = (x + x).astype("float64")
assert a.sum() == 20 and (a @ a)[0, 0] == 28
assert abs(cupy.linalg.det(a) + 8) < 1e-12 and cupy.fft.fft(a)[1, 1] == -2
assert cupyx.scipy.sparse.csr_matrix(a).dot(a[0])[1] == 44
assert abs(cupy.random.RandomState(1).rand(10_000).mean() - 0.5) < 0.02

SOURCE = 'extern "C" __global__ void k(double *x) { *x = 7; }'
cupy.RawKernel(SOURCE, "k", backend="nvcc")((1,), (1,), (a,))
assert a[0, 0] == 7

print(find_nvidia_header_directory("cudart"))
print(*{line.split()[-1] for line in open("/proc/self/maps") if "/libcu" in line or "/libnv" in line})
"""


def test_heddle_supplies_the_headers_and_libraries():
    surroundings = {k: v for k, v in os.environ.items() if k not in ("CUDA_HOME", "CUDA_PATH")}
    command = ["heddle", "run", "--compiler", "heddle-cc", "--", sys.executable, "-c", SCRIPT]
    result = subprocess.run(command, env=surroundings, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    headers, *libraries = result.stdout.split()
    assert os.path.exists(f"{headers}/heddle/device.h")
    assert len(libraries) > 5 and all("/lib/heddle/" in library for library in libraries)
