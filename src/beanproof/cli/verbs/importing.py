"""`beanproof import`: book a bank's or a card's statement."""

import datetime
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import PATH, encoding_option, json_option, ledger_option, today_option
from beanproof.cli.terminal.questions import choose
from beanproof.cli.terminal.screen import Screen, print_json, with_progress
from beanproof.notes import BankRow
from beanproof.statements.asking import read_asking
from beanproof.statements.statement import Charges, DateOrder, DecimalMark, Form, Unit

if TYPE_CHECKING:
    from beanproof.agent.importing import Answer, Plan

_COLUMN = "COLUMN"


@click.command("import")
@click.argument("statement", type=PATH, help="A CSV file, a workbook, or OFX, CAMT, MT940 or QIF.")
@click.option(
    "--account", "-a", required=True, metavar="ACCOUNT", help="The ledger's account for the statement."
)
@ledger_option
@click.option("--yes", "-y", is_flag=True, help="Don't ask: write the sure rows, and queue the rest.")
@click.option("--dry-run", "-n", is_flag=True, help="Show the answers, and write nothing.")
@today_option
@click.option("--date-column", "date", default="", metavar=_COLUMN, help="The dates.")
@click.option("--amount-column", "amount", default="", metavar=_COLUMN, help="The amounts.")
@click.option("--debit-column", "debit", default="", metavar=_COLUMN, help="Money spent.")
@click.option("--credit-column", "credit", default="", metavar=_COLUMN, help="Money received.")
@click.option("--marker-column", "marker", default="", metavar=_COLUMN, help="Says debit or credit.")
@click.option(
    "--description-column",
    "descriptions",
    multiple=True,
    metavar=_COLUMN,
    help="The text; repeat it to join several.",
)
@click.option(
    "--date-order", type=click.Choice(DateOrder, case_sensitive=False), help="How to read 01/02/2026."
)
@click.option(
    "--decimal", type=click.Choice(DecimalMark, case_sensitive=False), help="The decimal mark, for 1.080."
)
@click.option("--charges", type=click.Choice(Charges, case_sensitive=False), help="The sign of money spent.")
@click.option("--spent-marker", default="", metavar="WORD", help="The marker column's word for money spent.")
@click.option("--unit", type=click.Choice(Unit, case_sensitive=False), help="What 4590 counts.")
@click.option(
    "--ignore-balances", is_flag=True, help="Go on where the rows don't add up to the bank's figures."
)
@click.option("--currency", default="", type=str.upper, metavar="CODE", help="The currency of every row.")
@encoding_option
@click.option("--sheet", default="", metavar="NAME", help="A workbook's sheet, or one of a file's accounts.")
@json_option
def import_statement(
    statement: Path,
    account: str,
    ledger: Path | None,
    yes: bool,
    dry_run: bool,
    today: datetime.date | None,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Book a statement's rows, less those that are booked already.

    \b
    beanproof import march.csv --account Liabilities:Card:Visa
    beanproof import march.xlsx --account Assets:Bank:Checking --dry-run --json

    The columns and the notation are found out; the flags override that. A COLUMN is a heading, or a number
    from 1. The books are then reconciled with the file's closing balance. `beanproof undo` takes a whole
    import back.

    Exit status: 0 once every row has its answer, 1 if a line that looks like a transaction was not read
    or the ledger refused a row, 2 wrong usage or a statement that can't be read.
    """
    if yes and dry_run:
        raise click.UsageError("--yes writes and --dry-run doesn't; give only one.")
    form = Form(**overrides)
    if form.amount and (form.debit or form.credit):
        raise click.UsageError("Give either --amount-column, or --debit-column and --credit-column.")
    from beanproof.agent.importing import Fate
    from beanproof.cli.terminal import balances

    keeper = open_keeper(ledger)
    screen = Screen.beside(as_json)
    read = partial(keeper.importer.read, statement.expanduser(), account)
    found, answered = read_asking(read, form, partial(choose, screen) if screen.can_ask and not yes else None)
    plan = keeper.importer.plan(
        found,
        today or datetime.date.today(),
        lambda work, notes: with_progress(work, notes, "Reading rows"),
    )
    asks = screen.can_ask and not yes and not dry_run
    sure, unsure, matched = len(plan.of(Fate.SURE)), len(plan.of(Fate.UNSURE)), len(plan.matched)
    changes = bool(sure or unsure or matched)
    if asks:
        _show(plan, screen, rows=True)
        marks = f", mark {matched:,} as matched" * bool(matched)
        yes = changes and screen.confirm(f"Write {sure:,}{marks} and queue {unsure:,}?")
    done = None
    if yes or (asks and not changes):
        plan = (done := balances.commit(plan, keeper, screen, asks, agreed=yes)).plan
        keeper.importer.remember(account, answered)
    if not asks:
        _show(plan, screen, rows=not as_json)
    if as_json:
        for number, answer in enumerate(plan.answers, 1):
            print_json({"id": str(number), **answer.verdict.to_json(), **_about(answer)})
    if yes:
        advice = " `beanproof review` settles them." if plan.of(Fate.UNSURE) else ""
        written, queued = len(plan.of(Fate.SURE)), len(plan.of(Fate.UNSURE))
        marks = f" Matched: {len(plan.matched):,}." * bool(plan.matched)
        screen.say(f"Written: {written:,}.{marks} Queued: {queued:,}.{advice}")
    elif done:
        screen.say("No row is new.")
    elif asks or dry_run:
        screen.say(f"Nothing was written{' (dry run)' * dry_run}.")
    else:
        screen.say("Nothing was written: there is no terminal to ask at. --yes writes the sure rows.")
    balances.report(plan, done, keeper, screen, asks)
    if found.unread:
        lines = ", ".join(str(item.line) for item in found.unread[:20])
        message = f"{len(found.unread):,} line(s) look like transactions and were not read: {lines}."
        Screen(sys.stderr).say(f"{message} Mend them and import the file again.", "red")
    if plan.refused:
        lines = ", ".join(str(answer.item.line) for answer in plan.refused[:20])
        message = (
            f"The ledger can't take {len(plan.refused):,} row(s), so they are not booked. Lines: {lines}."
        )
        Screen(sys.stderr).say(f"{message} Mend the cause and import the file again.", "red")
    if found.unread or (plan.refused and not dry_run):
        sys.exit(1)


def _about(answer: "Answer") -> dict[str, object]:
    item = answer.item
    row: dict[str, object] = {"line": item.line, "text": item.text}
    if isinstance(item.row, BankRow):
        row |= {"date": str(item.row.date), "amount": f"{item.row.amount:f}", "currency": item.row.currency}
    return {"fate": answer.fate.value, "row": row}


def _show(plan: "Plan", screen: Screen, rows: bool) -> None:
    from beanproof.agent.importing import Fate

    kinds = {
        Fate.SURE: ("Sure", "green"),
        Fate.UNSURE: ("For review", "yellow"),
        Fate.BOOKED: ("Booked already", "dim"),
        Fate.WAITING: ("Queued already", "dim"),
        Fate.LEFT_OUT: ("Left out", "red"),
    }
    for fate, (title, style) in kinds.items():
        if rows and (answers := plan.of(fate)):
            screen.say(title, "bold")
            screen.say("\n".join(_line(answer, fate is not Fate.SURE) for answer in answers) + "\n", style)
    for remark in plan.statement.remarks:
        screen.say(remark)
    counts = [
        f"{len(plan.of(fate)):,} {title.lower()}" for fate, (title, _) in kinds.items() if plan.of(fate)
    ]
    screen.say(f"Rows: {len(plan.answers):,} ({', '.join(counts) or 'the statement lists none'}).", "bold")


def _line(answer: "Answer", with_reason: bool) -> str:
    item, verdict = answer.item, answer.verdict
    reason = next((found.message for found in verdict.findings if found.severity != "notice"), "")
    if not isinstance(row := item.row, BankRow):
        return f"  {reason}"
    postings = (posting for entry in verdict.transactions for posting in entry.postings)
    others = " + ".join(posting.account for posting in postings if posting.account != row.account)
    line = f"  {row.date} {row.amount:>10f} {row.currency}  {item.text[:32]:32}  {others}".rstrip()
    if verdict.draft.replaces:
        is_marked = answer.fate == "booked"
        reason += (
            " It gains the bank's text." if is_marked else " Approving changes that entry, and adds none."
        )
    return f"{line}\n      {reason}" if with_reason and reason else line
