"""Convolutions give the CPU's results, and cuDNN is what computes them."""

import json
import subprocess
import sys

import pytest
import torch
from torch.nn import functional

Backend = torch._C._ConvBackend

# Each has the input's sizes, the filter's, and the settings.
CASES = {
    "1d": ((3, 4, 50), (6, 4, 5), dict(stride=2, padding=3)),
    "2d": ((2, 5, 19, 23), (7, 5, 3, 3), dict(padding=1)),
    "pointwise": ((2, 24, 12, 12), (40, 24, 1, 1), {}),
    "strided": ((2, 3, 30, 31), (8, 3, 7, 7), dict(stride=2, padding=3)),
    "dilated": ((2, 4, 17, 15), (4, 4, 3, 2), dict(dilation=(2, 3), padding=(2, 0))),
    "grouped": ((2, 12, 9, 9), (18, 4, 3, 3), dict(groups=3, stride=(1, 2))),
    "depthwise": ((2, 48, 11, 10), (48, 1, 5, 5), dict(groups=48, padding=2)),
    "3d": ((2, 4, 6, 7, 8), (5, 4, 3, 2, 3), dict(stride=(1, 2, 1), padding=1)),
    "transposed 1d": ((2, 6, 20), (6, 1, 16), dict(stride=4)),
    "transposed 2d": ((2, 8, 7, 6), (8, 3, 4, 4), dict(stride=2, padding=1, output_padding=1, groups=2)),
    "transposed 3d": ((1, 4, 3, 4, 5), (4, 6, 2, 2, 3), dict(stride=2, dilation=(1, 1, 2))),
}
TOLERANCES = {torch.float64: 1e-13, torch.float32: 3e-6, torch.float16: 2e-3, torch.bfloat16: 3e-2}
CHANNELS_LAST = {3: torch.contiguous_format, 4: torch.channels_last, 5: torch.channels_last_3d}


def assert_near(got, wanted, dtype):
    assert got.shape == wanted.shape
    assert (got.cpu().double() - wanted).abs().max() <= TOLERANCES[dtype] * wanted.abs().max()


def random(sizes, dtype, seed):
    """Doubles that dtype holds exactly."""
    return torch.randn(sizes, generator=torch.Generator().manual_seed(seed)).to(dtype).double()


def check_case(case, transposed, dtype, channels_last):
    """Returns the back end that PyTorch chose on the device."""
    x_sizes, w_sizes, settings = case
    axes = len(x_sizes) - 2
    function = getattr(functional, f"conv{'_transpose' * transposed}{axes}d")
    layout = CHANNELS_LAST[axes + 2] if channels_last else torch.contiguous_format

    def run(device, used):
        x = random(x_sizes, dtype, 1).to(device, used, memory_format=layout)
        w = random(w_sizes, dtype, 2).to(device, used, memory_format=layout)
        y = function(x.requires_grad_(), w.requires_grad_(), **settings)
        return x, w, (y, *torch.autograd.grad(y, (x, w), random(y.shape, dtype, 0).to(y)))

    x, w, results = run("cuda", dtype)
    for got, wanted in zip(results, run("cpu", torch.float64)[2], strict=True):
        assert_near(got, wanted, dtype)

    def each_axis(key, default):
        value = settings.get(key, default)
        return value if isinstance(value, tuple) else (value,) * axes

    return torch._C._select_conv_backend(
        x, w, None, each_axis("stride", 1), each_axis("padding", 0), each_axis("dilation", 1),
        transposed, each_axis("output_padding", 0), settings.get("groups", 1),
    )


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("name", CASES)
def test_results_and_gradients(name, dtype, channels_last):
    backend = check_case(CASES[name], name.startswith("transposed"), dtype, channels_last)
    # PyTorch keeps the others for its own kernels.
    if (channels_last and dtype != torch.float64) if name == "depthwise" else dtype != torch.bfloat16:
        assert backend in (Backend.Cudnn, Backend.CudnnTranspose)


@pytest.mark.parametrize("benchmark, deterministic", [(True, False), (False, True), (True, True)])
def test_ways_to_choose_an_algorithm(benchmark, deterministic):
    with torch.backends.cudnn.flags(enabled=True, benchmark=benchmark, deterministic=deterministic):
        # PyTorch remembers its choice for a shape, and no other check has these.
        case = (2, 3, 9 + benchmark, 9 + deterministic), (5, 3, 3, 3), {}
        assert check_case(case, False, torch.float32, False) == Backend.Cudnn


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_fused_calls(dtype, layout):
    sizes = (2, 6, 9, 8), (10, 3, 3, 3), (2, 10, 9, 8), (10,)
    x, w, z, b = (random(s, dtype, i) for i, s in enumerate(sizes))
    y = functional.conv2d(x, w, b, padding=1, groups=2)
    on_device = [t.to("cuda", dtype, memory_format=layout) for t in (x, w, z)]
    rest = b.to("cuda", dtype), (1, 1), (1, 1), (1, 1), 2
    assert_near(torch.cudnn_convolution_relu(*on_device[:2], *rest), y.relu(), dtype)
    assert_near(torch.cudnn_convolution_add_relu(*on_device, 0.5, *rest), (y + z / 2).relu(), dtype)


def test_bfloat16_given_straight_to_cudnn():
    x, w = (random(s, torch.bfloat16, 1) for s in CASES["2d"][:2])
    y = torch.cudnn_convolution(
        x.cuda().bfloat16(), w.cuda().bfloat16(), (1, 1), (1, 1), (1, 1), 1, False, False, True
    )
    assert_near(y, functional.conv2d(x, w, padding=1), torch.bfloat16)


def test_the_profiler_sees_the_calls(tmp_path):
    program = """
import torch
x, w = (torch.ones(1, 2, n, n).cuda().requires_grad_() for n in (5, 3))
torch.nn.functional.conv2d(x, w).backward(torch.ones(1, 1, 3, 3).cuda())
assert w.grad.cpu().eq(9).all()
"""
    report = tmp_path / "profile.json"
    subprocess.run(["heddle", "profile", "--json", report, "--", sys.executable, "-c", program], check=True)
    calls = [e["name"] for e in json.loads(report.read_text())["timeline"] if e["kind"] == "library call"]
    assert calls == [f"cudnnConvolution{name}" for name in ("Forward", "BackwardData", "BackwardFilter")]
