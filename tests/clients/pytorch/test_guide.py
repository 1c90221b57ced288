"""The guide's script and command work as they are printed."""

import pathlib
import re
import subprocess

GUIDE = (pathlib.Path(__file__).parents[3] / "docs/python.md").read_text()


def test_two_device_run(tmp_path):
    (tmp_path / "train.py").write_text(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1])
    command = re.search(r"^heddle run .* train\.py$", GUIDE, re.MULTILINE)[0]
    result = subprocess.run(command.split(), cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True)
    assert sorted(re.findall(r"rank (\d) trained on Heddle", result.stdout)) == ["0", "1"]
