"""Turns a small Llama in safetensors into a Q8_0 GGUF file, with numpy alone."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Json = Mapping[str, Any]
Weights = NDArray[np.float32]

_QUANTISATION = gguf.GGMLQuantizationType.Q8_0
_BLOCK = gguf.GGML_QUANT_SIZES[_QUANTISATION][0]
_STORED_AS = "F32", "F16", "BF16"
# llama.cpp knows the ways of splitting text by name. A wrong name still runs, and gives worse answers.
_SPLITTERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}


class Unconvertible(Exception):
    """The model has a part that this conversion would get wrong. The message says which."""


def check(folder: Path) -> None:
    """Raise `Unconvertible` on the evidence of the small files, before any weights are fetched."""
    config = _read(folder / "config.json")
    if config.get("model_type") != "llama":
        raise Unconvertible(f"its architecture is {config.get('model_type', 'unknown')}, not llama")
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise Unconvertible("it scales its positions")
    _splitter(_read(folder / "tokenizer.json"))
    _template(folder)


def convert(folder: Path, target: Path) -> None:
    """Write the model in `folder`, which has passed `check`, to `target`."""
    config = _read(folder / "config.json")
    heads = config["num_attention_heads"]
    shared_heads = config.get("num_key_value_heads", heads)
    head_width = config.get("head_dim") or config["hidden_size"] // heads

    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared_heads)
    writer.add_key_length(head_width)
    writer.add_value_length(head_width)
    writer.add_rope_dimension_count(head_width)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_vocabulary(writer, folder, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, weights in _tensors(folder):
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise Unconvertible(f"it has a tensor that a llama has not, {source}")
        if ".attn_q." in name:
            weights = _interleaved(weights, heads)
        elif ".attn_k." in name:
            weights = _interleaved(weights, shared_heads)
        if weights.ndim == 2 and weights.shape[1] % _BLOCK == 0:
            writer.add_tensor(name, gguf.quantize(weights, _QUANTISATION), raw_dtype=_QUANTISATION)
        else:
            writer.add_tensor(name, weights)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _read(path: Path) -> Json:
    if not path.is_file():
        raise Unconvertible(f"it has no {path.name}")
    content: Json = json.loads(path.read_bytes())
    return content


def _splitter(tokenizer: Json) -> str:
    splitting = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(step.get("type") for step in splitting.get("pretokenizers", [splitting]))
    if tokenizer["model"].get("type") != "BPE" or tokenizer.get("normalizer") or steps not in _SPLITTERS:
        raise Unconvertible("its tokenizer is neither SmolLM's kind nor GPT-2's")
    return _SPLITTERS[steps]


def _template(folder: Path) -> str:
    if (path := folder / "chat_template.jinja").is_file():
        return path.read_text(encoding="utf-8")
    template = _read(folder / "tokenizer_config.json").get("chat_template")
    if not isinstance(template, str):
        raise Unconvertible("it has no chat template, so it is not a chat model")
    return template


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer.get("added_tokens", ()):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    listed = [tokens.get(at, (f"[PAD{at}]", gguf.TokenType.UNUSED)) for at in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(tokenizer))
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    gguf.SpecialVocab(folder, load_merges=True, n_vocab=len(listed)).add_to_gguf(writer, quiet=True)


def _tensors(folder: Path) -> Iterator[tuple[str, Weights]]:
    """Yield each tensor in turn, as float32."""
    for path in sorted(folder.glob("model*.safetensors")):
        for name, tensor in gguf.utility.SafetensorsLocal(path).tensors.items():
            if name.endswith(".inv_freq"):
                continue
            if tensor.dtype not in _STORED_AS:
                raise Unconvertible(f"its weights are quantised already, as {tensor.dtype}")
            values = gguf.dequantize(np.array(tensor.mmap_bytes()), gguf.GGMLQuantizationType[tensor.dtype])
            yield name, values.reshape(tensor.shape)


def _interleaved(weights: Weights, heads: int) -> Weights:
    """Transformers rotates the two halves of a head against each other, and llama.cpp adjacent pairs."""
    return weights.reshape(heads, 2, -1, *weights.shape[1:]).swapaxes(1, 2).reshape(weights.shape)
