"""Monitors see Heddle's devices, and another process that is using one."""

import csv
import inspect
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import GPUtil
import nvitop
import pynvml
import pytest

MIB = 1 << 20
NAME = '<a href="x">&, b'

HOLDER = """
import ctypes, sys
cuda = ctypes.CDLL("libcuda.so.1")
context, pointer = ctypes.c_void_p(), ctypes.c_void_p()
assert not cuda.cuInit(0) and not cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 1)
assert not cuda.cuCtxSetCurrent(context)
assert not cuda.cuMemAlloc_v2(ctypes.byref(pointer), ctypes.c_size_t(96 << 20))
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def holder():
    """The number of a process with an awkward name, and 96 MiB on the second device."""
    with subprocess.Popen(
        [NAME, "-c", HOLDER],
        executable=sys.executable,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline()
        yield process.pid


def output(*command):
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    assert not result.stderr
    return result.stdout


def test_pynvml_lists_the_process(holder):
    pynvml.nvmlInit()
    device = pynvml.nvmlDeviceGetHandleByIndex(1)
    processes = pynvml.nvmlDeviceGetComputeRunningProcesses(device)
    assert [(p.pid, p.usedGpuMemory) for p in processes] == [(holder, 96 * MIB)]
    assert pynvml.nvmlDeviceGetMemoryInfo(device).used == 96 * MIB
    assert pynvml.nvmlSystemGetProcessName(holder) == NAME
    with pytest.raises(pynvml.NVMLError_NotSupported):
        pynvml.nvmlDeviceGetPowerUsage(device)


def test_every_function_that_pynvml_names_is_exported():
    pynvml.nvmlInit()
    names = re.findall(r'_nvmlGetFunctionPointer\("(\w+)"\)', inspect.getsource(pynvml))
    assert len(names) > 400
    assert [name for name in names if not hasattr(pynvml.nvmlLib, name)] == []


def test_gpustat(holder):
    first, second = json.loads(output("gpustat", "--json"))["gpus"]
    assert (first["name"], first["processes"], first["utilization.gpu"]) == ("Heddle sm_80", [], 0)
    assert (second["memory.used"], second["temperature.gpu"]) == (96, None)
    assert [(p["pid"], p["gpu_memory_usage"]) for p in second["processes"]] == [(holder, 96)]


def test_nvitop(holder):
    device = nvitop.Device(1)
    snapshot = device.as_snapshot()
    assert (snapshot.memory_used, snapshot.sm_clock) == (96 * MIB, 1000)
    assert device.processes()[holder].gpu_memory() == 96 * MIB
    assert re.search(rf" {holder} +C .* 96.00MiB", output("nvitop", "--once"))


def test_gputil_chooses_the_emptier_device(holder):
    assert [gpu.memoryUsed for gpu in GPUtil.getGPUs()] == [0, 96]
    assert GPUtil.getAvailable(order="memory", limit=2, maxMemory=0.05) == [0]


def test_parsers_get_the_name_back(holder):
    report = ElementTree.fromstring(output("nvidia-smi", "-q", "-x"))
    assert [name.text for name in report.findall("gpu/processes/*/process_name")] == [NAME]
    rows = output("nvidia-smi", "--query-compute-apps=pid,name", "--format=csv,noheader")
    assert list(csv.reader(rows.splitlines())) == [[str(holder), NAME]]
