"""Charts as inline SVG. They are sized in percent, so that their text keeps its size on any screen."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from beanproof.bench.items import ScenarioClass, TransactionClass
from beanproof.bench.report.markup import Markup, tag
from beanproof.bench.report.statistics import Share
from beanproof.bench.report.table import Table, spell

BAR = 22
NARROWEST_LABELLED = 0.07


def class_chart(
    kind: type[ScenarioClass] | type[TransactionClass], ours: Table, published: Table | None
) -> Markup:
    """Return a stacked bar for each model, with the study's below."""
    aspect = "scenario" if kind is ScenarioClass else "transaction"
    # Success comes first, so that it is measured from a common edge.
    names = [str(name) for name in reversed(kind)]
    bars = list(_bars(names, ours, aspect))
    if not bars:
        return Markup()
    if published:
        bars += [tag("h4", "Published by the study"), *_bars(names, published, None)]
    legend = (tag("li", tag("i", class_=f"c{rank}"), name) for rank, name in enumerate(names))
    return tag("figure", tag("h3", f"{aspect.title()}s"), tag("ul", legend, class_="legend"), bars)


def interval_chart(share: Share) -> Markup:
    """Return a dot for a share on a scale from none to all, and a band for its interval."""
    if share.low is None or share.high is None:
        return Markup()
    marks = [
        tag("rect", y=4, width="100%", height=2, class_="scale"),
        tag(
            "rect",
            x=f"{share.low:.1%}",
            y=2,
            width=f"{share.high - share.low:.1%}",
            height=6,
            rx=3,
            class_="band",
        ),
        tag("circle", cx=f"{share.value:.1%}", cy=5, r=4),
    ]
    return tag("svg", marks, height=10, class_="interval", aria_hidden="true")


def _bars(names: Sequence[str], table: Table, aspect: str | None) -> Iterator[Markup]:
    for column, model in enumerate(table.columns[1:], 1):
        rows = {row[0]: row[column] for row in table.rows}
        shares = {name: cell for name in names if isinstance(cell := rows.get(name), Share) and cell.count}
        starts = accumulate((share.value for share in shares.values()), initial=0.0)
        marks, spoken = [], []
        for (name, share), start in zip(shares.items(), starts, strict=False):
            spoken.append(f"{name}: {' '.join(spell(share))}")
            box = tag("rect", x=f"{start:.2%}", width=f"{share.value:.2%}", height=BAR)
            count = str(share.count) if share.value >= NARROWEST_LABELLED else ""
            figure = tag("text", count, x=f"{start + share.value / 2:.2%}", y=BAR / 2)
            link = {"data_model": model, f"data_{aspect}": name} if aspect else {}
            marks.append(
                tag("g", tag("title", spoken[-1]), box, figure, class_=f"c{names.index(name)}", **link)
            )
        if marks:
            bar = tag("svg", marks, height=BAR, role="img", aria_label=f"{model}. {'; '.join(spoken)}")
            yield tag("div", tag("span", model), bar, class_="bar")
