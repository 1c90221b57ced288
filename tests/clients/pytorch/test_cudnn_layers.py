"""The layers other than convolutions that PyTorch sends to cuDNN, against the CPU's in float64."""

import copy
import warnings
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils import rnn

TOLERANCES = {torch.float64: 1e-11, torch.float32: 2e-5, torch.float16: 4e-3}
TYPES = list(TOLERANCES)  # it keeps bfloat16 for its own kernels


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(1)


def assert_made_by(tensor, operation):
    """PyTorch has its own kernels for all of these, so a right answer alone proves nothing."""
    names, nodes = set(), [tensor.grad_fn]
    while nodes:
        node = nodes.pop()
        names.add(node.name().rstrip("01"))
        nodes += [following for following, _ in node.next_functions if following]
    assert f"Cudnn{operation}Backward" in names, names
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    libraries = [Path(name) for name in mapped if "libcudnn" in name]
    assert libraries and all(library.parent.name == "heddle" for library in libraries), libraries


def assert_near(got, wanted, dtype):
    scale = max(wanted.abs().max().item(), 1)
    torch.testing.assert_close(got.cpu().double(), wanted, rtol=0, atol=TOLERANCES[dtype] * scale)


def compare(operation, dtype, function, inputs, module=None):
    """Compares function(module, *inputs), a list, with its gradients and the module's buffers."""
    inputs = [tensor.to(dtype) for tensor in inputs]
    on_cpu, on_gpu = module and copy.deepcopy(module).double(), module and module.cuda()
    sides = []
    for layer, tensors in (on_cpu, [x.double() for x in inputs]), (on_gpu, [x.cuda() for x in inputs]):
        leaves = [x.detach().requires_grad_() for x in tensors]
        results = function(layer, *leaves)
        torch.manual_seed(2)
        weights = [torch.randn(y.shape).to(dtype).to(y) for y in results]
        gradients = torch.autograd.grad(results, leaves + list(layer.parameters() if layer else []), weights)
        buffers = [x for x in (layer.buffers() if layer else []) if x.is_floating_point()]
        sides.append([*results, *gradients, *buffers])
    assert_made_by(sides[1][0], operation)
    for wanted, got in zip(*sides, strict=True):
        assert_near(got, wanted, dtype)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize(
    "kind, shape, layout",
    [
        (nn.BatchNorm1d, (6, 20, 7), torch.contiguous_format),
        (nn.BatchNorm2d, (4, 3, 100, 100), torch.contiguous_format),
        (nn.BatchNorm2d, (3, 24, 30, 30), torch.channels_last),
        (nn.BatchNorm3d, (2, 9, 3, 4, 5), torch.channels_last_3d),
    ],
)
def test_batch_normalization(kind, shape, layout, training, dtype):
    module = kind(shape[1], momentum=0.3).train(training)
    for tensor in module.weight, module.bias, module.running_mean, module.running_var:
        nn.init.uniform_(tensor, 0.5, 2)
    module.to(torch.promote_types(dtype, torch.float32))
    x = (torch.randn(shape) * 2 + 5).contiguous(memory_format=layout)
    compare("BatchNorm", dtype, lambda layer, x: [layer(x)], [x], module)


def test_instance_normalization():
    module = nn.InstanceNorm2d(5, affine=True)
    compare("BatchNorm", torch.float32, lambda layer, x: [layer(x)], [torch.randn(3, 5, 9, 9)], module)


NETWORKS = {
    "lstm": lambda: nn.LSTM(7, 20, 2),
    "projected": lambda: nn.LSTM(7, 20, 2, bidirectional=True, proj_size=6),
    "projected, no bias": lambda: nn.LSTM(7, 9, proj_size=4, bias=False),
    "gru": lambda: nn.GRU(7, 18, 3, bidirectional=True, batch_first=True),
    "tanh": lambda: nn.RNN(7, 5, bias=False),
    "relu": lambda: nn.RNN(7, 12, 2, nonlinearity="relu", bidirectional=True),
}


def compare_network(module, dtype, lengths, packs):
    lanes, batch, longest = module.num_layers * (1 + module.bidirectional), len(lengths), max(lengths)
    is_lstm = isinstance(module, nn.LSTM)
    x = torch.randn(*((batch, longest) if module.batch_first else (longest, batch)), module.input_size)
    widths = [module.proj_size or module.hidden_size] + [module.hidden_size] * is_lstm

    def run(layer, x, *states):
        if packs:
            x = rnn.pack_padded_sequence(x, lengths, layer.batch_first, enforce_sorted=False)
        y, last = layer(x, states if is_lstm else states[0])
        return [y.data if packs else y, *(last if is_lstm else [last])]

    with warnings.catch_warnings():
        warnings.simplefilter("error")  # PyTorch warns if its weights do not lie where cuDNN says
        compare("Rnn", dtype, run, [x, *(torch.randn(lanes, batch, width) for width in widths)], module.to(dtype))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("packs", [False, True], ids=["whole", "packed"])
@pytest.mark.parametrize("name", NETWORKS)
def test_recurrent_network(name, packs, dtype):
    compare_network(NETWORKS[name](), dtype, [3, 9, 1, 9, 6], packs)


def test_a_network_too_large_for_one_core():
    module = nn.LSTM(16, 400, bidirectional=True, proj_size=200)
    compare_network(module, torch.float32, [1 + i % 10 for i in range(70)], packs=True)


def test_inference_gives_the_results_of_training():
    module, x = nn.LSTM(7, 20, 3, bidirectional=True).cuda(), torch.randn(9, 4, 7).cuda()
    trained = module(x)[0]
    assert torch.equal(module.eval()(x)[0].cpu(), trained.cpu())


def test_dropout_between_layers():
    """Both layers pass on what they get, so the output shows the mask, and so must the gradient."""
    module = nn.RNN(32, 32, 2, nonlinearity="relu", bias=False, dropout=0.25)
    for name, weights in module.named_parameters():
        (nn.init.eye_ if "_ih_" in name else nn.init.zeros_)(weights)
    module, x = module.cuda(), torch.ones(16, 16, 32).cuda().requires_grad_()
    first, second = module(x)[0], module(x)[0]
    assert_made_by(first, "Rnn")
    (gradient,) = torch.autograd.grad(first, x, x.detach())
    assert first.cpu().unique().tolist() == pytest.approx([0, 4 / 3])
    assert (first.cpu() == 0).double().mean().item() == pytest.approx(0.25, abs=0.02)
    assert torch.equal(gradient.cpu(), first.cpu())
    assert not torch.equal(first.cpu(), second.cpu())
    assert torch.equal(module.eval()(x)[0].cpu(), x.cpu())


def test_a_captured_network_reads_new_inputs():
    module = nn.GRU(7, 18, 2)
    on_gpu = torch.cuda.make_graphed_callables(
        copy.deepcopy(module).cuda(), (torch.zeros(9, 4, 7).cuda().requires_grad_(),)
    )
    x, weights = torch.randn(9, 4, 7).requires_grad_(), torch.randn(9, 4, 18)
    y, got = module(x)[0], on_gpu(x.cuda())[0]
    assert_near(got, y.double(), torch.float32)
    (wanted,) = torch.autograd.grad(y, x, weights)
    assert_near(torch.autograd.grad(got, x, weights.cuda())[0], wanted.double(), torch.float32)


@pytest.mark.parametrize("where", ["host", "device"])
def test_ctc_loss(where):
    label_lengths, steps = [10, 0, 1, 14], [30] * 4 if where == "host" else [30, 7, 1, 29]
    labels = torch.randint(1, 4, [sum(label_lengths)], dtype=torch.int32)

    def run(_, x):
        rest = [labels, steps, label_lengths]
        if where == "device":
            rest = [torch.as_tensor(numbers, dtype=torch.int32).to(x.device) for numbers in rest]
        return [F.ctc_loss(x.log_softmax(2), *rest, reduction="none")]

    compare("CtcLoss", torch.float32, run, [3 * torch.randn(30, 4, 11)])


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_grid_sampling(dtype):
    inputs = [torch.randn(2, 19, 7, 9), torch.rand(2, 12, 13, 2) * 2.8 - 1.4]
    compare("GridSampler", dtype, lambda _, x, grid: [F.grid_sample(x, grid, align_corners=True)], inputs)


def test_affine_grid():
    def run(_, theta):
        if theta.is_cuda:
            return [torch.cudnn_affine_grid_generator(theta, 3, 2, 5, 8)]
        return [F.affine_grid(theta, [3, 2, 5, 8], align_corners=True)]

    compare("AffineGridGenerator", torch.float32, run, [torch.randn(3, 2, 3)])
