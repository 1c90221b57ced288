"""Times `import torch` and a first kernel on Heddle, against the import alone with no device.

Run it with the environment's Python, outside `heddle run`, with heddle on PATH.
"""

import os
import statistics
import sys
import time

ROUNDS = 7
COMMANDS = {
    "no device": [sys.executable, "-c", "import torch; assert not torch.cuda.is_available()"],
    "Heddle": ["heddle", "run", sys.executable, "-c", "import torch; assert torch.ones(8, device='cuda')[3].item() == 1"],
}


def measure(command: list[str]) -> tuple[float, float]:
    """Returns seconds, and MiB at the peak."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"this failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    rounds = [[measure(command) for command in COMMANDS.values()] for _ in range(1 + ROUNDS)][1:]
    medians = [[statistics.median(values) for values in zip(*runs)] for runs in zip(*rounds)]
    for name, (seconds, memory) in zip(COMMANDS, medians):
        print(f"{name}: {seconds:.2f} s, {memory:.0f} MiB")
    print(f"ratios: time {medians[1][0] / medians[0][0]:.2f}, memory {medians[1][1] / medians[0][1]:.2f}")


if __name__ == "__main__":
    main()
