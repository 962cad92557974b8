import json

import pytest

from beanproof.bench.importing import import_run
from beanproof.bench.runs import Run
from beanproof.bench.study_files import table_items
from beanproof.errors import BeanproofError

ENTRY = '2024-04-02 * "Café"\n  Assets:NonCurrent:Goodwill 70 EUR\n  Assets:Current:TaxAssets -70 EUR'
CELL = ENTRY.replace('"', '""')
TABLE = f"""ID,Scenario,Transaction
Qwen-CaR-SAP01,"Buys a café for 70 EUR in cash.\nEffect: Negative","{CELL}"
Qwen-CaR-SAP02,,"{CELL.replace("-70", "70")}"
Qwen-CaR-SAP03,,"{CELL.replace("Goodwill", "Cafe")}"
Qwen-QR-Deutsche_Telekom04,Something happens.,
"""


def saved(folder, text, name="outputs.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE.replace("\n", "\r\n"), "utf-8-sig"),
        (TABLE.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + TABLE.replace(",", ";"), "cp1252"),
        ("Outputs,,\n\n" + TABLE.replace("ID,Scenario", '" id ",SCENARIO') + ",,\n", "utf-8"),
        (TABLE + TABLE, "utf-8"),
        (TABLE.replace(" ", "\xa0"), "utf-8"),
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, text, encoding):
    items = table_items(saved(tmp_path, text, encoding=encoding))
    assert [(item.model, item.slot[:3]) for item in items[2:]] == [
        ("Qwen2", ("SAP", "cash", 3)),
        ("Qwen2", ("Deutsche Telekom", "quick", 4)),
    ]
    assert (items[0].scenario, items[0].effect) == ("Buys a café for 70 EUR in cash.", "negative")
    assert items[0].transaction == ENTRY


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("PK\x03\x04", "Save it as CSV"),
        (TABLE + "Qwen-QR-Acme01,,\n", "line 13: 'Acme' is none of the companies"),
        (TABLE + "Total,4,3\n", "no id of the form"),
        (TABLE + 'Qwen-QR-SAP09,"Never closed,\n', "quotes"),
        (TABLE + "Qwen-QR-SAP09,Pays 1,000 EUR,x\n", "more cells"),
        (TABLE + "Qwen-CaR-SAP02,,\n", "an earlier row"),
    ],
)
def test_a_bad_table_names_its_fault_and_makes_no_run(tmp_path, text, cause):
    with pytest.raises(BeanproofError, match=cause):
        import_run(saved(tmp_path, text), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_labels_override_the_grader_and_say_who_gave_them(tmp_path):
    labels = """ID,Transaction_Error,Scenario_Class,Transaction_Class,Scenario_Error
Qwen-CaR-SAP01,,incorrect,incorrect,incorrect effect
Qwen-CaR-SAP02,Transaction does not balance: (140 EUR),missing,incorrect,missing scenario
Llama-CaR-SAP01,,correct,correct,correct
"""
    _, strangers = import_run(saved(tmp_path, TABLE), tmp_path / "run", saved(tmp_path, labels, "mine.csv"))
    results = Run.open(tmp_path / "run").results()
    assert [
        (result.scenario_class, result.transaction_class, result.transaction_by) for result in results
    ] == [
        ("incorrect-effect", "incorrect-compiles", "mine.csv"),
        ("missing-scenario", "balance-error", "mine.csv"),
        ("missing-scenario", "unknown-account", "grader"),
        ("missing-effect", "missing-transaction", "grader"),
    ]
    assert strangers == ["Llama-CaR-SAP01"]
    with pytest.raises(BeanproofError, match="already exists"):
        import_run(tmp_path / "outputs.csv", tmp_path / "run")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ID,Transaction_Class\n", "no rows"),
        ("ID,Verdict\nQwen-CaR-SAP01,good\n", "no column"),
        ("ID,Transaction_Class\nQwen-CaR-SAP01,incorrect\n", "Transaction_Error"),
        (
            "ID,Transaction_Class,Transaction_Error\nQwen-CaR-SAP01,incorrect,odd\n",
            "'odd' is no Transaction_Class",
        ),
    ],
)
def test_an_unclear_label_is_not_guessed(tmp_path, text, cause):
    with pytest.raises(BeanproofError, match=cause):
        import_run(saved(tmp_path, TABLE), tmp_path / "run", saved(tmp_path, text, "labels.csv"))


def test_a_folder_of_transcripts(tmp_path):
    facts = {"model_name": "Qwen2-7B-Instruct", "ratio": "cash_ratio", "company": "SAP"}
    said = "Task 1", "Understood.", "Task 2", f"TRANSACTION 2\n{ENTRY}"
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    (tmp_path / "chats" / "qwen").mkdir(parents=True)
    saved(tmp_path / "chats" / "qwen", json.dumps([{"metadata": facts}, *messages]), "one.json")
    run, _ = import_run(tmp_path / "chats", tmp_path / "run")
    assert len(run.items()) == 20
    assert {item.id: item.transaction for item in run.items() if item.transaction} == {
        "Qwen-CaR-SAP02": ENTRY
    }
    saved(tmp_path / "chats", "[{}]", "two.json")
    with pytest.raises(BeanproofError, match=r"two\.json is no transcript"):
        import_run(tmp_path / "chats", tmp_path / "other")


def test_a_run_of_another_format_is_refused(tmp_path):
    saved(tmp_path, '{"format": 2, "settings": {}}', "run.json")
    with pytest.raises(BeanproofError, match="format 2"):
        Run.open(tmp_path)


@pytest.mark.parametrize("line", ['plugin "os"', 'include "other.beancount"'])
def test_a_run_from_someone_else_loads_no_plugin_or_file(tmp_path, line):
    run = Run.create(tmp_path, {"ledgers": {"shop": f"{line}\n"}})
    with pytest.raises(BeanproofError, match="plugin or an include"):
        run.company("shop")
