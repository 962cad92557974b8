"""The part of the page where each item can be found and opened."""

from collections.abc import Iterator, Sequence

from beanproof.bench.items import Item, Label, Result, ScenarioClass, TransactionClass
from beanproof.bench.report.entrants import Entrant
from beanproof.bench.report.markup import Markup, tag
from beanproof.bench.report.provenance import labeller, labels_of

_RANKS = {
    name: rank for kind in (ScenarioClass, TransactionClass) for rank, name in enumerate(reversed(kind))
}


def pairs_section(entrants: Sequence[Entrant]) -> Markup:
    """Return every item, folded, under the controls that filter them."""
    choices: dict[str, dict[str, None]] = {}
    folds = []
    for entrant in entrants:
        labels = labels_of(entrant)
        for result in entrant.results:
            facets = _facets(entrant, result, labels[result.item.id])
            for facet, values in facets.items():
                choices.setdefault(facet, {}).update(dict.fromkeys(filter(None, values)))
            data = {f"data_{facet}": "\n".join(values) for facet, values in facets.items()}
            body = tag(
                "div", _written(result.item), _classed(result, labels[result.item.id]), class_="opened"
            )
            folds.append(tag("details", _heading(result), body, **data))
    menus = [
        tag(
            "label",
            facet,
            tag("select", tag("option", "any", value=""), map(_option, sorted(values)), name=facet),
        )
        for facet, values in choices.items()
        if values
    ]
    search = tag("label", "words", tag("input", type="search", name="words"))
    controls = tag("form", menus, search, tag("button", "Clear", type="reset"), id="filters", hidden="")
    more = tag("button", "Show more", id="more", hidden="")
    found = tag("p", id="found", class_="note", role="status")
    return tag("section", tag("h2", "Pairs"), controls, found, tag("div", folds, id="list"), more, id="pairs")


def _option(value: str) -> Markup:
    return tag("option", value, value=value)


def _facets(entrant: Entrant, result: Result, labels: Sequence[Label]) -> dict[str, Sequence[str]]:
    item, grade = result.item, result.grade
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
        "fault": [item.fault or ""],
        "label": ["labelled", "differs from the grader" if disputed else ""] if labels else [],
    }


def _heading(result: Result) -> Markup:
    classes = filter(None, [result.scenario_class, result.transaction_class])
    chips = [tag("span", tag("i", class_=f"c{_RANKS[name]}"), name, class_="chip") for name in classes]
    if result.item.fault:
        chips.append(tag("span", f"fault: {result.item.fault}", class_="chip"))
    gist = tag("span", result.item.scenario[:160], class_="gist")
    return tag("summary", tag("code", result.item.id), gist, chips)


def _written(item: Item) -> Markup:
    parts = [tag("h4", "Scenario"), tag("p", item.scenario or "None was written.", class_="words")]
    if item.ratio:
        parts.append(
            tag("p", f"Claimed effect on the {item.ratio} ratio: {item.effect or 'none'}", class_="note")
        )
    parts += [tag("h4", "Transaction"), tag("pre", item.transaction or "None was written.")]
    if key := item.key:
        postings = [f"{account}  {amount} {key.currency}" for account, amount in key.postings or ()]
        parts += [tag("h4", "Known answer"), tag("pre", "\n".join(postings) or "No entry.")]
    return tag("div", parts)


def _classed(result: Result, labels: Sequence[Label]) -> Markup:
    parts = [tag("h4", "Grader"), *_reasons(result)]
    for label in labels:
        given = ", ".join(filter(None, [label.scenario_class, label.transaction_class]))
        parts += [tag("h4", f"Label by {labeller(label)}"), tag("p", tag("b", given), " ", label.note)]
    return tag("div", parts)


def _reasons(result: Result) -> Iterator[Markup]:
    if (grade := result.grade) is None:
        yield tag("p", "Not graded yet.")
        return
    for name, reason, confidence in [
        (grade.scenario_class, grade.scenario_reason, grade.scenario_confidence),
        (grade.transaction_class, grade.transaction_reason, grade.transaction_confidence),
    ]:
        if name:
            yield tag(
                "p", tag("b", name), tag("small", f" confidence {confidence:.2f} "), reason, class_="words"
            )
        elif reason:
            yield tag("p", reason, class_="words")
    if grade.ratio_before is not None and grade.ratio_after is not None:
        yield tag(
            "p", f"The ratio goes from {grade.ratio_before:.6f} to {grade.ratio_after:.6f}.", class_="note"
        )
