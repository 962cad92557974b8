"""Ask a model about each pair, in a chat of its own."""

import asyncio
from collections.abc import Callable, Sequence

from inspect_ai.model import ChatMessageUser, GenerateConfig, Model

from beanproof.bench.calls import Calls, ask
from beanproof.bench.chats import Turn
from beanproof.bench.judge.pairs import KnownPair
from beanproof.bench.provider import limited

_REPLY_TOKENS = 256


async def ask_judge(
    client: Model, pairs: Sequence[KnownPair], max_tokens: int | None, progress: Callable[[int, int], None]
) -> list[Turn]:
    """Return the replies in the pairs' order. A failure is a turn with a fault."""
    limit = limited(client, max_tokens or _REPLY_TOKENS, room_to_think=not max_tokens)
    config, calls, turns = limit.merge(GenerateConfig(temperature=0, seed=0)), Calls(), {}
    # Neighbours about one company let a server reuse the balance sheet.
    waiting = iter(sorted(pairs, key=lambda pair: pair.item.company))

    async def work() -> None:
        for pair in waiting:
            turns[pair] = await ask(client, [ChatMessageUser(content=pair.prompt)], config, calls)
            calls.remember(pair.item.id, (), turns[pair])
            progress(len(turns), len(pairs))

    await asyncio.gather(
        *(work() for _ in range(client.config.max_connections or client.api.max_connections()))
    )
    return [turns[pair] for pair in pairs]
