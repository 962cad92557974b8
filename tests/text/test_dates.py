from datetime import date

import pytest

from beanproof.records import Books
from beanproof.text.facts import read_facts

TUESDAY = date(2026, 3, 17)


def read(text, currency="USD", today=TUESDAY):
    return read_facts(text, today, Books({}, currency=currency))


DAYS = {
    "2026-03-17": ["today", "this morning", "on Tuesday", "heute Morgen", "сегодня", "今天"],
    "2026-03-16": ["yesterday", "last night", "gestern", "вчера", "昨天"],
    "2026-03-15": ["day before yesterday", "vorgestern", "on Sun"],
    "2026-03-14": ["3 days ago", "three days ago", "vor 3 Tagen", "3 дня назад", "三天前"],
    "2026-03-13": ["last Friday", "on Friday", "am Freitag", "в пятницу", "上周五"],
    "2026-03-11": [
        *(
            "11 March",
            "March 11th",
            "the 11th of March",
            "Wednesday, 11 March",
            "march eleventh",
            "2026-03-11",
        ),
        *("11.03.2026", "3/11/26", "3/11", "11-Mar-26", "11. März", "am 11.03.", "11 марта", "3月11日"),
        *("2026年3月11日", "三月十一号"),
    ],
    "2026-03-10": ["a week ago", "last Tuesday", "неделю назад"],
    "2026-03-03": ["on the 3rd"],
    "2026-02-28": ["end of last month", "on the 28th", "end of February"],
    "2025-03-11": ["Mar. 11, 2025"],
    "2025-12-30": ["30 December"],
    "2026-03-18": ["tomorrow"],
    "2026-03-20": ["20 March", "next Friday"],
    "2026-03-24": ["next week"],
}


@pytest.mark.parametrize(("words", "day"), [(words, day) for day, ways in DAYS.items() for words in ways])
def test_dates_as_people_type_them(words, day):
    for text in (f"coffee 4.50 {words}", f"{words} coffee 4.50"):
        facts = read(text)
        assert (str(facts.date), facts.date_stated, facts.date_alternative) == (day, True, None)
        assert [str(figure.value) for figure in facts.figures] == ["4.50"]


@pytest.mark.parametrize(
    ("text", "currency", "day", "alternative"),
    [
        ("11/03", "GBP", date(2026, 3, 11), None),
        ("on 25/02", "USD", date(2026, 2, 25), None),
        ("02.03.2026", "USD", date(2026, 3, 2), None),
        ("11/03", "USD", date(2026, 3, 11), date(2025, 11, 3)),
        ("11/03", "CAD", date(2026, 3, 11), None),
        ("05/06/2025", "CAD", date(2025, 6, 5), date(2025, 5, 6)),
    ],
)
def test_the_order_of_day_and_month_is_settled_or_left_open(text, currency, day, alternative):
    facts = read(f"{text} lunch 12", currency)
    assert (facts.date, facts.date_alternative) == (day, alternative)


@pytest.mark.parametrize(
    "text",
    [
        "bill for 80 due 5 May",
        "rent 900 for March",
        "March rent 900",
        "The shop bought lamps last week. It returns two for 80",
        "got the power bill, 366; will pay next month",
        "paid 80 on the invoice dated 3 March",
        "insurance 300 until 30 June",
        "lent 500 on a note that matures June 1",
        "returned the 40 shoes that I bought on 3 March",
        "paid 500 for goods purchased last month",
        "paid last month's bill, 80",
        "paid the March 3 invoice, 80",
    ],
)
def test_an_incidental_date_is_not_the_events(text):
    facts = read(text)
    assert [mention.incidental for mention in facts.dates] == [True]
    assert (facts.date, facts.date_stated) == (TUESDAY, False)
    assert read(f"Yesterday, {text}").date == date(2026, 3, 16)


@pytest.mark.parametrize("text", ["got paid on Friday 900", "bought shoes on Friday for 40"])
def test_the_main_verbs_date_is_the_events(text):
    assert read(text).date == date(2026, 3, 13)


def test_a_due_date_lies_ahead():
    assert read("bill 80 due 5 May").dates[0].date == date(2026, 5, 5)


def test_a_date_without_a_year_crosses_new_year():
    assert read("30 Dec lunch 9", today=date(2026, 1, 2)).date == date(2025, 12, 30)
    assert read("2 Jan lunch 9", today=date(2025, 12, 30)).date == date(2026, 1, 2)


def test_a_stretch_of_time_is_marked_as_vague():
    assert read("shoes 40 last week").date_vague
    assert not read("shoes 40 last Friday").date_vague


@pytest.mark.parametrize(
    "text",
    [
        *("I may pay 20", "we march on, 20", "20 on sun cream", "sat in a cafe, 20", "lent Jan 20"),
        *("Black Friday deal 20", "20 for the 3rd floor", "1/2 of 20", "coffee 11.03"),
    ],
)
def test_ordinary_words_and_numbers_are_no_dates(text):
    assert read(text).dates == ()


@pytest.mark.parametrize("words", ["31 February", "2026-02-30", "31.02.2026", "2月30日", "32 March 2026"])
def test_an_impossible_date_is_neither_an_amount_nor_today(words):
    facts = read(f"lunch 12.50 on {words}")
    assert facts.unreadable == (words,)
    assert [str(figure.value) for figure in facts.figures] == ["12.50"]
