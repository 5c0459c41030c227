import json
import sys

import pytest

from ingest_pipeline.extraction import pages
from ingest_pipeline_tests.pdfs import pdf, saying, statement

PASSWORD = "open-sesame"
POSTED = {"current": 118025, "opening_balances": -100000, "purchases": 1975, "sales": -20000}


@pytest.fixture
def locked(file):
    return file(pdf(statement, encrypt=PASSWORD), "june.pdf")


@pytest.fixture
def terminal(monkeypatch):
    """Have a person type these answers, and give back the prompts that they saw."""

    def answering(*answers):
        prompts = []
        monkeypatch.setattr(sys, "stdin", sys.stderr)
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        monkeypatch.setattr(
            "getpass.getpass", lambda said: (prompts.append(said), answers[len(prompts) - 1])[1]
        )
        return prompts

    return answering


def posted(ingest):
    return {key: minor for key, minor in ingest("report", "balances", "--json").json.items() if minor}


def only_query(ingest):
    [query] = ingest("queries", "--json").json
    return query


def test_each_bad_pdf_names_its_cause_and_the_rest_are_read(ingest, file, locked):
    contents = [pdf(statement)[:-200], pdf(lambda canvas: None), pdf(saying("Dear customer")), pdf(statement)]
    records = list(
        map(json.loads, ingest("extract", locked, *map(file, contents), "--json").out.splitlines())
    )
    codes = [[query["code"] for query in record["queries"]] for record in records]
    assert codes == [["locked-file"], ["damaged-file"], ["blank-pages"], ["no-statement"], []]
    assert (records[-1]["route"], records[-1]["status"]) == ("pdf-text", "ready")


def test_a_terminal_asks_until_it_is_right_and_once_for_the_batch(ingest, file, locked, terminal):
    prompts = terminal("barley", PASSWORD)
    assert ingest("extract", locked, file(locked.read_bytes()), file(pdf(statement))).code == 0
    assert prompts == ["Password for june.pdf (Enter to skip): "] * 2


def test_a_skipped_file_is_asked_about_once(ingest, books, locked, terminal):
    prompts = terminal("")
    ingest("run", locked, "--account", "current")
    assert len(prompts) == 1 and only_query(ingest)["code"] == "locked-file"


def test_the_password_is_kept_nowhere(ingest, books, locked):
    ran = ingest("run", locked, "--account", "current", "--password", PASSWORD)
    assert posted(ingest) == POSTED and PASSWORD not in ran.out + ran.err
    assert not [
        path for path in books.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()
    ]


@pytest.mark.parametrize("way", ["run", "add", "resolve"])
def test_a_stored_file_is_read_when_its_password_comes(ingest, books, locked, way):
    ingest("run", locked, "--account", "current")
    query = only_query(ingest)
    command = {"run": [locked], "add": ["--file", locked], "resolve": [query["id"], "unlock"]}[way]
    ingest(way, *command, "--password", "barley")
    assert only_query(ingest) == query and "unlock" in query["answers"]
    ingest(way, *command, "--password", PASSWORD)
    assert ingest("run").code == 0 and posted(ingest) == POSTED
    assert ingest("verify").code == 0 and ingest("open-items").code == 0


def test_a_statement_that_must_be_read_again_asks_for_its_password(ingest, books, locked, monkeypatch):
    read = pages.read_statements

    def open_to_hints(*arguments):
        return [type(found)(**{**vars(found), "open_to_hints": True}) for found in read(*arguments)]

    monkeypatch.setattr(pages, "read_statements", open_to_hints)
    monkeypatch.setattr("ingest_pipeline.reading.pool.is_worker", lambda: True)  # read it here
    monkeypatch.setattr("ingest_pipeline.reading.pool.cores", lambda: 1)
    ingest("run", locked, "--account", "current", "--password", PASSWORD)
    settings = books / "ingest.toml"
    settings.write_text(settings.read_text().replace('"bank"', '"bank"\ndate_order = "month-first"'))
    assert ingest("run").code == 2
    query = only_query(ingest)
    assert query["code"] == "locked-file"
    assert ingest("resolve", query["id"], "unlock", "--password", PASSWORD).code == 0
    assert posted(ingest) == POSTED
