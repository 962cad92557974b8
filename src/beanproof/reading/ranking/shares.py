"""A fixed share that the books take out of such an amount as a rule: VAT, or a flatmate's half."""

from collections import Counter
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

import numpy as np

from beanproof.history.recent import Dealing, Share, name_of
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT
from beanproof.reading.tagging.features import MENTIONED, lead_in
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.tagging.senses import LISTS
from beanproof.records import Root

_LATEST = 6
_PARTLY = 0.2
"""So much of Assets:VAT:Input is "VAT"."""
_SIDES = {Root.EXPENSES: DEBIT, Root.INCOME: CREDIT}


class Sharing(NamedTuple):
    """A share that may apply to a note, and the evidence for it."""

    account: int
    rate: Decimal
    agreeing: tuple[Dealing, ...]
    """The entries that had it, in the narrowest circle that has any, newest first."""
    kept: tuple[float, ...]
    """Among the latest entries of the payee, the account and the root: from -1 (none had it) to 1 (all)."""
    is_named: bool
    is_denied: bool
    """As in "no VAT", or where another account of its kind is named."""
    is_added: bool
    """As in "plus VAT"."""

    def amounts(self, value: Decimal, places: int) -> Iterator[tuple[Decimal, Decimal]]:
        """Yield the main part and the share of a total; then, if the share is named, of a net amount."""
        unit = Decimal(1).scaleb(-places)
        share = (value * self.rate / (1 + self.rate)).quantize(unit, ROUND_HALF_UP)
        yield value - share, share
        if self.is_named:
            yield value, (value * self.rate).quantize(unit, ROUND_HALF_UP)


def sharing_for(predictions: Predictions, subject: int) -> Sharing | None:
    """Return the share that entries on an income or expense account have lately had."""
    chart, history, mentions = predictions.chart, predictions.history, predictions.mentions
    if (side := _SIDES.get(root := chart.accounts[subject].root)) is None:
        return None
    own = history.background.dealings[subject][side]
    payee = name_of(history.payee) if history.payee else None
    circles = (
        [each for each in own if name_of(each.entry) == payee][:_LATEST],
        own[:_LATEST],
        history.background.under(root, side),
    )
    counts = Counter(each.share for each in (*own[_LATEST:], *circles[2]) if each.share)
    counts |= Counter(each.share for each in own if each.share)
    for circle in circles:
        shares = (each.share for each in circle if each.share and counts[each.share] > 1)
        share: Share | None = max(shares, key=counts.__getitem__, default=None)
        if share and (at := chart.index.get(share.account)) is not None:
            break
    else:
        return None
    is_named = bool(mentions.strength[at] >= MENTIONED or mentions.path_cover[at] >= _PARTLY)
    before = set(lead_in(predictions.passage, mentions, at)[:2] if is_named else ())
    kin = (chart.kind == chart.kind[at]) | (chart.families == chart.families[at]) & (chart.pays < 0.5)
    rival = np.where(kin, mentions.leaf_cover + mentions.path_cover, 0).max()
    return Sharing(
        at,
        share.rate,
        tuple(each for each in circle if each.share == share),
        tuple(sum(1 if e.share == share else -1 for e in each) / (len(each) + 0.5) for each in circles),
        is_named,
        bool(before & LISTS["without"] or rival > mentions.leaf_cover[at] + mentions.path_cover[at] + 0.4),
        bool(before & LISTS["added"]),
    )
