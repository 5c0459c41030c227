import csv
import hashlib
import io
import shlex

import pytest

BALANCES = {"current": 118_025, "opening_balances": -100_000, "purchases": 1975, "sales": -20_000}


def sha(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def test_init_starts_books_once_and_says_what_to_type(ingest, monkeypatch):
    ran = ingest("init", "my books", "--name", "Example Ltd")
    assert "ingest --books 'my books' run FILE..." in ran.out
    assert ingest("init", "my books").code == 2
    monkeypatch.setenv("INGEST_BOOKS", "my books")
    assert "1200 current Current bank" in ingest("report", "accounts").words
    assert "Example Ltd" in ingest("report", "balances").out


def test_run_posts_once_and_an_entry_leads_to_its_line(ingest, books, june):
    ran = ingest("run", june, "--account", "current")
    assert ran.code == 0
    assert "june.csv current ready 3 3 0 0" in ran.words
    again = ingest("run", june, "--json").json
    assert (again["arrivals"][0]["is_new"], again["posted"]["entries"]) == (False, 0)
    assert ingest("report", "balances", "--json").json == BALANCES
    assert ingest("report", "balances", "--until", "13 Jun 2025", "--json").json["current"] == 98_750
    assert "Total 1,200.00 1,200.00" in ingest("report", "balances").words

    journal = csv.reader(io.StringIO(ingest("export", "journal").out))
    ref = next(row[0] for row in journal if "SAMPLE CUSTOMER" in row)
    assert "Source: june.csv, line 3" in ingest("trace", ref).words
    assert ingest("trace", ref, "--json").json["evidence"][0]["document"]["sha256"] == sha(june)


def test_the_command_that_the_summary_offers_corrects_the_row(ingest, books, june):
    june.write_text(june.read_text().replace("1187.50", "1178.50"))
    ran = ingest("run", june, "--account", "current")
    assert (ran.code, ingest("queries").code) == (2, 2)
    assert ingest("report", "balances", "--json").json == {}
    offered = next(line for line in ran.out.splitlines() if "--balance" in line)
    assert ingest(*shlex.split(offered.replace("AMOUNT", "1,187.50"))[1:]).code == 0
    assert ingest("report", "balances", "--json").json == BALANCES


@pytest.mark.parametrize(
    "arguments",
    ["", "--line 3", "--amount 1", "accept --line 3 --remove", "--line 3 --remove --amount 1"],
)
def test_resolve_refuses_a_muddled_request(ingest, books, arguments):
    ran = ingest("resolve", "Q1", *arguments.split())
    assert ran.code == 2
    assert "either an ANSWER" in ran.err


def test_a_date_that_could_be_read_two_ways_is_refused(ingest, books):
    ran = ingest("report", "balances", "--until", "03/04/2025")
    assert ran.code == 2
    assert "2026-06-30" in ran.err


def test_a_file_that_is_not_there_needs_a_person(ingest, books):
    ran = ingest("run", "absent.csv")
    assert ran.code == 2
    assert "absent.csv" in ran.out + ran.err


def test_text_from_a_document_is_never_markup_or_an_escape(ingest, books, june):
    file = books / "[bold]:smile:\x1b[2J.csv"
    file.write_text(june.read_text().replace("SAMPLE CUSTOMER", "[/red]ODD\x1b]0;x\x07\u202e LTD"))
    shown = ingest("extract", file.name).out + ingest("run", file, "--account", "current").out
    shown += "".join(ingest("trace", f"JNL-{number:06}").out for number in range(1, 5))
    assert "[bold]:smile:" in shown
    assert "[/red]ODD" in shown
    assert not set(shown) & set("\x1b\x07\u202e")


def test_the_store_commands_and_their_exit_codes(ingest, books):
    old, new = books / "old.pdf", books / "new.pdf"
    old.write_text("%PDF-1.7 first")
    new.write_text("%PDF-1.7 second")
    invoice = ["--doc-type", "sales_invoice", "--period", "2025-06", "--reference"]
    assert "Would be stored" in ingest("add", "--file", old, *invoice, "1", "--dry-run").out
    assert ingest("open-items").code == 0
    assert "documents/sales/2025/2025-06/1.pdf" in ingest("add", "--file", old, *invoice, "1").out
    assert "Already indexed" in ingest("add", "--file", old, *invoice, "1").out
    assert ingest("add", "--file", new, *invoice, "2", "--tax-point", "soon").code == 3
    assert ingest("add", "--file", new, *invoice, "2", "--json").json["document"]["sha256"] == sha(new)
    assert (ingest("open-items").code, ingest("open-items", "--quiet").code) == (2, 0)

    assert ingest("supersede", "--old", sha(old), "--new", sha(old)).code == 3
    assert ingest("supersede", "--old", sha(old)[:8], "--new", sha(new)[:8]).code == 0
    assert ingest("link", "--id", "ffffffff", "--posted-ref", "A").code == 3
    assert ingest("link", "--id", sha(new)[:8], "--posted-ref", "A").code == 0
    assert ingest("link", "--id", sha(new)[:8], "--posted-ref", "B").code == 2
    assert ingest("link", "--id", sha(new)[:8], "--posted-ref", "B", "--force").code == 0
    assert ingest("open-items", "--json").json == []

    assert ingest("verify").code == 0
    (books / "documents/sales/2025/2025-06/1.pdf").unlink()
    ran = ingest("verify")
    assert ran.code == 2
    assert "MISSING" in ran.out
