"""What a client caches under Heddle stays out of the folder that a run on a GPU would use."""

import importlib.util
import os
import subprocess
import sys

import pytest

# For each client: the variables of its caches, and a script that fills them.
CLIENTS = {
    "torch": (
        ["PYTORCH_KERNEL_CACHE_PATH", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"],
        """
import torch
x = torch.full((8,), 2.0, device="cuda")
assert x.prod() == 256  # compiled by NVRTC
assert torch.compile(lambda x: x * x + 1)(x).sum() == 40
""",
    ),
    "cupy": (
        ["CUPY_CACHE_DIR"],
        """
import cupy
assert (cupy.arange(3) + 1).tolist() == [1, 2, 3]
""",
    ),
    "numba": (
        ["NUMBA_CACHE_DIR"],
        """
import numpy
from numba import cuda
@cuda.jit(cache=True)
def kernel(x):
    x[0] = 7
x = numpy.zeros(1)
kernel[1, 1](x)
assert x[0] == 7
""",
    ),
}


def cubins_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.stat().st_mtime_ns for path in files if b"Heddle\0" in path.read_bytes()}


@pytest.mark.parametrize("client", [name for name in CLIENTS if importlib.util.find_spec(name)])
def test_shared_folders(client, tmp_path):
    variables, text = CLIENTS[client]
    script = tmp_path / "script.py"
    script.write_text(text)
    shared = {name: str(tmp_path / name) for name in variables}

    def run():
        subprocess.run(["heddle", "run", sys.executable, script], env=os.environ | shared, check=True)
        return cubins_in(tmp_path)

    cubins = run()
    assert sorted(os.listdir(tmp_path)) == sorted([*variables, script.name])
    for folder in shared.values():
        assert os.listdir(folder) == ["made-under-heddle"]
        assert any(path.is_relative_to(folder) for path in cubins)
    assert run() == cubins, "the second run should load what the first one made"


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
def test_a_folder_that_a_script_chooses(tmp_path):
    script = f"""
import os, torch
os.environ["PYTORCH_KERNEL_CACHE_PATH"] = {str(tmp_path)!r}
assert torch.full((8,), 2.0, device="cuda").prod() == 256
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    (kernel,) = cubins_in(tmp_path)
    assert "_nvrtc12.109_" in kernel.name
