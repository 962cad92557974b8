import datetime

import pytest

import beanproof
from beanproof.history.history import History
from beanproof.reading.glossary import gloss
from beanproof.text.facts import read_facts

LEDGER = """
option "operating_currency" "{currency}"
option "name_assets" "{assets}"
option "name_expenses" "{expenses}"
2026-01-01 open {assets}:{bank}
2026-01-01 open {assets}:{cash}
2026-01-01 open {expenses}:{food}
2026-01-01 open {expenses}:{fares}

2026-04-01 * "{shop}" "{shopping}"
  {expenses}:{food}  50.00 {currency}
  {assets}:{bank}
2026-04-02 * "{ride}"
  {expenses}:{fares}  30.00 {currency}
  {assets}:{bank}
"""
FIELDS = ("currency", "assets", "expenses", "bank", "cash", "food", "fares", "shop", "shopping", "ride")
WORDS = {
    "ru": "RUB Активы Расходы Сбербанк Наличные Продукты Транспорт Пятёрочка Продукты Такси",
    "de": "EUR Aktiva Aufwand Girokonto Bargeld Lebensmittel Verkehr Rewe Einkauf Fahrkarte",
    "zh": "CNY Assets Expenses Bank:招商 Cash:现金 Food:买菜 Go:交通 盒马 买菜 打车",
    "el": "EUR Ενεργητικό Έξοδα Τράπεζα Μετρητά Τρόφιμα Μεταφορές Σκλαβενίτης Ψώνια Ταξί",
}
NAMES = {language: dict(zip(FIELDS, words.split(), strict=True)) for language, words in WORDS.items()}


@pytest.fixture(scope="module")
def ledgers(books_of):
    return {language: books_of(LEDGER.format(**names)) for language, names in NAMES.items()}


@pytest.mark.parametrize(
    ("language", "note", "day", "amount", "category", "payer"),
    [
        ("ru", "вчера Пятёрочка 850 руб", 19, "850.00", "food", "bank"),
        ("ru", "купил хлеб в Пятёрочке за 1 250,50 наличными", 20, "1250.50", "food", "cash"),
        ("ru", "в пн такси 420", 18, "420.00", "fares", "bank"),
        ("ru", "такси 420", 20, "420.00", "fares", "bank"),
        ("de", "gestern 23,40 € bei Rewe", 19, "23.40", "food", "bank"),
        ("de", "Fahrkarte 3,20 am 18.05. bar bezahlt", 18, "3.20", "fares", "cash"),
        ("zh", "昨天在盒马买菜花了八十五块", 19, "85.00", "food", "bank"),
        ("zh", "打车35元 现金", 20, "35.00", "fares", "cash"),
        ("el", "Σκλαβενίτης 14,50", 20, "14.50", "food", "bank"),
    ],
)
def test_a_precedent_books_a_note(ledgers, language, note, day, amount, category, payer):
    books, names = ledgers[language], NAMES[language]
    assert books.postings(note) == {
        f"{names['expenses']}:{names[category]} {amount} {names['currency']}",
        f"{names['assets']}:{names[payer]} -{amount} {names['currency']}",
    }
    verdict = books.ask(note)
    assert (verdict.decision, verdict.transactions[0].date.day) == ("accept", day)


@pytest.mark.parametrize(
    ("language", "note"),
    [
        ("ru", "шиномонтаж 2000"),
        ("ru", "возврат Пятёрочка 200"),
        ("ru", "не оплатил такси 420"),
        ("ru", "такси до Пятёрочки 300"),
        ("de", "Rewe Erstattung 5,00"),
        ("ru", "в Пятёрочке Оля заплатила за меня 300"),
        ("de", "Rewe hat 5,00 erstattet"),
        ("de", "Rewe Pfandbon eingelöst 5,00"),
        ("zh", "盒马退款20元"),
        ("zh", "修水管200元"),
        ("el", "Σκλαβενίτης επιστροφή 14,50"),
        ("el", "ყავა 4"),
    ],
)
def test_what_no_precedent_explains_is_a_question(ledgers, language, note):
    assert ledgers[language].ask(note).decision == "review"


def test_a_refund_is_offered_the_right_way_round(ledgers):
    assert "Расходы:Продукты -200.00 RUB" in ledgers["ru"].postings("возврат Пятёрочка 200")


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("купил хлеб в Пятёрочке за 85 картой", "bought хлеб at Пятёрочка for 85 card"),
        ("вчера картошка 85", "2026-05-19 картошка 85"),
        ("mussels in Stornoway 12", None),
    ],
)
def test_only_whole_words_of_the_glossary_are_glossed(text, english):
    today = datetime.date(2026, 5, 20)
    books = beanproof.Books({}, [beanproof.Entry(today, "Пятёрочка", "", ())])
    glossed = gloss(text, read_facts(text, today, books), History(books))
    assert (glossed and glossed.english) == english
