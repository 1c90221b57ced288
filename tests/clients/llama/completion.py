"""Has llama.cpp continue a text with its CUDA back end, and compares that with its CPU back end."""

import hashlib
import re
import subprocess

from small_model import model_file

# Each prompt has one likely ending, so that rounding does not decide between two.
SHORT = "Monday, Tuesday, Wednesday,"

# Over 256 tokens, which is where attention takes a second tile. Its ending is in its first line.
ANIMALS = "otter heron badger lynx viper stoat raven bison gecko moose crane zebra tapir".split()
PASSWORD = "The password for the north gate is"
LONG = (
    f"{PASSWORD} purple walrus ninety four lantern.\n"
    + "".join(
        f"On day {day} the keeper fed the {name} and swept its yard.\n"
        for day, name in enumerate(ANIMALS + ANIMALS[:4])
    )
    + f"Remember this. {PASSWORD}"
)
ENDINGS = {SHORT: " Thursday, Friday, Saturday", LONG: " purple walrus ninety four"}


def command(number_type, prompt):
    options = "-n 6 --temp 0 --ctx-size 512 -no-cnv --no-warmup --no-display-prompt".split()
    return ["llama-completion", "-m", str(model_file(number_type)), "-p", prompt, *options]


def complete(number_type, prompt, *options):
    """The tokens that follow the prompt, and the log."""
    result = subprocess.run(
        [*command(number_type, prompt), *options],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "heddle: " not in result.stderr
    return result.stdout, result.stderr


def cpu_text(number_type, prompt):
    """It takes longer than Heddle's, and Heddle has no part in it, so it is kept with the model."""
    key = hashlib.sha256(repr(command(number_type, prompt)).encode()).hexdigest()[:16]
    path = model_file(number_type).with_suffix(f".{key}.txt")
    if not path.exists():
        path.write_text(complete(number_type, prompt, "--device", "none", "--threads", "1")[0])
    assert path.read_text().startswith(ENDINGS[prompt])
    return path.read_text()


def check_text(number_type, prompt, *options):
    text, log = complete(number_type, prompt, *options)
    devices = set(re.findall(r"Device (\d+): Heddle", log))
    assert devices and devices == set(re.findall(r"CUDA(\d+)(?:_Split)? model buffer size", log))
    assert "offloaded 31/31 layers" in log
    assert text == cpu_text(number_type, prompt)
    return log
