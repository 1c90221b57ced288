"""Prints the device's time over the CPU's, for convolutions and for a CNN's training step.

Run it under `heddle run` on an idle machine. The two take turns, and each one's best time counts.
"""

import copy
import time
from collections.abc import Callable

import torch
from torch import nn


def block(inputs: int, outputs: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]


CNN = nn.Sequential(*block(3, 32), *block(32, 64), *block(64, 128), nn.Flatten(), nn.Linear(2048, 10))
CASES = {
    "3x3, 64 channels": (nn.Conv2d(64, 64, 3, padding=1, bias=False), (8, 64, 56, 56)),
    "3x3, 512 channels": (nn.Conv2d(512, 512, 3, padding=1, bias=False), (8, 512, 7, 7)),
    "3x3, stride 2": (nn.Conv2d(64, 128, 3, 2, 1, bias=False), (8, 64, 56, 56)),
    "1x1": (nn.Conv2d(256, 64, 1, bias=False), (8, 256, 28, 28)),
    "32 groups": (nn.Conv2d(128, 128, 3, padding=1, groups=32, bias=False), (8, 128, 28, 28)),
    "depthwise": (nn.Conv2d(96, 96, 3, padding=1, groups=96, bias=False), (8, 96, 56, 56)),
    "CNN": (CNN, (32, 3, 32, 32)),
}


def stepper(
    model: nn.Module, sizes: tuple[int, ...], device: str, layout: torch.memory_format
) -> Callable[[], float]:
    model = copy.deepcopy(model).to(device, memory_format=layout)
    x = torch.randn(sizes).to(device, memory_format=layout).requires_grad_(sizes[1] > 3)
    gradient = torch.randn_like(model(x))
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)

    def step() -> float:
        start = time.perf_counter()
        optimizer.zero_grad()
        x.grad = None
        model(x).backward(gradient)
        optimizer.step()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    return step


def ratio(model: nn.Module, sizes: tuple[int, ...], layout: torch.memory_format) -> float:
    steps = [stepper(model, sizes, device, layout) for device in ("cuda", "cpu")]
    ours, theirs = zip(*([step() for step in steps] for _ in range(8)), strict=True)
    return float(min(ours) / min(theirs))


if __name__ == "__main__":
    for name, case in CASES.items():
        first, last = (ratio(*case, layout) for layout in (torch.contiguous_format, torch.channels_last))
        print(f"{name:20} {first:5.2f}, and channels-last {last:5.2f}")
