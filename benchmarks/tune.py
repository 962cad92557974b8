"""Tunes a small chat model on chats in the format of `beanproof review --export`.

    python benchmarks/tune.py chats.jsonl tuned
    python benchmarks/tune.py chats.jsonl tuned --score others.jsonl > losses.jsonl

The model learns the last turn of each chat, by LoRA. The folder gets the merged weights, which beanproof
loads as `local/tuned`. `--score` then prints the loss of the last turn of each chat in another file.

It needs torch, transformers and peft, and imports nothing of beanproof. Give it an environment of its own:
transformers and beanproof require different versions of tokenizers.
"""

import argparse
import json
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
RANK = 32
WARM_UP = 0.08


class Chat(NamedTuple):
    """A chat as tokens. `opening` is its first turn, which many chats share."""

    line: int
    opening: str
    prompt: list[int]
    answer: list[int]


def read_chats(path: Path, tokenizer: PreTrainedTokenizerBase) -> list[Chat]:
    """Return a file's chats, or exit with the first line that is none."""
    chats = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            *turns, last = json.loads(line)["messages"]
            if last["role"] != "assistant":
                raise ValueError("the last turn is not the assistant's")
            opening = turns[0]["content"]
            asked = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
            texts = [asked, last["content"] + tokenizer.eos_token]
        except (ValueError, LookupError, TypeError) as error:
            sys.exit(f"{path}, line {number}, is no chat with `messages`: {error}")
        chats.append(Chat(number, opening, *tokenizer(texts, add_special_tokens=False)["input_ids"]))
    if not chats:
        sys.exit(f"{path} has no chats.")
    return chats


def batches(chats: Sequence[Chat], size: int) -> list[list[Chat]]:
    """Cut the chats into batches that each have one opening."""
    groups = defaultdict(list)
    for chat in chats:
        groups[chat.opening].append(chat)
    return [group[at : at + size] for group in groups.values() for at in range(0, len(group), size)]


def losses(model: PreTrainedModel, batch: Sequence[Chat]) -> tuple[torch.Tensor, ...]:
    """Return the negative log-likelihood of each token of each answer.

    What the prompts begin with is read once, without gradients: a chart of accounts is far longer than a
    note. The rest is packed into one row with no padding, under a mask that keeps the chats apart.
    """
    columns = zip(*(chat.prompt[:-1] for chat in batch), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    tokens, places, owners, predicting = [], [], [], []
    for owner, chat in enumerate(batch):
        own = (chat.prompt + chat.answer)[len(shared) : -1]
        tokens += own
        places += range(len(shared), len(shared) + len(own))
        owners += [owner] * len(own)
        predicting += range(len(tokens) - len(chat.answer), len(tokens))

    def row(values: Sequence[int]) -> torch.Tensor:
        return torch.tensor([values], device=model.device)

    with torch.no_grad():
        cache = model(row(shared), use_cache=True, logits_to_keep=1).cache
    sees = (row(owners) == row(owners).T).tril()
    mask = torch.cat([sees.new_ones(len(tokens), len(shared)), sees], dim=1)
    logits = model(
        row(tokens),
        attention_mask=mask[None, None],
        position_ids=row(places),
        cache=cache,
        logits_to_keep=row(predicting)[0],
    ).logits[0]
    wanted = row([token for chat in batch for token in chat.answer])[0]
    each = torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
    return each.split([len(chat.answer) for chat in batch])


def tune(model: PreTrainedModel, plan: Sequence[Sequence[Chat]], rate: float) -> PreTrainedModel:
    """Take one step for each batch. The lowest third of the layers is left alone, which saves time."""
    layers = model.config.num_hidden_layers
    adapted = rf".*\.layers\.({'|'.join(map(str, range(layers // 3, layers)))})\..*_proj"
    model = get_peft_model(model, LoraConfig(r=RANK, lora_alpha=RANK, target_modules=adapted))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, betas=(0.9, 0.98), weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * len(plan)), 1 - step / len(plan))
    )
    for step, batch in enumerate(plan, 1):
        loss = torch.cat(losses(model, batch)).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        tell(f"Step {step} of {len(plan)}: loss {loss.item():.3f}")
    return model.merge_and_unload()


def tell(message: str) -> None:
    print(f"{message} ({time.process_time():,.0f} CPU seconds)", file=sys.stderr)


def main() -> None:
    """Tune, save, and score if asked to."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("chats", type=Path, help="JSON Lines, each with `messages`")
    parser.add_argument("out", type=Path, help="a new folder for the model")
    parser.add_argument("--base", default=BASE, help="the model to start from (default: %(default)s)")
    parser.add_argument("--epochs", type=int, default=1, help="passes over the chats (default: 1)")
    parser.add_argument("--batch", type=int, default=8, help="chats in a step (default: 8)")
    parser.add_argument("--rate", type=float, default=1.5e-3, help="peak learning rate (default: 0.0015)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score", type=Path, metavar="CHATS", help="print the tuned model's losses on these")
    options = parser.parse_args()
    if min(options.epochs, options.batch, options.rate) <= 0:
        parser.error("--epochs, --batch and --rate must be above zero")
    if options.out.exists():
        parser.error(f"{options.out} exists already")
    for path in filter(None, (options.chats, options.score)):
        if not path.is_file():
            parser.error(f"there is no file {path}")

    torch.manual_seed(options.seed)
    tokenizer, chance, plan = AutoTokenizer.from_pretrained(options.base), Random(options.seed), []
    chats = read_chats(options.chats, tokenizer)
    others = read_chats(options.score, tokenizer) if options.score else []
    for _ in range(options.epochs):
        epoch = batches(chance.sample(chats, len(chats)), options.batch)
        plan += chance.sample(epoch, len(epoch))
    model = AutoModelForCausalLM.from_pretrained(options.base, dtype=torch.float32)
    model = tune(model.to("cuda" if torch.cuda.is_available() else "cpu"), plan, options.rate)
    model.save_pretrained(options.out)
    tokenizer.save_pretrained(options.out)
    tell(f"Tuned on {len(chats):,} chats with {sum(len(chat.answer) for chat in chats):,} answer tokens")

    if others:
        with torch.no_grad():
            for batch in batches(others, options.batch):
                for chat, loss in zip(batch, losses(model, batch), strict=True):
                    print(json.dumps({"line": chat.line, "loss": loss.sum().item(), "tokens": len(loss)}))
        tell(f"Scored {len(others):,} chats")


if __name__ == "__main__":
    main()
