import pytest

from ingest_pipeline.demo.company import SEED
from ingest_pipeline.demo.quarter import write_quarter


def test_the_example_runs_twice_and_its_queries_can_be_answered(ingest, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    first = ingest("demo")
    assert first.code == 0
    assert max(map(len, first.out.splitlines())) <= 80
    assert all(code in first.out for code in ("balance-break", "vat-not-claimed", "unexplained-payee"))
    second = ingest("demo")
    assert second.code == 0
    assert "Nothing new to post" in second.out

    steps = [line.split()[1:] for line in second.out.partition("Try next\n")[2].splitlines()]
    assert [ingest(*step).code for step in steps if step[-1] != "ui"] == [2, 2, 0, 0, 0, 0, 0]
    quarter = write_quarter(tmp_path / "again", SEED, faults=True)
    expected = dict(quarter.balances)
    expected["sundries"] = expected.pop("suspense")
    balances = ingest("--books", "demo-books", "report", "balances", "--json").json
    assert {account: minor for account, minor in balances.items() if minor} == expected


@pytest.mark.parametrize("name", ["ingest.toml", "notes.txt"])
def test_the_example_never_goes_into_a_folder_in_use(ingest, tmp_path, name):
    (tmp_path / name).write_text("# mine")
    assert ingest("demo", ".").code == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "# mine")]


def test_the_example_never_goes_into_a_named_database(ingest, tmp_path, monkeypatch):
    monkeypatch.setenv("DB_CONNECTION_STRING", f"sqlite:///{tmp_path}/real.sqlite")
    assert ingest("demo").code == 2
    assert list(tmp_path.iterdir()) == []
