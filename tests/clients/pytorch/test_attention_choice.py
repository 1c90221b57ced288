"""cuDNN's attention needs its graph API, so PyTorch must choose kernels of its own."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention


def test_the_version_is_accepted():
    assert torch.backends.cudnn.version() >= 91002


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("masked", [False, True])
def test_attention_falls_back(dtype, masked):
    torch.manual_seed(0)
    operands = [torch.randn(1, 2, 128, 64).to(dtype) for _ in range(3)]
    mask = torch.ones(128, 128, dtype=torch.bool).tril()

    def attend(device, used):
        q, k, v = (t.to(device, used).requires_grad_() for t in operands)
        result = scaled_dot_product_attention(q, k, v, mask.to(device) if masked else None)
        return result, *torch.autograd.grad(result, (q, k, v), v.detach())

    for got, wanted in zip(attend("cuda", dtype), attend("cpu", torch.float32), strict=True):
        assert (got.cpu() - wanted).abs().max() < 0.02 * wanted.abs().max()


def test_a_preference_for_cudnn_falls_back():
    torch.manual_seed(0)
    q = torch.randn(1, 2, 128, 64).half()
    with sdpa_kernel([SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION], set_priority=True):
        got = scaled_dot_product_attention(*[q.cuda()] * 3)
    torch.testing.assert_close(got.cpu().float(), scaled_dot_product_attention(*[q.float()] * 3), rtol=0, atol=0.01)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_insisting_on_cudnn_says_what_to_do(capfd):
    q = torch.ones(1, 2, 128, 64, dtype=torch.float16).cuda()
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION), pytest.raises(RuntimeError):
        scaled_dot_product_attention(q, q, q)
    assert "SDPBackend.CUDNN_ATTENTION" in capfd.readouterr().err
