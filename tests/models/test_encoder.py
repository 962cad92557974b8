import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import example, given, settings
from hypothesis import strategies as st

from beanproof.errors import BeanproofError
from beanproof.models.encoder import REPOSITORY, REVISION, Encoder

LOAD = "from beanproof.models.encoder import Encoder; Encoder.load()"


@pytest.fixture(scope="module")
def encoder():
    return Encoder.load()


def run(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env={**os.environ, **environment}, capture_output=True, text=True
    )


def test_like_meanings_are_near(encoder):
    food, groceries, fuel = encoder.embed(["supermarket food", "groceries", "diesel"])
    assert food @ groceries > food @ fuel + 0.2


def test_a_vector_does_not_depend_on_the_other_texts(encoder):
    among = encoder.embed(["rent", "a much longer text about 1,200 EUR of office chairs"])[0]
    assert np.array_equal(among, Encoder.load().embed(["rent"])[0])
    assert np.array_equal(among, encoder.tokens("rent").sentence)


def test_no_texts_give_no_rows(encoder):
    assert encoder.embed([]).shape == (0, 384)


def test_spans_point_into_the_text():
    text = "Café  31.80 银行 snowboarding"
    pieces = [text[start:end] for start, end in Encoder.load().tokens(text).spans]
    assert pieces[:6] == ["Café", "31", ".", "80", "银", "行"]
    assert "".join(pieces[6:]) == "snowboarding"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text(st.characters(exclude_categories=())))
@example("")
@example("a\ud800b \x00 [SEP] 한국어 ﬁİ")
@example("word " * 50_000)
def test_any_text_is_safe(encoder, text):
    tokens = encoder.tokens(text)
    assert tokens.vectors.shape == (len(tokens.spans), 384)
    assert tokens.sentence.dtype == np.float32
    assert np.allclose(np.linalg.norm([tokens.sentence, *tokens.vectors], axis=1), 1, atol=1e-4)
    assert all(0 <= start < end <= len(text) for start, end in tokens.spans)


def test_a_missing_folder_says_how_to_supply_it(tmp_path, monkeypatch):
    monkeypatch.setenv("BEANPROOF_ENCODER", str(tmp_path))
    with pytest.raises(BeanproofError, match=r"has no tokenizer\.json.*BEANPROOF_ENCODER"):
        Encoder.load()


@pytest.mark.parametrize("name", ["tokenizer.json", "model_quantized.onnx"])
def test_only_the_files_that_the_reader_was_trained_with_are_used(tmp_path, name):
    for file in "tokenizer.json", "onnx/model_quantized.onnx":
        shutil.copy(hf_hub_download(REPOSITORY, file, revision=REVISION), tmp_path)
    vocabulary = tmp_path / "tokenizer.json"
    vocabulary.write_bytes(vocabulary.read_bytes().replace(b"\n", b"\r\n"))
    Encoder.load(tmp_path)
    with (tmp_path / name).open("ab") as file:
        file.write(b" ")
    with pytest.raises(BeanproofError, match=f"{name} is damaged, or is not the one"):
        Encoder.load(tmp_path)


def test_a_failed_download_says_how_to_supply_it(tmp_path):
    asked = []

    class Refusal(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = f"http://127.0.0.1:{server.server_port}"
        done = run(LOAD, HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=hub, BEANPROOF_ENCODER="")
        server.shutdown()
    assert "BeanproofError: The text encoder could not be downloaded" in done.stderr
    assert "BEANPROOF_ENCODER" in done.stderr
    assert any(REVISION in path for path in asked)


def test_a_cached_encoder_loads_offline_and_then_with_no_http_client(encoder, tmp_path):
    report = "import os, sys; print(os.environ['ORT_DISABLE_TELEMETRY'], 'httpx2' in sys.modules)"
    settings = {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_OFFLINE": "1", "BEANPROOF_CACHE": str(tmp_path)}
    first, second = (run(f"{LOAD}; {report}", **settings).stdout.split() for _ in range(2))
    assert (first[0], second) == ("1", ["1", "False"])
