"""Runs whose classes a test sets itself."""

from click.testing import CliRunner

from beanproof.bench.items import Grade, Item, ScenarioClass, TransactionClass
from beanproof.bench.runs import Run
from beanproof.cli import app

PURCHASE = """\
2024-04-02 * "Servers"
  Assets:NonCurrent:PropertyPlantAndEquipment  295 EUR
  Assets:Current:CashAndCashEquivalents  -295 EUR"""
RIGHT = ScenarioClass.CORRECT, TransactionClass.CORRECT_COMPILES
WRONG = ScenarioClass.INCORRECT_EFFECT, TransactionClass.BALANCE_ERROR


def pair(number, model="zebra", company="SAP", ratio="cash", **fields):
    chat = f"{model}-{company}-{ratio}"
    written = {"scenario": "It buys servers for 295 EUR.", "effect": "negative", "transaction": PURCHASE}
    return Item(f"{chat}{number:02}", model, company, ratio, number, chat, **written | fields)


def make_run(path, classed, **settings):
    """Store items, each with its two classes."""
    run = Run.create(path, settings)
    run.write_items(item for item, _ in classed)
    run.write_grades(Grade(item.id, *classes) for item, classes in classed)
    return run


def bench(*arguments, keys=""):
    return CliRunner().invoke(app, ["bench", *map(str, arguments)], input=keys, catch_exceptions=False)
