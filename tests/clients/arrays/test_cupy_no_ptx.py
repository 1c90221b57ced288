"""CuPy ignores the status of its prebuilt kernels. If they have no PTX, it must still raise."""

import importlib.util
import pathlib
import re
import struct
import subprocess
import sys

import pytest

SCRIPT = """
import importlib.util, sys
name, path, *expressions = sys.argv[1:]

class Finder:
    def find_spec(self, wanted, *rest):
        return importlib.util.spec_from_file_location(name, path) if wanted == name else None

sys.meta_path.insert(0, Finder())
import cupy
x = cupy.arange(1000.0)
for expression in expressions:
    try:
        print("returned", eval(expression).get())
    except Exception as error:
        print("raised" if "NO_BINARY" in str(error) or "NoKernelImage" in str(error) else error)
"""


def without_ptx(library):
    """Gives each fatbin's PTX a kind that nothing reads."""
    data = bytearray(library)
    for fatbin in re.finditer(b"\x50\xed\x55\xba\x01\x00\x10\x00", library):
        at = fatbin.start() + 16
        end = at + struct.unpack_from("<Q", data, at - 8)[0]
        while at < min(end, len(data) - 16):
            kind, header, payload = struct.unpack_from("<HxxIQ", data, at)
            data[at] = 99 if kind == 1 else data[at]
            at += max(header + payload, 1)
    assert data != library
    return data


@pytest.mark.parametrize(
    "module, expressions",
    [
        ("cupy.cuda.cub", ["x.sum() + 1"] * 2),
        # Thrust reports the failure, but CUB remembers it for the sum too.
        ("cupy.cuda.thrust", ["cupy.sort(x)", "x.sum()"]),
        ("cupy.random._generator_api", ["cupy.random.default_rng(1).random(3)"] * 2),
    ],
)
def test_results_are_withheld(module, expressions, tmp_path):
    package = pathlib.Path(importlib.util.find_spec("cupy").origin).parents[1]
    (original,) = package.glob(module.replace(".", "/") + ".*.so")
    copy = tmp_path / original.name
    copy.write_bytes(without_ptx(original.read_bytes()))
    command = [sys.executable, "-c", SCRIPT, module, copy, *expressions]
    result = subprocess.run(command, capture_output=True, text=True)
    copy.unlink()
    assert result.stdout.splitlines() == ["raised"] * 2, result.stderr
