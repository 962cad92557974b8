"""Finding, fetching and converting a local model."""

import json

import gguf
import numpy as np
import pytest

from beanproof.models import local_files
from beanproof.models.local_files import ModelUnavailable, choose, model_file

CONFIG = {
    "model_type": "llama",
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "max_position_embeddings": 64,
    "rms_norm_eps": 1e-5,
    "vocab_size": 4,
}
TOKENIZER = {
    "pre_tokenizer": {"type": "ByteLevel"},
    "model": {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(local_files, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path, cache):
    """A llama with one tensor, whose row n holds n throughout."""
    (path := tmp_path / "tiny").mkdir()
    described = {"config": CONFIG, "tokenizer": TOKENIZER, "tokenizer_config": {"chat_template": "{{ 1 }}"}}
    for name, content in described.items():
        (path / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")
    weights = np.arange(32, dtype="<f2").repeat(32).tobytes()
    tensor = {"dtype": "F16", "shape": [32, 32], "data_offsets": [0, len(weights)]}
    index = json.dumps({"model.layers.0.self_attn.q_proj.weight": tensor}).encode()
    (path / "model.safetensors").write_bytes(len(index).to_bytes(8, "little") + index + weights)
    return path


def test_safetensors_are_converted_once_with_the_heads_interleaved(folder, capsys):
    converted = model_file(str(folder))
    [tensor] = gguf.GGUFReader(converted).tensors
    assert (tensor.name, tensor.tensor_type.name) == ("blk.0.attn_q.weight", "Q8_0")
    assert gguf.dequantize(tensor.data, tensor.tensor_type)[:4, 0].round().tolist() == [0, 8, 1, 9]
    assert model_file(str(folder)) == converted
    assert capsys.readouterr().err.count("Converting") == 1


def test_changed_files_are_converted_again(folder):
    first = model_file(str(folder))
    (folder / "config.json").write_text(json.dumps(CONFIG | {"rope_theta": 5}), encoding="utf-8")
    assert model_file(str(folder)) != first


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", json.dumps(CONFIG | {"model_type": "bert"}), "architecture is bert"),
        ("config.json", json.dumps(CONFIG | {"rope_scaling": {"rope_type": "yarn"}}), "scales its positions"),
        ("config.json", "[", "damaged"),
        ("tokenizer.json", json.dumps(TOKENIZER | {"pre_tokenizer": None}), "tokenizer"),
        ("tokenizer_config.json", "{}", "no chat template"),
        ("model.safetensors", "version https://git-lfs", "damaged"),
    ],
)
def test_what_would_convert_wrongly_is_refused(folder, cache, file, content, cause):
    (folder / file).write_text(content, encoding="utf-8")
    with pytest.raises(ModelUnavailable, match=cause):
        model_file(str(folder))
    assert not list(cache.rglob("*.gguf"))


def test_a_full_disk_leaves_no_half_file(folder, cache, monkeypatch):
    def fail(writer):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(gguf.GGUFWriter, "write_tensors_to_file", fail)
    with pytest.raises(ModelUnavailable, match="No space"):
        model_file(str(folder))
    assert not [*cache.rglob("*.gguf"), *cache.rglob("*.draft")]


@pytest.mark.parametrize("name", ["", "models/absent.gguf", "smol", "../a/b", "a b/c", "a\0b", "x" * 300])
def test_a_name_that_is_nothing_is_refused_without_the_hub(name):
    with pytest.raises(ModelUnavailable):
        model_file(name)


FILES = ["README.md", "m-Q4_K_M.gguf", "m-Q8_0.gguf", "mmproj-Q8_0.gguf", "m-BF16.gguf"]
PARTS = ["m-F16-00001-of-00002.gguf", "m-F16-00002-of-00002.gguf"]


@pytest.mark.parametrize(
    ("files", "variant", "chosen"),
    [
        (FILES, "", ["m-Q8_0.gguf"]),
        (FILES, "q4_k_m", ["m-Q4_K_M.gguf"]),
        (FILES, "m-BF16.gguf", ["m-BF16.gguf"]),
        (FILES + PARTS, "F16", PARTS),
        (PARTS, "", PARTS),
        (["model.safetensors"], "", []),
    ],
)
def test_one_quantisation_is_chosen(files, variant, chosen):
    assert choose("a/b", files, variant) == chosen


def test_a_missing_quantisation_lists_the_others():
    with pytest.raises(ModelUnavailable, match=r"m-Q4_K_M\.gguf"):
        choose("a/b", FILES, "Q4_K")


def test_a_downloaded_gguf_is_used_as_it_is_with_no_network(tmp_path, cache, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    file = tmp_path / "models--owner--m" / "snapshots" / "abc" / "m-Q8_0.gguf"
    file.parent.mkdir(parents=True)
    file.touch()
    assert model_file("owner/m") == file
    with pytest.raises(ModelUnavailable, match="could not be downloaded"):
        model_file("owner/m:Q4_K_M")
