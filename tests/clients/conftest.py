"""What all the clients' checks share."""

import pytest

figures = []


@pytest.fixture
def figure():
    """Reports a count or a ratio, which ./dev test --clients prints."""
    return figures.append


def pytest_terminal_summary(terminalreporter):
    for text in figures:
        terminalreporter.write_line(f"figure: {text}")
