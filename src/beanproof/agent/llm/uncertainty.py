"""How sure a model is of its accounts and amounts. Neither measure is a probability."""

import math
import re
from collections.abc import Sequence

from beanproof.agent.llm.replies import Answer
from beanproof.history.identity import Substance
from beanproof.models.chat import Reply

SAMPLES = 4
SAMPLING_TEMPERATURE = 0.8

_VALUE = re.compile(r'(?<!\\)"(?:account|change|amount)"\s*:\s*+"?([^"}]*?)(?:"|}|,\s*")')
_POSTING = re.compile(r"^[ \t]*(?:[*!] +)?([^\s:\"]+:[^\s\"]+(?:[ \t]+[-+(\d][-+*/()\d., ]*)?)", re.MULTILINE)


def token_certainty(reply: Reply, answer: Answer) -> float | None:
    """Return one over the perplexity of the tokens that name accounts, directions and amounts.

    Reasoning, narration and punctuation are left out. None means that the server gave no usable logprobs.
    """
    spelled, chosen = "".join(token for token, _ in reply.logprobs), set[int]()
    before = len(spelled)
    # Tokens may spell thoughts too, or garble a letter of two bytes, so each value is sought from the end.
    for value in reversed(list((_VALUE if answer.movements else _POSTING).finditer(answer.source))):
        if (before := spelled.rfind(value[0], 0, before)) < 0:
            return None
        start = before + value.start(1) - value.start()
        chosen.update(range(start, start + len(value[1].rstrip())))
    logprobs, at = [], 0
    for token, logprob in reply.logprobs:
        if not chosen.isdisjoint(range(at, at + len(token))):
            logprobs.append(logprob)
        at += len(token)
    return min(1.0, math.exp(sum(logprobs) / len(logprobs))) if logprobs else None


def sample_certainty(own: Substance, samples: Sequence[Substance]) -> float:
    """Return the chance that one more sample would agree, by the rule of succession.

    A sample that is missing counts as one that disagrees.
    """
    return (1 + sum(sample == own for sample in samples)) / (SAMPLES + 2)
