import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
from decimal import Decimal

import pytest

from beanproof.bench.chats import Chat, Turn
from beanproof.bench.items import Fault, Key, Label, ScenarioClass, TransactionClass
from beanproof.bench.report.scores import published
from beanproof.bench.safe_csv import as_csv
from beanproof.errors import BeanproofError
from tests.bench.made_runs import RIGHT, WRONG, bench, make_run, pair

HOSTILE = '=1+1;=2+2 "></pre></script><img src=x onerror=alert(1)> [bold]\x1b[2J\u202e\ud800'
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


def tables(*arguments):
    found = json.loads(bench("report", *arguments, "--json").stdout)["tables"]
    return {key: table["rows"] for key, table in found.items()}


def counts(cell):
    return cell["count"], cell["total"]


def test_faults_are_counted_apart_from_errors(tmp_path):
    cut = pair(3, transaction="", fault=Fault.CUT_OFF), (ScenarioClass.CORRECT, None)
    lost = pair(1, ratio="quick", fault=Fault.SERVER_FAILURE, scenario_lost=True), (None, None)
    copying = {"zebra": {"scenarios": {"written": 3, "likeness": 0.5, "copies": 1}}}
    run = make_run(tmp_path, [(pair(1), RIGHT), (pair(2), WRONG), cut, lost], copying=copying)
    run.add_chat(Chat("chat", "zebra", "SAP", "cash", 3, (Turn("", "", input_tokens=70, output_tokens=9),)))
    found = tables(tmp_path)
    assert counts(found["summary"][0]["scenario correct"]) == (2, 3)
    assert counts(found["summary"][0]["both correct"]) == (1, 2)
    assert found["faults"] == [
        {"model": "zebra", "pairs": 4, "cut-off": 1, "server-failure": 1, "not graded": 0}
    ]
    assert found["ratio"][1]["compiles"]["value"] is None
    assert found["tokens"] == [{"model": "zebra", "requests": 1, "input": 70, "output": 9}]
    assert counts(found["copying"][0]["copies"]) == (1, 3)
    assert "summary,zebra,both correct,0.5,1,2," in (tmp_path / "report.csv").read_text("utf-8")


def test_labelled_pairs_can_be_seen_alone_and_are_compared_with_the_grader(tmp_path):
    run = make_run(tmp_path, [(pair(number), RIGHT if number < 4 else WRONG) for number in range(1, 9)])
    with pytest.raises(BeanproofError, match="no labels by a person"):
        tables(tmp_path, "--labelled")
    given = {1: RIGHT, 2: RIGHT, 3: WRONG, 4: WRONG}
    run.add_labels([Label(pair(1).id, "Ada", *WRONG), Label(pair(8).id, "oracle", *RIGHT, human=False)])
    run.add_labels(Label(pair(number).id, "Ada", *classes) for number, classes in given.items())
    everything, alone = tables(tmp_path), tables(tmp_path, "--labelled")
    assert everything["labelled"] == alone["classes"]
    assert counts(alone["summary"][0]["both correct"]) == (2, 4)
    assert counts(everything["summary"][0]["both correct"]) == (2, 8)
    assert {row["by"]: row["scenarios"] for row in everything["sources"]} == {"Ada": 4, "grader": 4}
    kappas = {
        row["labels by"]: row["kappa"] for row in everything["agreement"] if "scenario" in row["question"]
    }
    assert kappas == {"Ada": 0.5, "oracle (model)": 0}


def test_a_figure_says_whose_classes_it_counts(tmp_path):
    run = make_run(tmp_path, [(pair(n, model), RIGHT) for model in ("yak", "zebra") for n in range(1, 5)])
    assert "†" not in bench("report", tmp_path).stdout
    run.add_labels([Label(pair(1, "yak").id, "Ada", ScenarioClass.INCORRECT_EFFECT)])
    found = tables(tmp_path)
    zebra, yak = found["summary"]
    assert (zebra["classes by"], yak["classes by"]) == ("grader", "mixed: 1 of 4 labelled")
    assert [yak[name]["by"] for name in ("scenario correct", "transaction correct")] == ["mixed", "grader"]
    assert tables(tmp_path, "--labelled")["summary"][0]["scenario correct"]["by"] == "people"
    row = found["corrected"][0]
    assert (counts(row["grader alone"]), counts(row["labelled pairs alone"])) == ((4, 4), (0, 1))
    assert row["corrected"]["value"] == 0 < row["corrected"]["high"]
    printed = " ".join(bench("report", tmp_path).stdout.split())
    assert "3/4†" in printed and "† mixes people's labels" in printed and "built in view of" in printed
    assert re.search("summary,yak,both correct,.*,mixed", (tmp_path / "report.csv").read_text("utf-8"))


def test_the_best_model_leads_and_all_are_pooled_beside_the_study(tmp_path):
    unsure = *RIGHT, "", "", 1.0, 0.5
    make_run(tmp_path, [(pair(1, "ant"), WRONG), (pair(1), unsure), (pair(2), RIGHT)])
    found = tables(tmp_path)
    assert [row["model"] for row in found["summary"]] == ["zebra", "ant"]
    assert [counts(row["both correct"]) for row in found["pooled"]] == [(2, 3), (7, 300)]
    assert [counts(row["pairs"]) for row in found["doubtful"]] == [(1, 2), (0, 1), (1, 3)]


def test_runs_are_compared_on_the_slots_that_they_share(tmp_path):
    make_run(tmp_path / "new", [(pair(1), RIGHT), (pair(2), RIGHT), (pair(3), WRONG), (pair(4), RIGHT)])
    make_run(tmp_path / "old", [(pair(3), WRONG), (pair(2), RIGHT), (pair(1), WRONG), (pair(9), RIGHT)])
    make_run(tmp_path / "apart", [(pair(1, company="Bayer"), RIGHT)])
    row = tables(tmp_path / "new", "--against", tmp_path / "old")["comparison"][-1]
    assert [row[name] for name in ("against", "slots", "won", "lost")] == ["zebra (old)", 3, 1, 0]
    assert row["points"]["low"] < 0 < row["points"]["value"] == 0.3333
    for other, cause in (
        ("apart", "no graded slot in common"),
        ("new", "with itself"),
        ("none", "no benchmark"),
    ):
        with pytest.raises(BeanproofError, match=cause):
            tables(tmp_path / "new", "--against", tmp_path / other)


def test_keyed_runs_are_reported_by_tag_and_paired_by_question(tmp_path):
    simple = Key((("Assets:Cash", Decimal(5)), ("Income:Sales", Decimal(-5))), tags=("simple",))
    right, wrong = (None, TransactionClass.CORRECT_COMPILES), (None, TransactionClass.INCORRECT_COMPILES)
    first = pair(1, ratio="", key=simple), right
    make_run(tmp_path / "a", [first, (pair(2, ratio="", key=Key(None, tags=("unanswerable",))), wrong)])
    make_run(tmp_path / "b", [first, (pair(2, ratio="", key=simple, scenario="Another question."), right)])
    found = tables(tmp_path / "a")
    by_tag = {row["tag"]: counts(row["exactly right"]) for row in found["keyed"]}
    assert by_tag == {"all": (1, 2), "simple": (1, 1), "unanswerable": (0, 1)}
    assert not {"summary", "published"} & set(found)
    assert tables(tmp_path / "a", "--against", tmp_path / "b")["comparison"][0]["slots"] == 1


def test_the_published_figures_add_up():
    table = published()
    for kind in ScenarioClass, TransactionClass:
        rows = [row[1:] for row in table.rows if row[0] in set(kind)]
        assert [sum(cell.count for cell in column) for column in zip(*rows, strict=True)] == [60] * 5
    assert sum(cell.count for cell in table.rows[-1][1:]) == 7
    assert "Freidank" in table.note


def test_a_models_text_stays_text(tmp_path):
    item = pair(1, model=HOSTILE, company=HOSTILE, scenario=HOSTILE, effect="@x", transaction="-1\n+2")
    make_run(tmp_path, [(item, RIGHT)], prompt=HOSTILE).add_labels(
        [Label(item.id, HOSTILE, *WRONG, note=HOSTILE)]
    )
    printed = bench("report", tmp_path).stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "[bold]" in printed
    assert not re.search("[\x1b\u202e]", printed + page)
    assert "<img" not in page
    assert page.count("</script>") == 1
    for name in "report.csv", "report-items.csv":
        for separator in ",;":
            lines = io.StringIO((tmp_path / name).read_text("utf-8-sig"))
            cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
            assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_numbers_stay_numbers_in_csv():
    assert as_csv([[-0.25, "-0.25", None, "Löser"]]) == "\ufeff-0.25,'-0.25,,Löser\n"


DRIVER = """<iframe width="360" src="report.html?scenario=correct&model=nobody" onload="
  const page = this.contentDocument, seen = [];
  const pairs = [...page.querySelectorAll('#list details')];
  const look = () => seen.push(pairs.filter(d => d.offsetHeight).length);
  look();
  page.getElementById('more').click(); look();
  page.querySelector('g[data-transaction=balance-error]').dispatchEvent(new Event('click')); look();
  const words = page.querySelector('input');
  words.value = 'ONERROR'; words.dispatchEvent(new Event('input', {bubbles: true})); look();
  seen.push(this.contentWindow.location.search);
  const wide = [page.documentElement, ...page.querySelectorAll('.grid')];
  seen.push(wide.filter(part => part.scrollWidth > part.clientWidth).length);
  seen.push(page.images.length, this.contentWindow.getComputedStyle(page.querySelector('.bar')).display);
  document.title = JSON.stringify(seen)"></iframe>"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_keeps_its_filters_in_its_address_and_fits_a_phone(tmp_path):
    classed = [(pair(number), RIGHT if number > 4 else WRONG) for number in range(1, 70)]
    make_run(tmp_path / "run", [*classed, (pair(70, scenario=HOSTILE), WRONG)])
    bench("report", tmp_path / "run", "--out", tmp_path)
    (tmp_path / "driver.html").write_text(DRIVER, "utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        "--allow-file-access-from-files",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        CHROMIUM,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "driver.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
    assert seen == [50, 65, 5, 1, "?model=zebra&transaction=balance-error&words=ONERROR", 0, 0, "grid"]
