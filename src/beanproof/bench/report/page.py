"""The report as one HTML page that needs no network, and may use none."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from beanproof.bench.items import MEANINGS, Label, Result, ScenarioClass, TransactionClass
from beanproof.bench.report.contents import Report
from beanproof.bench.report.entrants import Entrant
from beanproof.bench.report.provenance import labeller, labels_of
from beanproof.bench.report.statistics import Estimate, Share
from beanproof.bench.report.table import spell
from beanproof.display import visible

# Success comes first, so that a bar measures it from a common edge.
_CLASSES = {"scenario": list(reversed(ScenarioClass)), "transaction": list(reversed(TransactionClass))}


def page(report: Report) -> str:
    """Return the whole page. The template escapes every value."""
    html, style, script = (
        (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    jinja = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    jinja.tests["share"] = lambda cell: isinstance(cell, Share)
    jinja.tests["rate"] = lambda cell: isinstance(cell, Share | Estimate)
    jinja.globals["meanings"] = MEANINGS
    jinja.filters |= {"spell": spell, "labeller": labeller, "digest": _digest}
    pairs = [
        (result, labels[result.item.id], _facets(entrant, result, labels[result.item.id]))
        for entrant in report.entrants
        for labels in [labels_of(entrant)]
        for result in entrant.results
    ]
    menus = {
        name: sorted({value for *_, facets in pairs for value in facets[name]} - {""}) for name in pairs[0][2]
    }
    settings = [(run.name, json.dumps(run.settings, indent=2, ensure_ascii=False)) for run in report.runs]
    values = {"report": report, "classes": _CLASSES, "pairs": pairs, "menus": menus, "settings": settings}
    return visible(jinja.from_string(html).render(values, style=style, script=script))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _facets(entrant: Entrant, result: Result, labels: Sequence[Label]) -> dict[str, Sequence[str]]:
    """The values by which the page's menus filter a pair."""
    item, grade, repeated = result.item, result.grade, entrant.run.settings.get("repeats", 1) > 1
    disputed = grade and any(
        label.scenario_class not in {None, grade.scenario_class}
        or label.transaction_class not in {None, grade.transaction_class}
        for label in labels
    )
    return {
        "model": [entrant.name],
        "company": [item.company],
        "ratio": [item.ratio],
        "tag": item.key.tags if item.key else [],
        "scenario": [result.scenario_class or ""],
        "transaction": [result.transaction_class or ""],
        "repeat": [str(item.repeat)] if repeated else [],
        "grade": ["doubtful" if grade.is_doubtful else "firm"] if grade and not item.key else [],
        "fault": [item.fault or ""],
        "label": ["labelled", "differs from the grader" if disputed else ""] if labels else [],
    }
