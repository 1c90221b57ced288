"""Times cuDNN's layers, forward and backward, against PyTorch's CPU device.

Run it under `heddle run`, with the environment's Python.
"""

import copy
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import nn

ROUNDS = 7
IMAGES = torch.randn(16, 64, 56, 56)
LAYERS = {
    "batch norm": (nn.BatchNorm2d(64), IMAGES),
    "batch norm, channels last": (nn.BatchNorm2d(64), IMAGES.contiguous(memory_format=torch.channels_last)),
    "batch norm of 7 by 7": (nn.BatchNorm2d(1024), torch.randn(16, 1024, 7, 7)),
    "LSTM of 32": (nn.LSTM(32, 32, 2), torch.randn(20, 8, 32)),
    "LSTM of 256": (nn.LSTM(256, 256), torch.randn(32, 32, 256)),
    "LSTM of 512": (nn.LSTM(128, 512), torch.randn(24, 16, 128)),
    "LSTM of 256, one sequence": (nn.LSTM(256, 256), torch.randn(100, 1, 256)),
    "GRU of 128, both ways": (nn.GRU(128, 128, bidirectional=True), torch.randn(32, 32, 128)),
}


def step(layer: nn.Module, x: torch.Tensor) -> None:
    y = layer(x)
    y = y[0] if isinstance(y, tuple) else y
    torch.autograd.grad(y, [x, *layer.parameters()], y.detach())
    torch.cuda.synchronize()


def measure(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    for name, (layer, x) in LAYERS.items():
        works = [
            partial(step, copy.deepcopy(layer).to(device), x.detach().to(device).requires_grad_())
            for device in ("cuda", "cpu")
        ]
        rounds = [[measure(work) for work in works] for _ in range(ROUNDS)]
        ours, theirs = (min(times) for times in zip(*rounds))
        print(f"{name}: {ours * 1e3:.2f} ms against {theirs * 1e3:.2f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
