"""Training through torch.compile gives the CPU's losses."""

import functools

import models
import pytest
import torch
from torch._dynamo.utils import counters
from torch._inductor import cudagraph_trees, metrics

each_mode = pytest.mark.parametrize("mode", ["default", "reduce-overhead"])


def check_losses(name, mode):
    torch.compiler.reset()
    counters.clear()
    metrics.reset()
    losses = models.train(name, "cuda", wrap=functools.partial(torch.compile, mode=mode))
    assert losses == pytest.approx(models.train(name, "cpu"), rel=1e-4)


def check_compiled(mode):
    assert metrics.generated_kernel_count > 0
    if mode == "reduce-overhead":
        assert not counters["inductor"]["cudagraph_skips"]
        assert any(cudagraph_trees.get_manager(0).roots.values()), "no graph was recorded"


@each_mode
@pytest.mark.parametrize("name", ["mlp", "cnn", "transformer"])
def test_training(name, mode):
    check_losses(name, mode)
    check_compiled(mode)


@each_mode
def test_lstm_as_pytorch_leaves_it(mode):
    """By default it does not trace a recurrent layer, on any device."""
    check_losses("lstm", mode)


@each_mode
def test_lstm_traced(mode):
    # Tuning its 52 kernels would take as long as all the rest.
    with torch._dynamo.config.patch(allow_rnn=True), torch._inductor.config.patch({"triton.autotune_pointwise": False}):
        check_losses("lstm", mode)
    check_compiled(mode)
