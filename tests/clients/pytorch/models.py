"""Four small models, and a training loop that gives the same start and data on any device."""

import contextlib

import torch
from torch import nn

CLASSES = 10


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(50, 16)
        self.layers = nn.LSTM(16, 24, num_layers=2, batch_first=True)
        self.head = nn.Linear(24, CLASSES)

    def forward(self, tokens):
        return self.head(self.layers(self.embedding(tokens))[0][:, -1])


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(50, 32)
        layer = nn.TransformerEncoderLayer(32, 2, 64, dropout=0.0, activation="gelu", batch_first=True)
        self.layers = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(32, CLASSES)

    def forward(self, tokens):
        return self.head(self.layers(self.embedding(tokens)).mean(1))


def perceptron():
    return nn.Sequential(nn.Linear(20, 64), nn.ReLU(), nn.LayerNorm(64), nn.Linear(64, CLASSES))


def convolutional():
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, padding=1, bias=False),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(8, 16, 3, stride=2, groups=2),
        nn.SiLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(16, CLASSES),
    )


# Each model's constructor, and its input for a batch.
MODELS = {
    "mlp": (perceptron, lambda batch: torch.randn(batch, 20)),
    "cnn": (convolutional, lambda batch: torch.randn(batch, 3, 12, 12)),
    "lstm": (Recurrent, lambda batch: torch.randint(50, (batch, 7))),
    "transformer": (Transformer, lambda batch: torch.randint(50, (batch, 16))),
}


def make(name, device, batch=8):
    """Returns the model, its input and its labels."""
    torch.manual_seed(1)
    build, make_input = MODELS[name]
    return build().to(device), make_input(batch).to(device), torch.randint(CLASSES, (batch,)).to(device)


def train(name, device, steps=4, autocast=None, wrap=lambda model: model):
    """Returns each step's loss. `autocast` is a type, and `wrap` may be torch.compile."""
    model, inputs, labels = make(name, device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
    scaler = torch.amp.GradScaler(device, init_scale=256.0, enabled=autocast is torch.float16)
    forward = wrap(model)
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        with torch.autocast(device, autocast) if autocast else contextlib.nullcontext():
            loss = nn.functional.cross_entropy(forward(inputs), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
    return losses
