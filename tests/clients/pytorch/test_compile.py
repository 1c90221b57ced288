"""Training through torch.compile gives the CPU's losses."""

import functools

import models
import pytest
import torch
from torch._dynamo.utils import counters
from torch._inductor import metrics


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
@pytest.mark.parametrize("name", models.MODELS)
def test_training(name, mode):
    torch.compiler.reset()
    counters.clear()
    metrics.reset()
    losses = models.train(name, "cuda", wrap=functools.partial(torch.compile, mode=mode))
    assert losses == pytest.approx(models.train(name, "cpu"), rel=1e-4)
    assert metrics.generated_kernel_count > 0
    if mode == "reduce-overhead":
        assert not counters["inductor"]["cudagraph_skips"]
        assert any(torch._inductor.cudagraph_trees.get_manager(0).roots.values()), "no graph was recorded"
