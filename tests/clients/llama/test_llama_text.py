"""llama.cpp gives its CPU back end's text, with the model's layers shared among the devices."""

import re

import pytest
from completion import LONG, SHORT, check_text


@pytest.mark.parametrize("number_type", ["Q8_0", "Q4_0", "F16"])
def test_short_prompt(number_type):
    check_text(number_type, SHORT)


def test_long_prompt():
    log = check_text("Q8_0", LONG)
    assert "Flash Attention was auto, set to enabled" in log
    assert int(re.search(r"prompt eval time = .* / +(\d+) tokens", log)[1]) > 256
