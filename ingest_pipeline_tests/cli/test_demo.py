import pytest


def test_the_example_runs_twice_and_its_queries_can_be_answered(ingest):
    first = ingest("demo")
    assert first.code == 0
    assert "ingest --books demo-books resolve" in first.out
    second = ingest("demo")
    assert second.code == 0
    assert "Nothing new to post" in second.out
    assert "should be 9,830.97 (9,100.57 plus 730.40) but reads 9,380.97" in second.words

    steps = [line.split()[1:] for line in second.out.partition("Try next\n")[2].splitlines()]
    assert [ingest(*step).code for step in steps if step[-1] != "ui"] == [2, 0, 0, 0, 0]
    balances = ingest("--books", "demo-books", "report", "balances", "--json").json
    assert balances["current"] == 983_097 - 145_000 - 850
    assert balances["rent"] == 3 * 85_000
    assert balances["travel"] == 2 * (3440 + 1780 + 2150)
    assert balances["meals"] == 1280 + 1645
    assert balances["card"] == -(2999 + 2 * 2150 + 1645)
    assert balances["savings"] == 600_000 + 3 * 50_000 + 1712 + 1858 + 2004
    assert not {"suspense", "transfers"} & {key for key, minor in balances.items() if minor}


@pytest.mark.parametrize("name", ["ingest.toml", "notes.txt"])
def test_the_example_never_goes_into_a_folder_in_use(ingest, tmp_path, name):
    (tmp_path / name).write_text("# mine")
    assert ingest("demo", ".").code == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "# mine")]


def test_the_example_never_goes_into_a_named_database(ingest, tmp_path, monkeypatch):
    monkeypatch.setenv("DB_CONNECTION_STRING", f"sqlite:///{tmp_path}/real.sqlite")
    assert ingest("demo").code == 2
    assert list(tmp_path.iterdir()) == []
