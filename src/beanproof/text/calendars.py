"""Works out which day is meant, counting from today. An impossible date raises ValueError."""

from calendar import monthrange
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta

DAYS_AHEAD = 7
"""A date without a year is in the past, unless it is at most this many days ahead."""


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def nearest(today: date, month: int, day: int, *, ahead: int = DAYS_AHEAD) -> date:
    """Return the latest such day that is not too far ahead."""
    for year in (today.year + 1, today.year, today.year - 1):
        with suppress(ValueError):
            if ((found := date(year, month, day)) - today).days <= ahead:
                return found
    raise ValueError("no such day in the past year")


def _day_of_month(today: date, day: int, ahead: int) -> date:
    for months in (1, 0, -1, -2):
        with suppress(ValueError):
            if ((found := add_months(today, months).replace(day=day)) - today).days <= ahead:
                return found
    raise ValueError("no month has such a day")


def shifted(today: date, unit: str, count: int) -> date:
    """Return the day that lies so many weeks, months, years or weekends away."""
    if unit == "weekends":
        return today - timedelta((today.weekday() - 5) % 7)
    if unit == "weeks":
        return today + timedelta(weeks=count)
    return add_months(today, count * (12 if unit == "years" else 1))


def work_out(rule: str, values: Mapping[str, int], today: date, *, upcoming: bool) -> date:
    """Return the day that a pattern means. An upcoming one, such as a due date, may well lie ahead."""
    day = values.get("day", values.get("ordinal", 1))
    month = values.get("month") or values.get("lone_month") or values.get("month_number", 0)
    year = values.get("year") or values.get("short_year")
    back = (today.weekday() - values.get("weekday", 0)) % 7
    match rule:
        case "calendar" | "month" | "month_end":
            ahead = 270 if upcoming else 45 if rule == "month" else DAYS_AHEAD
            found = date(year, month, day) if year else nearest(today, month, day, ahead=ahead)
            return month_end(found) if rule == "month_end" else found
        case "day_of_month":
            return _day_of_month(today, day, 27 if upcoming else 0)
        case "day_of_last_month":
            return add_months(today, -1).replace(day=day)
        case "last_month_end":
            return month_end(add_months(today, -1))
        case "weekday":
            return today + timedelta(-back % 7 if upcoming else -back)
        case "last_weekday":
            return today - timedelta(back or 7)
        case "weekday_before_last":
            return today - timedelta((back or 7) + 7)
        case "weekdays_ago":
            return today - timedelta(
                ((today.weekday() - values["weekdays"]) % 7 or 7) + 7 * (values["count"] - 1)
            )
        case "days_ago":
            return today - timedelta(values["count"])
        case "ago_yesterday":
            return work_out("ago", values, today - timedelta(1), upcoming=False)
        case "next_weekday":
            return today + timedelta(7 - back)
        case "weekday_of_last_week":
            return today + timedelta(values["weekday"] - today.weekday() - 7)
        case _:
            count, period = values["count"] * (-1 if rule == "ago" else 1), values["period"]
            return today + timedelta(count * period) if period > 0 else add_months(today, -count * period)
