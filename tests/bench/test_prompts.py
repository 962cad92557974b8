import pytest

from beanproof.bench.plans import Plan, study_suite
from beanproof.bench.prompts import load_prompts
from beanproof.errors import BeanproofError
from beanproof.extras import require


def turns(**switches):
    return study_suite(Plan(ratios=("quick",), **switches), ["SAP"]).scripts[0].prompts


def test_the_default_is_the_studys_protocol():
    assert sum(script.chat.pairs for script in study_suite(Plan(), []).scripts) == 300
    said = turns()
    assert [turn.endswith("Understood.") for turn in said] == [True] * 7 + [False] * 2
    assert "Assets:NonCurrent:Goodwill" in said[6]
    assert "20 scenarios that move the quick ratio" in said[7]
    assert "current liabilities" not in "".join(said)


def test_the_switches():
    assert "/ current liabilities" in turns(formulas=True)[4]
    assert turns(example=False) == turns()[:5] + turns()[6:]
    (only,) = turns(one_turn=True)
    assert "Understood" not in only and "Goodwill" in only and only.endswith(turns()[-1])


def test_a_users_file_replaces_the_turns_it_names(tmp_path):
    (tmp_path / "own.toml").write_text('scenarios = "$pairs Fälle für $company, in $$"', encoding="utf-8-sig")
    said = turns(prompts=load_prompts(tmp_path / "own.toml"))
    assert said == (*turns()[:7], "20 Fälle für SAP, in $", turns()[8])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("role = ", "TOML"), ('rol = "x"', "no prompt"), ("role = 1", "string"), ('role = "$5"', "dollar sign")],
)
def test_a_bad_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text, encoding="utf-8")
    with pytest.raises(BeanproofError, match=cause):
        load_prompts(tmp_path / "own.toml")


def test_a_missing_extra_gives_a_hint():
    with pytest.raises(BeanproofError, match=r"pip install 'beanproof\[bench\]'"):
        require("bench", "json", "a_library_that_is_absent")
