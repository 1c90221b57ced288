"""Fetches a small language model, and keeps it as GGUF files beside the clients' environments."""

import json
import subprocess
import sys
from pathlib import Path

import gguf
import huggingface_hub
import numpy as np

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
FOLDER = Path(sys.prefix).parent / "models"


def read_weights(path):
    """Yields the name and values of each tensor in a safetensors file of bfloat16."""
    data = np.memmap(path, mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16"
            first, end = entry["data_offsets"]
            bits = data[start + first : start + end].view("<u2").astype("<u4") << 16
            yield name, bits.view("<f4").reshape(entry["shape"])


def pair_neighbours(weights, heads):
    """The checkpoint rotates a head's halves together; llama.cpp rotates neighbouring rows."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(weights.shape)


def add_vocabulary(writer, source):
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    numbers = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def convert(target):
    files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    source = FOLDER / NAME.split("/")[1]
    huggingface_hub.snapshot_download(NAME, local_dir=source, allow_patterns=files)
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_vocabulary(writer, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in read_weights(source / "model.safetensors"):
        if (kind := name.split(".")[-2]) in heads:
            values = pair_neighbours(values, heads[kind])
        values = values.astype(np.float16 if values.ndim == 2 else np.float32)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def model_file(number_type):
    """The model in F16, or in a type of llama-quantize's."""
    path = FOLDER / f"{NAME.split('/')[1]}-{number_type}.gguf"
    if not path.exists():
        unfinished = path.with_suffix(".unfinished")
        if number_type == "F16":
            convert(unfinished)
        else:
            command = ["llama-quantize", model_file("F16"), unfinished, number_type]
            subprocess.run(command, check=True, capture_output=True)
        unfinished.rename(path)
    return path
