import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.bench.chats import Chat, Turn
from beanproof.bench.copying import copying
from beanproof.bench.extraction import extract, scenarios_in, split_effect, transactions_in
from beanproof.bench.items import Fault
from beanproof.bench.prompts import load_prompts

LOAN = '2024-04-02 * "Loan"\n  Assets:Cash 90 EUR\n  Liabilities:Loan -90 EUR'
VAN = '2024-04-03 * "Van"\n  Assets:Van 40 EUR\n  Assets:Cash -40 EUR'
SCENARIOS = (
    "SCENARIO 1\nDescription: Borrows 90.\nEffect: Positive\n\n"
    "SCENARIO 2\nDescription: Buys a van.\nEffect: Negative"
)
TRANSACTIONS = f"TRANSACTION 1\n{LOAN}\n\nTRANSACTION 2\n{VAN}"


def items(*turns, pairs=2):
    return extract(Chat("c", "m", "SAP", "cash", pairs, turns, one_turn=len(turns) == 1))


def indented(text):
    return "   " + text.replace("\n", "\n   ")


@pytest.mark.parametrize(
    "reply",
    [
        SCENARIOS,
        SCENARIOS.replace("\n", "\r\n"),
        f"<think>SCENARIO 1\nA draft</think>Sure!\n\n{SCENARIOS}\n\nAnything else?",
        "### Scenario 1\n- **Description:** Borrows 90.\n- **Effect:** Positive\n---\n"
        "**Scenario 2: A van**\n\n**Description**: Buys a van.\n\n**Effect**: the cash ratio falls.",
        "1. Borrows 90. (Positive)\n2) Buys a van. Effect on the cash ratio: Decrease",
        "| # | What | Effect |\n|--|--|--|\n| 1 | Borrows 90. | Positive |\n| 2 | Buys a van. | Negative |",
        "Description: Borrows 90.\nEffect: Positive\nDescription: Buys a van.\nEffect: Negative",
        f"{SCENARIOS}\n\nSCENARIO 1\nDescription: Round again.\nEffect: Negative",
    ],
)
def test_scenarios_in_any_layout(reply):
    assert scenarios_in(reply) == {1: ("Borrows 90.", "positive"), 2: ("Buys a van.", "negative")}


@pytest.mark.parametrize(
    "claim", ["Positive or negative", "not positive", "Increases liabilities", "Neutral"]
)
def test_an_unclear_effect_keeps_its_words(claim):
    assert split_effect(f"Borrows 90.\nEffect: {claim}") == ("Borrows 90.", claim)


@pytest.mark.parametrize(
    "reply",
    [
        TRANSACTIONS,
        f"Here:\n```beancount\n{LOAN}\n\n{VAN}\n```\nNote: both balance.",
        f"**Transaction 1**\n```\n{LOAN}\n```\nIt raises cash.\n\n**Transaction 2**\n```\n{VAN}```",
        f"; Scenario 2\n{VAN}\n\n; Scenario 1\n{LOAN}\n\n  Anything else?",
        f"1. A loan\n{indented(LOAN)}\n2. A van\n{indented(VAN)}",
        f"Transactions 1 and 2\n{LOAN}\n{VAN}",
    ],
)
def test_transactions_in_any_layout(reply):
    assert transactions_in(reply) == {1: LOAN, 2: VAN}


@pytest.mark.parametrize(
    "entry",
    [
        LOAN.replace("\n  ", "\n"),
        LOAN.replace("\n  L", "\n\n  L"),
        LOAN.replace("2024-04-02", "02.04.2024"),
        LOAN.replace("90 EUR", "1/0 EUR"),
        LOAN.replace("  Liabilities:Loan", "  Bank loan"),
        "Assets:Cash 90 EUR\nLiabilities:Loan -90 EUR",
    ],
)
def test_a_mistake_is_not_repaired(entry):
    assert transactions_in(f"TRANSACTION 1\n{entry}") == {1: entry}


def test_a_skipped_number_shifts_no_pair():
    found = items(Turn("", SCENARIOS), Turn("", f"TRANSACTION 2\n{VAN}"))
    assert [(item.transaction, item.fault) for item in found] == [("", None), (VAN, None)]


@pytest.mark.parametrize(
    "reply",
    [
        f"{SCENARIOS}\n\n{TRANSACTIONS}",
        f"{SCENARIOS}\n\nTask 2:\n{LOAN}\n\n{VAN}",
        SCENARIOS.replace("Positive", f"Positive\n{LOAN}") + f"\n{VAN}",
    ],
)
def test_one_reply_holds_both_tasks(reply):
    assert [(item.scenario, item.transaction) for item in items(Turn("", reply))] == [
        ("Borrows 90.", LOAN),
        ("Buys a van.", VAN),
    ]


@pytest.mark.parametrize("layout", [TRANSACTIONS, f"{LOAN}\n\n{VAN}", f"```\n{LOAN}\n{VAN}"])
def test_wherever_a_reply_is_cut_no_fragment_is_graded(layout):
    for end in range(len(layout) + 1):
        found = items(Turn("", SCENARIOS), Turn("", layout[:end], Fault.CUT_OFF))
        for item, whole in zip(found, (LOAN, VAN), strict=True):
            assert (item.transaction, item.fault) in {(whole, None), ("", Fault.CUT_OFF)}, layout[:end]
    assert found[0].transaction == LOAN


def test_wherever_scenarios_are_cut_no_fragment_is_graded():
    for end in range(len(SCENARIOS)):
        _, last = items(Turn("", SCENARIOS[:end], Fault.CUT_OFF), Turn("", TRANSACTIONS))
        assert (last.scenario_lost, last.fault) == (True, Fault.CUT_OFF)


def test_a_cut_after_the_last_pair_costs_nothing():
    found = items(Turn("", SCENARIOS), Turn("", f"{TRANSACTIONS}\n\nTRANSACTION 3\n2024-04", Fault.CUT_OFF))
    assert [item.fault for item in found] == [None, None]


@settings(deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([*f"{SCENARIOS}\n{TRANSACTIONS}\n```\n\n ".split("\n")]) | st.text()))
def test_any_reply_gives_every_pair(lines):
    assert len(items(Turn("", "\n".join(lines), Fault.CUT_OFF))) == 2


def test_a_copy_with_new_figures_is_a_copy():
    example = load_prompts()["example"]
    reply = example.replace("800", "75").replace("buys inventories for 350 EUR from a supplier", "rents vans")
    chat = Chat("c", "m", "SAP", "cash", 2, (Turn(example, reply),), one_turn=True)
    measured = copying([chat], extract(chat))["m"]
    assert (measured["scenarios"]["copies"], measured["transactions"]["copies"]) == (1, 2)
