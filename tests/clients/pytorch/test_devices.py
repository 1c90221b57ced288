"""What PyTorch programs do besides training, on two devices."""

import os
import subprocess
import sys

import models
import pytest
import torch
import torch.multiprocessing
from torch.nn.attention import SDPBackend, sdpa_kernel


def run_python(program, **variables):
    result = subprocess.run([sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


def test_only_heddles_libraries_are_loaded():
    torch.ones(2, 2, device="cuda").mm(torch.ones(2, 2, device="cuda")).prod().item()
    with open("/proc/self/maps") as maps:
        paths = {line.split()[-1] for line in maps}
    for name in ("cuda", "cudart", "cublas", "cublasLt", "cudnn", "cufft", "cusparse", "nccl", "nvrtc"):
        folders = {os.path.dirname(path) for path in paths if f"/lib{name}.so" in path}
        assert {os.path.basename(folder) for folder in folders} == {"heddle"}, name


def test_memory_is_counted():
    torch.cuda.init()
    before, total = torch.cuda.mem_get_info(1)
    block = torch.empty(64 << 20, dtype=torch.uint8, device="cuda:1")
    assert before - torch.cuda.mem_get_info(1)[0] >= block.numel()
    assert total == torch.cuda.get_device_properties(1).total_memory
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(2 * total, dtype=torch.uint8, device="cuda:1")


@pytest.mark.parametrize("setting", ["expandable_segments:True", "backend:cudaMallocAsync"])
def test_other_allocators(setting):
    program = """
import torch
parts = [torch.full((n << 18,), n, device="cuda") for n in range(1, 6)]
del parts[::2]
torch.cuda.empty_cache()
print(torch.cat(parts).to("cuda:1").sum().item() >> 18)
"""
    assert run_python(program, PYTORCH_ALLOC_CONF=setting) == "20"


def test_data_parallel():
    model, inputs, labels = models.make("mlp", "cuda")
    reference, *batch = models.make("mlp", "cpu")
    torch.nn.functional.cross_entropy(torch.nn.DataParallel(model)(inputs), labels).backward()
    torch.nn.functional.cross_entropy(reference(batch[0]), batch[1]).backward()
    for ours, theirs in zip(model.parameters(), reference.parameters()):
        torch.testing.assert_close(ours.grad.cpu(), theirs.grad)


def test_loader_with_workers_and_pinned_memory():
    torch.cuda.init()
    loader = torch.utils.data.DataLoader(torch.arange(64.0), batch_size=8, num_workers=2, pin_memory=True)
    batches = list(loader)
    assert all(batch.is_pinned() for batch in batches)
    assert sum(batch.to("cuda", non_blocking=True).sum() for batch in batches).item() == 2016


def add_one(tensor):
    tensor += 1
    torch.cuda.synchronize()


def test_tensor_shared_with_a_child():
    tensor = torch.arange(4.0, device="cuda")
    child = torch.multiprocessing.get_context("spawn").Process(target=add_one, args=(tensor,))
    child.start()
    child.join()
    assert (child.exitcode, tensor.tolist()) == (0, [1, 2, 3, 4])


@pytest.mark.parametrize("backend", [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION], ids=str)
def test_attention(backend):
    def attend(inputs):
        inputs = inputs.requires_grad_()
        result = torch.nn.functional.scaled_dot_product_attention(*inputs, is_causal=True)
        return [part.float().cpu() for part in (result, *torch.autograd.grad(result.square().sum(), inputs))]

    torch.manual_seed(0)
    inputs = torch.randn(3, 1, 2, 40, 32).half()
    with sdpa_kernel(backend):
        ours = attend(inputs.cuda())
    torch.testing.assert_close(ours, attend(inputs.float()), rtol=1e-2, atol=2e-2)


def test_random_state_is_restored():
    state = torch.cuda.get_rng_state()
    first = torch.randn(1 << 14, device="cuda")
    torch.cuda.set_rng_state(state)
    assert torch.equal(first, torch.randn(1 << 14, device="cuda"))
    assert abs(first.mean().item()) < 0.05 and abs(first.std().item() - 1) < 0.05


def test_bad_index_is_an_exception():
    program = "import torch; torch.zeros(3, device='cuda')[torch.tensor([7], device='cuda')].item()"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 1 and "index out of bounds" in result.stderr and "AcceleratorError" in result.stderr


def test_profiler_records_operators():
    with torch.profiler.profile() as profile:
        torch.ones(4, device="cuda").exp().cpu()
    assert "aten::exp" in {event.key for event in profile.key_averages()}
