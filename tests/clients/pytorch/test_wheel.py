"""PyPI's build has no PTX. It allocates and copies, and its user is told once what to install."""

import subprocess
import sys

PROGRAM = """
import torch
values = torch.arange(4.0).to("cuda")
assert values.cpu().tolist() == [0, 1, 2, 3]
for operation in (torch.exp, torch.sum, torch.sort, lambda x: x.cumsum(0)):
    try:
        print("returned", operation(values))
    except RuntimeError:
        print("raised")
"""


def test_computing_fails_with_one_message():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["raised"] * 4
    assert result.stderr.count("heddle:") == 1
    assert "micromamba create" in result.stderr and "ebuild" not in result.stderr
