"""`local/...` as Inspect sees it, with the real SmolLM2-135M-Instruct."""

import asyncio
import json

import pytest
from inspect_ai.model import GenerateConfig, ResponseSchema, get_model
from inspect_ai.util import JSONSchema

import beanproof.bench.provider  # noqa: F401 (registers the provider)


@pytest.fixture(scope="module")
def generate():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEANPROOF_THREADS", "1")
        model = get_model("local/HuggingFaceTB/SmolLM2-135M-Instruct", memoize=False)
    return lambda text, **config: asyncio.run(
        model.generate(text, config=GenerateConfig(temperature=0, **config))
    )


def test_a_reply_comes_with_its_tokens(generate):
    output = generate("What is the capital of France?", max_tokens=8, logprobs=True)
    assert "Paris" in output.completion
    assert output.stop_reason == "max_tokens"
    assert output.usage.output_tokens == len(output.choices[0].logprobs.content) == 8


def test_a_schema_is_passed_on(generate):
    shape = ResponseSchema(name="side", json_schema=JSONSchema(type="string", enum=["debit", "credit"]))
    output = generate("Which side?", max_tokens=20, response_schema=shape)
    assert json.loads(output.completion) in {"debit", "credit"}
    assert output.stop_reason == "stop"


def test_a_chat_that_outgrows_the_context_is_cut_off_not_failed(generate):
    output = generate("1" * 9000)
    assert (output.stop_reason, output.completion) == ("model_length", "")
