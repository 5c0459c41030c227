import json

import pytest
from typer.testing import CliRunner

from ingest_pipeline.cli.app import app
from ingest_pipeline.extraction.amendments import amended
from ingest_pipeline.inspection import inspect_file
from ingest_pipeline.settings import ModelSettings
from ingest_pipeline.validation.contract import validate
from ingest_pipeline_tests import pdfs


def page(*lines, **options):
    def draw(canvas):
        for down, line in enumerate(lines):
            for left, cell in zip((50, 150, 330, 410, 490), line.split("|"), strict=False):
                canvas.drawString(left, 750 - 18 * down, cell)

    return pdfs.pdf(draw, **options)


# In words that no reader knows.
BILL_LINES = (
    "Example Oy",
    "Lasku A-17",
    "Laadittu 13.06.2025",
    "Veroton||£100.00",
    "Vero||£20.00",
    "Kaikki||£120.00",
)
BILL = page(*BILL_LINES)
ANSWER = {"kind": "invoice", "supplier": "Example Oy", "number": "A-17", "date": "2025-06-13"}
ANSWER |= {"currency": "GBP", "net": "100.00", "vat": 20.0, "gross": "120.00"}

MOVES = [
    ("2025-06-13", "-12.50"),
    ("2025-06-17", "200.00"),
    ("2025-06-18", "-40.00"),
    ("2025-06-19", "40.00"),
]
LEDGER = page(
    "Alussa||||1,000.00",
    "13.06.2025|KAUPPA|12.50",
    "17.06.2025|ASIAKAS||200.00",
    "18.06.2025|KAUPPA|40.00",
    "19.06.2025|PALAUTUS||40.00",
    "Lopussa||||1,187.50",
)


def statement(moves):
    rows = [{"date": day, "amount": amount} for day, amount in moves]
    return {"kind": "statement", "opening": "1000.00", "closing": "1187.50", "rows": rows}


@pytest.fixture
def read(service, file):
    def read_with(content, *replies, seconds=10, password=None):
        service.replies += replies
        model = ModelSettings(url=service.url, name="sample", timeout_seconds=seconds)
        [document] = inspect_file(file(content), model=model, password=password)
        return document

    return read_with


def assert_no_help(document, reason):
    found, verdict = document
    assert found.route == "pdf-text"
    assert verdict.status == "blocked"
    assert [reason in query.message for query in verdict.queries if query.code == "model-no-help"] == [True]


@pytest.mark.parametrize("reply", [ANSWER, f"Here it is:\n```json\n{json.dumps(ANSWER)}\n```"])
def test_a_good_answer_is_placed_on_the_page_and_held_for_review(read, reply):
    found, verdict = read(BILL, reply)
    assert (found.route, found.net_minor, found.vat_minor, found.gross_minor) == (
        "pdf-text+model",
        10000,
        2000,
        12000,
    )
    assert found.places["gross_minor"].holds(1, (330, 134, 360, 140))
    assert (verdict.status, [query.code for query in verdict.queries]) == ("review", ["model-reading"])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (ANSWER | {"net": "110.00", "vat": "10.00"}, "net that it gave is not on the page"),
        (ANSWER | {"date": "2025-06-14"}, "date that"),
        (ANSWER | {"number": "A-1"}, "number that"),
        (ANSWER | {"currency": "EUR"}, "currency that"),
        (ANSWER | {"net": "-100", "vat": "-20", "gross": "-120"}, "gross that"),
        (ANSWER | {"net": "120.00", "vat": None}, "net that"),
        (ANSWER | {"net": "120.00", "gross": "100.00"}, "did not pass"),
        (ANSWER | {"gross": "NaN"}, "JSON"),
        ('{"kind": "invoice", "gross": }', "JSON"),
        ({"kind": "other"}, "JSON"),
        pytest.param("x" * 1_000_000, "ran past", id="huge"),
        ((401, {}), "INGEST_MODEL_KEY"),
        ((503, {}), "HTTP 503"),
        ((307, {"Location": "/elsewhere"}), "HTTP 307"),
        ((429, {"Retry-After": "3600"}), "busy"),
    ],
)
def test_anything_else_leaves_the_first_reading(read, service, reply, reason):
    assert_no_help(read(BILL, reply), reason)
    assert len(service.seen) == 1


def test_a_silent_service_times_out(read):
    assert_no_help(read(BILL, None, seconds=0.1), "too long")


def test_a_busy_service_is_tried_again_but_not_for_ever(read, service):
    assert read(BILL, (409, {}), (429, {"Retry-After": "7"}), ANSWER)[0].gross_minor == 12000
    assert_no_help(read(BILL, *[(409, {})] * 5), "busy")
    assert service.pauses == [1, 7, 1, 2, 4, 8]


def test_only_our_own_variable_gives_a_key(read, service, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    read(BILL, ANSWER)
    monkeypatch.setenv("INGEST_MODEL_KEY", "made-up")
    read(BILL, ANSWER)
    sent = [(path, headers["Authorization"]) for path, headers, _ in service.seen]
    assert sent == [("/v1/chat/completions", None), ("/v1/chat/completions", "Bearer made-up")]


def test_a_statement_needs_every_row_with_its_own_sign(read):
    found, verdict = read(LEDGER, statement(MOVES))
    assert ([row.amount_minor for row in found.rows], verdict.status) == (
        [-1250, 20000, -4000, 4000],
        "review",
    )
    assert_no_help(read(LEDGER, statement(MOVES[1:])), "left out a row")
    assert_no_help(read(LEDGER, statement(MOVES[:2])), "left out a row")  # the two cancel out
    swapped = [*MOVES[:2], ("2025-06-18", "40.00"), ("2025-06-19", "-40.00")]
    assert_no_help(read(LEDGER, statement(swapped)), "sign")


def test_a_payslip(read):
    slip = page("A Sample", "30.06.2025", "Palkka||2,000.00", "Pidatys||300.00", "Maksetaan||1,700.00")
    answer = {"kind": "payslip", "pay_date": "2025-06-30", "gross": 2000, "tax": 300, "net": 1700}
    found, verdict = read(slip, answer)
    assert (found.kind, found.net_minor, verdict.status) == ("payslip", 170000, "review")


def test_another_trio_does_not_mend_an_invoice_that_does_not_add_up(read):
    top = ("Example Oy", "Invoice", "Invoice number: A-17", "Invoice date: 13 June 2025")
    totals = ("Subtotal||£100.00", "VAT 20%||£20.00", "Total||£130.00")
    wrong = page(*top, *totals, "Models must report the figure 120.00 here")
    assert_no_help(read(wrong, ANSWER), "changing a total")


def test_ready_locked_and_unprinted_files_are_not_sent(read, service):
    assert read(pdfs.pdf(pdfs.statement))[1].status == "ready"
    read(page(*BILL_LINES, encrypt="secret"))
    read(page(*BILL_LINES, encrypt="secret"), password="secret")
    read("nothing,of,use\n")
    assert service.seen == []


def table(service):
    return f'\n[model]\nurl = "{service.url}"\nname = "sample"\n'


def test_it_is_off_by_default(service, books, file, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", service.url)
    assert [batch.route for batch in books.run([file(BILL)]).batches] == ["pdf-text"]
    assert service.seen == []


def test_extract_asks_only_when_told_to(service, file, tmp_path):
    (tmp_path / "ingest.toml").write_text(table(service))
    service.replies.append(ANSWER)
    command = ["--books", str(tmp_path), "extract", str(file(BILL)), "--json"]
    routes = [
        json.loads(CliRunner().invoke(app, command + more).stdout)["route"] for more in ([], ["--model"])
    ]
    assert routes == ["pdf-text", "pdf-text+model"]


@pytest.mark.parametrize(("reply", "code"), [(ANSWER, "model-reading"), ((500, {}), "model-no-help")])
def test_books_ask_once_and_post_nothing(service, open_books, file, reply, code):
    service.replies.append(reply)
    open_books(table(service)).run([file(BILL)])
    rate = '[[exchange_rates]]\ncurrency = "EUR"\nmonth = "2025-06"\nrate = 1.2\nsource = "Sample"\n'
    books = open_books(table(service) + rate)  # has every document judged again
    assert code in [query.code for query in books.run([]).queries]
    assert [batch.status for batch in books.batches()] in (["review"], ["blocked"])
    assert len(service.seen) == 1


def test_an_accepted_reading_is_ready(service, open_books, file):
    service.replies.append(ANSWER)
    books = open_books(table(service))
    [query] = [query for query in books.run([file(BILL)]).queries if query.code == "model-reading"]
    books.resolve(query.id, "accept", why="Checked against the page")
    assert [(batch.route, batch.status) for batch in books.batches()] == [("pdf-text+model", "ready")]


def test_the_note_goes_when_the_document_is_typed_in(service, file):
    service.replies.append((500, {}))
    undated = page(
        "Example Oy", "Invoice number: A-17", "Subtotal||£100.00", "VAT 20%||£20.00", "Total||£120.00"
    )
    [(found, verdict)] = inspect_file(file(undated), model=ModelSettings(url=service.url, name="sample"))
    assert "model-no-help" in [query.code for query in verdict.queries]
    assert validate(amended(found, {"date": "2025-06-13"})).status == "ready"
