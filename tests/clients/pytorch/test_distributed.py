"""DDP and FSDP2 over NCCL, a process for each device, reach the weights of one process on the CPU."""

import subprocess

import distributed_worker
import models
import pytest
import torch


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    assert torch.cuda.device_count() == 4
    folder = tmp_path_factory.mktemp("weights")
    command = ["torchrun", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=gpu"]
    subprocess.run([*command, distributed_worker.__file__, folder], check=True, timeout=1200)
    return folder


@pytest.mark.parametrize("method, name", distributed_worker.RUNS)
def test_weights(saved, method, name):
    model, inputs, labels = models.make(name, "cpu")
    distributed_worker.fit(model, inputs, labels)
    torch.testing.assert_close(torch.load(saved / f"{method}-{name}.pt"), model.state_dict(), rtol=1e-4, atol=1e-5)
