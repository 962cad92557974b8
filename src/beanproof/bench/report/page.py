"""The report as one HTML page that needs no network, and may use none."""

import base64
import hashlib
import json
from collections.abc import Iterator
from importlib.resources import files

from beanproof.bench.items import ScenarioClass, TransactionClass
from beanproof.bench.report.charts import class_chart, interval_chart
from beanproof.bench.report.contents import Report
from beanproof.bench.report.markup import Markup, tag
from beanproof.bench.report.pairs import pairs_section
from beanproof.bench.report.statistics import Share
from beanproof.bench.report.table import Cell, Table, spell

_FOLDED = {"labelled", "published", "ratio", "company"}


def page(report: Report) -> str:
    """Return the whole page."""
    style, script = ((files(__package__) / name).read_text("utf-8") for name in ("page.css", "page.js"))
    # A second line of defence behind escaping: only these two texts may run, and nothing may load.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"beanproof benchmark: {report.scope}"),
        tag("style", Markup(style)),
    ]
    header = tag(
        "header",
        tag("h1", "Can the model keep books?"),
        tag(
            "p",
            f"beanproof benchmark: {report.scope}. ",
            report.authority,
            " ",
            tag("a", "Go to the pairs", href="#pairs"),
        ),
    )
    main = tag("main", header, _sections(report), _settings(report), pairs_section(report.entrants))
    return "<!doctype html>\n" + tag(
        "html", tag("head", head), tag("body", main, tag("script", Markup(script))), lang="en"
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _sections(report: Report) -> Iterator[Markup]:
    published = next((table for table in report.tables if table.key == "published"), None)
    for table in report.tables:
        if table.key == "classes":
            charts = (class_chart(kind, table, published) for kind in (ScenarioClass, TransactionClass))
            notes = ["Click a bar to see its pairs.", published.note if published else ""]
            yield tag(
                "section",
                tag("h2", "Where it goes wrong"),
                tag("div", charts, class_="charts"),
                tag("p", " ".join(filter(None, notes)), class_="note"),
            )
        body = [_grid(table), tag("p", table.note, class_="note") if table.note else ""]
        if table.key in _FOLDED:
            yield tag("details", tag("summary", table.title), body, id=table.key, class_="fold")
        else:
            yield tag("section", tag("h2", table.title), body, id=table.key)


def _grid(table: Table) -> Markup:
    head = (
        tag("th", name, scope="col", class_="name" if place < table.names else None)
        for place, name in enumerate(table.columns)
    )
    rows = (
        tag(
            "tr",
            (tag("th", str(name), scope="row", class_="name") for name in row[: table.names]),
            (_cell(cell, table.tally) for cell in row[table.names :]),
        )
        for row in table.rows
    )
    return tag("div", tag("table", tag("thead", tag("tr", head)), tag("tbody", rows)), class_="grid")


def _cell(cell: Cell, tally: bool) -> Markup:
    figure, small_print = spell(cell)
    chart = interval_chart(cell) if isinstance(cell, Share) and not tally else ""
    nil = cell == 0 or (tally and isinstance(cell, Share) and not cell.count)
    return tag(
        "td", figure, small_print and tag("small", " ", small_print), chart, class_="nil" if nil else None
    )


def _settings(report: Report) -> Iterator[Markup]:
    for run in report.runs:
        text = json.dumps(run.settings, indent=2, ensure_ascii=False)
        yield tag("details", tag("summary", f"Settings of {run.name}"), tag("pre", text), class_="fold")
