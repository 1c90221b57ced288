"""One rank of a training run: torchrun ... distributed_worker.py FOLDER. Rank 0 saves the weights."""

import os
import sys

import models
import torch
import torch.distributed as dist
from torch.distributed.fsdp import fully_shard

RUNS = [("ddp", "mlp"), ("ddp", "cnn"), ("ddp", "lstm"), ("fsdp2", "mlp"), ("fsdp2", "transformer")]


def fit(model, inputs, labels):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    for _ in range(3):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs), labels).backward()
        optimizer.step()


def with_ddp(model, inputs, labels):
    model = torch.nn.SyncBatchNorm.convert_sync_batchnorm(model)
    fit(torch.nn.parallel.DistributedDataParallel(model), inputs, labels)
    return model.state_dict()


def with_fsdp2(model, inputs, labels):
    for layer in list(model.modules()):
        if isinstance(layer, torch.nn.TransformerEncoderLayer):
            fully_shard(layer)
    fit(fully_shard(model), inputs, labels)
    return {name: shard.full_tensor() for name, shard in model.state_dict().items()}


def main():
    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
    torch.cuda.set_device(device)
    dist.init_process_group("nccl", device_id=device)
    for method, name in RUNS:
        model, inputs, labels = models.make(name, device)
        train = {"ddp": with_ddp, "fsdp2": with_fsdp2}[method]
        weights = train(model, inputs.chunk(ranks)[rank], labels.chunk(ranks)[rank])
        if rank == 0:
            torch.save({key: value.cpu() for key, value in weights.items()}, f"{sys.argv[1]}/{method}-{name}.pt")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
