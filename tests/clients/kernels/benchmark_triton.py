"""heddle run python benchmark_triton.py: Triton's kernels on Heddle, against TRITON_INTERPRET=1.

Triton chooses its interpreter when it is imported, so each side has a process of its own. They take turns.
"""

import os
import subprocess
import sys
import time

ROUNDS = 2
KERNELS = {
    "add": [(1 << 21,)] * 3,
    "softmax": [(1024, 1024)] * 2,
    "product": [(512, 512)] * 3,
}


def serve(repeats):
    """For each name that it reads, prints that kernel's best time and a sum of its result."""
    import numpy as np
    import torch
    import triton_kernels as kernels

    for name in map(str.strip, sys.stdin):
        random = np.random.default_rng(1)
        tensors = [kernels.upload(random.integers(-4, 5, shape), torch.float32) for shape in KERNELS[name]]
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            getattr(kernels, name)(*tensors)
            torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        print(min(times), np.square(kernels.download(tensors[-1])).sum(), flush=True)


def start(repeats, interprets):
    environment = os.environ | {"TRITON_INTERPRET": str(int(interprets))}
    command = [sys.executable, __file__, str(repeats)]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(side, name):
    print(name, file=side.stdin, flush=True)
    return tuple(map(float, side.stdout.readline().split()))


def compare():
    # Heddle's first launches are interpreted, while the kernel is compiled.
    with start(30, interprets=False) as heddle, start(1, interprets=True) as interpreter:
        for name in KERNELS:
            rounds = [(ask(heddle, name), ask(interpreter, name)) for _ in range(ROUNDS)]
            (ours, our_sum), (theirs, their_sum) = map(min, zip(*rounds))
            assert abs(our_sum / their_sum - 1) < 1e-5, f"{name}: the results differ"
            print(f"{name:8} {ours * 1e3:7.2f} ms, interpreted {theirs * 1e3:6.0f} ms: {theirs / ours:.0f} times as fast")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        serve(int(sys.argv[1]))
    else:
        compare()
