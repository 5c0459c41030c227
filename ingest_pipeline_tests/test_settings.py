from datetime import date

import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.settings.file import load_settings
from ingest_pipeline_tests.builders import SETTINGS, rule


def load(folder, text):
    (folder / "ingest.toml").write_text(text, encoding="utf-8")
    return load_settings(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[company", "not valid TOML"),
        ('[company]\nnmae = "A"', "company.nmae: there is no such setting"),
        ('[company]\nyear_end = "02-31"', "company.year_end: write the month and day as MM-DD"),
        ('[company]\nfirst_month = "2015"', "company.first_month: write the month as YYYY-MM"),
        ('[company]\ncurrency = "pounds"', "company.currency"),
        ("[accounts.meals]", r"\[accounts.meals\] needs a type"),
        ('[accounts.meals]\ntype = "food"', "accounts.meals.type"),
        ('[accounts.a]\ntype = "card"\nidentifiers = "5555"', "identifiers: Input should be a list"),
        (rule(" ", "travel"), "rules.1.match"),
        (rule("A", "travel") + rule("B", "travle"), "rule 2: .* Did you mean 'travel'"),
        (SETTINGS + rule("A", "savings"), "Use 'transfers'"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(Refused, match=message):
        load(tmp_path, text)


def test_a_folder_without_settings_is_refused_and_left_alone(tmp_path):
    with pytest.raises(Refused, match="ingest init"):
        Books(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_settings_change_the_chart_and_add_to_it(tmp_path):
    more = '[accounts.sales]\ncode = 4001\nname = "Pots"\n[accounts.staff_meals]\ntype = "expense"\n'
    chart = load(tmp_path, "\ufeff" + SETTINGS + more).chart
    found = [(chart[key].code, chart[key].name) for key in ("current", "savings", "sales", "staff_meals")]
    assert found == [("1200", "Current"), ("1201", "Savings"), ("4001", "Pots"), ("8000", "Staff meals")]


def test_the_first_month_takes_whatever_is_older(tmp_path):
    settings = load(tmp_path, "")
    assert settings.days_of("2015-01") == (date.min, date(2015, 1, 31))
    assert settings.days_of("2015-02") == (date(2015, 2, 1), date(2015, 2, 28))


def test_new_books_keep_any_name_and_never_replace_old_ones(tmp_path, monkeypatch):
    monkeypatch.delenv("DB_CONNECTION_STRING", raising=False)
    name = 'Example "A" \\ Café\nLtd'
    with Books.create(tmp_path / "new", name) as books:
        assert books.settings.company.name == name
    with pytest.raises(Refused, match="already holds"):
        Books.create(tmp_path / "new", "Other Ltd")


def test_a_new_platform_moves_no_other_code_and_cannot_share_one(tmp_path):
    (tmp_path / "ingest.toml").touch()
    (tmp_path / "providers").mkdir()
    (tmp_path / "providers/zeta.toml").write_text('name = "Zeta Pay"')
    before = load_settings(tmp_path).chart
    (tmp_path / "providers/acme.toml").write_text('name = "Acme Pay"\ncode = "1191"')
    assert before.items() < load_settings(tmp_path).chart.items()
    (tmp_path / "providers/acme.toml").write_text('name = "Acme Pay"')
    with pytest.raises(Refused, match="two platforms share a code"):
        load_settings(tmp_path)
