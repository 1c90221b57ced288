"""Training on the device gives the CPU's losses."""

import functools

import models
import pytest
import torch

each_model = pytest.mark.parametrize("name", models.MODELS)


@functools.cache
def expected(name):
    losses = models.train(name, "cpu")
    assert losses[-1] < 0.95 * losses[0], "a model that learns nothing would hide wrong gradients"
    return losses


@each_model
def test_float32(name):
    assert models.train(name, "cuda") == pytest.approx(expected(name), rel=1e-4)


@each_model
@pytest.mark.parametrize("dtype, tolerance", [(torch.float16, 5e-3), (torch.bfloat16, 3e-2)])
def test_autocast(name, dtype, tolerance):
    assert models.train(name, "cuda", autocast=dtype) == pytest.approx(expected(name), rel=tolerance)


@each_model
def test_whole_step_in_a_graph(name):
    model, inputs, labels = models.make(name, "cuda")
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2, capturable=True)

    def step():
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
        return loss.detach()

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        losses = [step().item()]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()
    while len(losses) < len(expected(name)):
        graph.replay()
        losses.append(loss.item())
    assert losses == pytest.approx(expected(name), rel=1e-4)
