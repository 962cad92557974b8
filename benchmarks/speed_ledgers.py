"""Seeded ledgers and statements of any size, for timing. The names in them are made up."""

import datetime
import random
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

TODAY = datetime.date(2026, 3, 18)
CARD, BANK, CASH = "Liabilities:Card:Visa", "Assets:Bank:Checking", "Assets:Cash"

_YEARS = 10
_SPENDING = {
    "Food:Groceries": ("Groceries", 45),
    "Food:Coffee": ("Coffee", 4),
    "Food:Restaurants": ("Dinner", 38),
    "Food:Lunch": ("Lunch", 13),
    "Transport:Fuel": ("Fuel", 50),
    "Transport:Transit": ("Train ticket", 7),
    "Transport:Taxi": ("Taxi", 22),
    "Transport:Parking": ("Parking", 6),
    "Home:Repairs": ("Repairs", 90),
    "Home:Furniture": ("Furniture", 180),
    "Home:Electricity": ("Electricity", 70),
    "Home:Internet": ("Internet", 50),
    "Health:Pharmacy": ("Medicine", 17),
    "Health:Dentist": ("Dentist", 140),
    "Leisure:Books": ("Books", 19),
    "Leisure:Cinema": ("Cinema", 24),
    "Leisure:Sport": ("Gym", 35),
    "Travel:Hotels": ("Hotel", 160),
    "Travel:Flights": ("Flight", 260),
    "Clothing": ("Clothes", 60),
    "Gifts": ("Gift", 40),
    "Pets": ("Cat food", 26),
}
_OTHERS = [CARD, BANK, CASH, "Assets:Broker", "Income:Salary", "Expenses:Taxes", "Equity:Opening"]
_SYLLABLES = "ba ko ri mel tan su vor len dia pro nix hal or fen gu wes ty zam".split()  # noqa: SIM905


class Household:
    """Ten years of spending, with a pad, monthly assertions and lots. More entries bring more payees."""

    def __init__(self, transactions: int, seed: int = 0, wordy: bool = False) -> None:
        """In a `wordy` ledger, hardly any two narrations are the same."""
        self._count, self._random, self._wordy = transactions, random.Random(seed), wordy
        self._shops = [("Aldi", "Food:Groceries"), ("Blue Bottle", "Food:Coffee")]
        self._shops += [(self._name(), self._random.choice([*_SPENDING])) for _ in range(transactions // 25)]
        self._held = dict.fromkeys([CARD, BANK, CASH], Decimal())

    def write(self, folder: Path) -> Path:
        """Write the ledger, a main file that includes its chart, and return the main file."""
        first = TODAY - datetime.timedelta(365 * _YEARS + 40)
        names = [*_OTHERS, *(f"Expenses:{name}" for name in _SPENDING)]
        chart = "".join(f"{first} open {name}\n" for name in names)
        (folder / "chart.beancount").write_text(chart, "utf-8")
        self._held[BANK] = Decimal(5000)
        head = 'option "operating_currency" "USD"\ninclude "chart*.beancount"\n'
        opening = (
            f"{first} pad {BANK} Equity:Opening\n{first + datetime.timedelta(1)} balance {BANK} 5000 USD\n"
        )
        main = folder / "main.beancount"
        main.write_text("\n".join([head, opening, *self._directives(first + datetime.timedelta(2))]), "utf-8")
        return main

    def statement(self, rows: int) -> tuple[str, list[str]]:
        """Return the card's statement of the last four weeks as CSV, and its rows as they would be typed."""
        lines, typed = ["Date,Description,Amount"], []
        for row in range(rows):
            shop, category, amount = self._purchase()
            day = TODAY - datetime.timedelta(28 - 28 * row // rows)
            lines.append(f"{day},{shop.upper()} #{self._random.randrange(900)},{-amount}")
            typed.append(self._entry(day, shop, "", CARD, {f"Expenses:{category}": amount}))
        return "\n".join(lines) + "\n", typed

    def strangers(self, payees: int, rows: int) -> str:
        """Return a statement of the bank account with so many rows for each of some unknown payees."""
        names, lines = [self._name() + " Vox" for _ in range(payees)], ["Date,Description,Amount"]
        for row in range(payees * rows):
            day = TODAY - datetime.timedelta(28 - 28 * row // (payees * rows))
            lines.append(f"{day},{names[row % payees].upper()} #{row},{-self._purchase()[2]}")
        return "\n".join(lines) + "\n"

    def _name(self) -> str:
        words = ("".join(self._random.choices(_SYLLABLES, k=3)) for _ in range(self._random.randint(1, 2)))
        return " ".join(words).title()

    def _purchase(self) -> tuple[str, str, Decimal]:
        # A few shops get most of the custom.
        shop, category = self._shops[int(len(self._shops) * self._random.random() ** 3)]
        cents = 100 * _SPENDING[category][1] * self._random.lognormvariate(0, 0.4)
        return shop, category, Decimal(round(cents)).scaleb(-2)

    def _directives(self, first: datetime.date) -> Iterator[str]:
        month, written = first.month, 0
        while written < self._count:
            day = first + datetime.timedelta(365 * _YEARS * written // self._count)
            if day.month != month and self._count - written >= 4:
                yield "".join(f"{day} balance {name} {held} USD\n" for name, held in self._held.items())
                yield from self._month_end(day)
                month, written = day.month, written + 4
                continue
            shop, category, amount = self._purchase()
            payer = self._random.choices([CARD, BANK, CASH], [7, 2, 1])[0]
            words = _SPENDING[category][0] + (
                f" with {self._name()} at {self._name()}" if self._wordy else ""
            )
            yield self._entry(day, shop, words, payer, {f"Expenses:{category}": amount})
            written += 1

    def _month_end(self, day: datetime.date) -> Iterator[str]:
        pay = Decimal(2000 + self._count)
        yield self._entry(day, "Fernwood", "Salary", BANK, {"Income:Salary": -pay, "Expenses:Taxes": pay / 5})
        yield self._entry(day, "", "Card payment", BANK, {CARD: -self._held[CARD]})
        yield self._entry(day, "", "Cash withdrawal", BANK, {CASH: pay / 10})
        price = self._random.randint(80, 120)
        self._held[BANK] -= 2 * price
        yield f'{day} * "Bought shares"\n  Assets:Broker  2 HOOL {{{price}.00 USD}}\n  {BANK}\n'

    def _entry(self, day: datetime.date, payee: str, words: str, payer: str, legs: dict[str, Decimal]) -> str:
        for name, number in {**legs, payer: -sum(legs.values(), Decimal())}.items():
            if name in self._held:
                self._held[name] += number
        postings = "".join(f"  {name}  {number:.2f} USD\n" for name, number in legs.items())
        return f'{day} * "{payee}" "{words}"\n{postings}  {payer}\n'
