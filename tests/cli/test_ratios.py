"""`beanproof ratios`."""

import json


def test_json_has_each_ratio_at_the_date_with_its_accounts(command, household):
    done = command("ratios", "-f", household, "--date", "2026-03-02", "--quick", "liquid-assets", "--json")
    answer = json.loads(done.stdout)
    assert answer["quick_definition"] == "liquid-assets"
    assert (answer["cash"]["numerator"], answer["cash"]["denominator"]) == ("3000.00", "64.12")
    assert [line["account"] for line in answer["current"]["liabilities"]] == ["Liabilities:Visa"]


def test_it_says_what_it_can_not_tell(command, household):
    odd = """
2026-01-01 open Assets:Zork
  liquidity: "runny"
2026-01-02 * "Found"
  Assets:Zork      5 USD
  Assets:Checking  7 CHF
  Income:Salary
"""
    household.write_text(household.read_text("utf-8") + odd, "utf-8")
    done = command("ratios", "-f", household, "--date", "2026-02-28")
    assert done.returncode == 0
    for words in (
        "nothing to divide by",
        '"runny" is ignored',
        "7 CHF is left out",
        "Zork is taken as noncurrent",
    ):
        assert words in done.stdout


def test_a_bad_date_is_wrong_usage(command, household):
    assert command("ratios", "-f", household, "--date", "soon").returncode == 2
