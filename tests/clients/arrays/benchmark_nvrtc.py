"""Times Heddle's NVRTC against NVIDIA's, on sources like CuPy's.

Run it with the Python of the `cupy` environment, outside `heddle run`, with heddle on PATH.
"""

import ctypes
import pathlib
import shutil
import statistics
import sysconfig
import time

ROUNDS = 7
PACKAGES = pathlib.Path(sysconfig.get_path("platlib"))
INCLUDE = PACKAGES / "cupy/_core/include"
FOLDERS = [*(INCLUDE / "cupy/_cccl").iterdir(), INCLUDE, PACKAGES / "nvidia/cu13/include"]
OPTIONS = [f"-I{folder}" for folder in FOLDERS] + ["-arch=sm_80", "-default-device"]
CUPY = "#include <cupy/complex.cuh>\n#include <cupy/carray.cuh>\n#include <cupy/atomics.cuh>\n"
SOURCES = {
    "no headers": "__global__ void k(float *x) { x[threadIdx.x] = sinf(*x); }",
    "elementwise": CUPY + "__global__ void k(CArray<float, 1> x) { CUPY_FOR(i, x.size()) x[i] *= 2; }",
    "with CUB": CUPY + "#include <cub/block/block_reduce.cuh>\n"
    "__global__ void k(float *x) { *x = cub::BlockReduce<float, 128>().Sum(x[threadIdx.x]); }",
}


def measure(library: ctypes.CDLL, source: str) -> float:
    program = ctypes.c_void_p()
    options = (ctypes.c_char_p * len(OPTIONS))(*(option.encode() for option in OPTIONS))
    source += f"\n__device__ int unlike_any_cached_{time.time_ns()};"
    start = time.perf_counter()
    library.nvrtcCreateProgram(ctypes.byref(program), source.encode(), None, 0, None, None)
    if library.nvrtcCompileProgram(program, len(OPTIONS), options):
        raise SystemExit(f"{library} failed on {source}")
    library.nvrtcDestroyProgram(ctypes.byref(program))
    return time.perf_counter() - start


def main() -> None:
    prefix = pathlib.Path(shutil.which("heddle") or "heddle").resolve().parents[1]
    ctypes.CDLL(str(next(PACKAGES.glob("nvidia/cu13/lib/libnvrtc-builtins.so.*"))))
    folders = PACKAGES / "nvidia/cu13/lib", prefix / "lib/heddle"
    libraries = [ctypes.CDLL(str(folder / "libnvrtc.so.13")) for folder in folders]
    for name, source in SOURCES.items():
        rounds = [[measure(library, source) for library in libraries] for _ in range(ROUNDS)]
        theirs, ours = (statistics.median(times) for times in zip(*rounds))
        print(f"{name}: NVIDIA's {theirs:.3f} s, Heddle's {ours:.3f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
