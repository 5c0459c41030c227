from datetime import date

import pytest

from ingest_pipeline.inspection import inspect_file
from ingest_pipeline_tests.extraction.invoice.electronic import CII, PAGE, UBL, pdf

ZUGFERD_1 = (
    CII.replace("IndustryInvoice", "IndustryDocument")
    .replace("ExchangedDocument", "HeaderExchangedDocument")
    .replace("ApplicableHeader", "ApplicableSupplyChain")
    .replace("HeaderMonetary", "Monetary")
    .replace("RateApplicable", "Applicable")
)
SYNTAXES = {"ubl": UBL, "cii": CII, "zugferd-1": ZUGFERD_1}
every_syntax = pytest.mark.parametrize("text", SYNTAXES.values(), ids=SYNTAXES)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "sent"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        [(document, verdict)] = inspect_file(path)
        return document, [query.code for query in verdict.queries]

    return read


def totals(invoice):
    return invoice.net_minor, invoice.vat_minor, invoice.gross_minor, invoice.sterling_vat_minor


@every_syntax
def test_an_invoice(read, text):
    invoice, codes = read(text)
    assert (codes, totals(invoice)) == ([], (10_000, 2_000, 12_000, 1_700))
    assert (invoice.number, invoice.date, invoice.currency) == ("EX-17", date(2025, 6, 3), "EUR")
    assert (invoice.supplier, invoice.supplier_vat_number) == ("Example Ltd", "GB123456782")
    assert [(line.rate, line.net_minor, line.vat_minor) for line in invoice.rates] == [(20, 10_000, 2_000)]
    assert "120.00" in text.split("\n")[invoice.places["gross_minor"].line - 1]


@every_syntax
def test_a_credit_note_is_negative(read, text):
    credit, codes = read(text.replace(">380<", ">381<"))
    assert (codes, totals(credit)) == ([], (-10_000, -2_000, -12_000, -1_700))


@every_syntax
def test_a_pro_forma_is_only_evidence(read, text):
    assert read(text.replace(">380<", ">325<"))[1] == ["not-for-posting"]


def test_a_credit_note_of_a_negative_amount_is_asked_about(read):
    text = CII.replace(">380<", ">381<")
    for amount in ("100.00", "120.00", "20.00", "17.00"):
        text = text.replace(f">{amount}<", f">-{amount}<")
    assert read(text.replace("Percent>-", "Percent>"))[1] == ["credit-sign"]


def test_reverse_charge(read):
    text = CII.replace(">S<", ">AE<").replace(">20.00<", ">0<").replace("17.00", "0").replace("120.", "100.")
    invoice, codes = read(text)
    assert (codes, invoice.reverse_charge, invoice.vat_minor) == ([], True, 0)


def test_lines_that_bear_no_tax_need_no_subtotal(read):
    untaxed = "<InvoiceLine><LineExtensionAmount>8.00</LineExtensionAmount></InvoiceLine></Invoice>"
    text = UBL.replace("</InvoiceLine>", "<TaxTotal><TaxSubtotal/></TaxTotal></InvoiceLine>")
    text = text.replace(">100.00", ">108.00").replace(">120.", ">128.").replace(">90.", ">98.")
    invoice, codes = read(text.replace("</Invoice>", untaxed))
    assert (codes, [line.net_minor for line in invoice.rates]) == ([], [10_000, 800])


def test_an_envelope_and_utf_16(read):
    text = f"<Envelope><Header/>{UBL.partition('?>')[2]}</Envelope>"
    invoice, codes = read(text.encode("utf-16"))
    assert (codes, invoice.route, invoice.description) == ([], "ubl", "Paper")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (">70.00", ">71.00", "lines-total"),
        (">90.00", ">91.00", "payable"),
        (">100.00", ">101.00", "does-not-add-up"),
        (">120.00", ">1,200", "no-amount"),
        (">120.00", ">120.004", "no-amount"),
        ('"EUR">120', '"USD">120', "mixed-currencies"),
        ("2025-06-03", "03/06/2025", "no-date"),
        ("</Invoice>", "", "damaged-file"),
    ],
)
def test_faults(read, old, new, code):
    assert code in read(UBL.replace(old, new))[1]


@every_syntax
def test_a_pdf_gives_its_xmls_figures_and_its_pages_boxes(read, text):
    invoice, codes = read(pdf(PAGE, text))
    assert (codes, invoice.route, invoice.supplier) == ([], "facturx", "Example Ltd")
    for name, baseline in {"number": 100, "date": 120, "vat_minor": 160, "gross_minor": 180}.items():
        assert invoice.places[name].box[1] < baseline < invoice.places[name].box[3] + 1


@pytest.mark.parametrize(
    ("old", "new"), [("120,", "1.120,"), ("EX-17", "EX-171"), ("3 June", "4 June"), ("€20,", "€25,")]
)
def test_a_page_that_differs_from_its_xml(read, old, new):
    assert read(pdf(PAGE.replace(old, new), CII))[1] == ["page-differs"]


def test_an_xml_whose_total_is_only_the_pages_net(read):
    page = "INVOICE\nInvoice no: EX-17\nDate: 3 June 2025\nNet €100,00\nVAT 20% €20,00\nTotal €120,00"
    untaxed = CII.replace(">20.00<", ">0<").replace("17.00", "0").replace("120.", "100.")
    assert read(pdf(page, untaxed))[1] == ["page-differs"]


def test_another_invoice_in_the_same_pdf_is_not_lost(tmp_path):
    first = f"INVOICE\n{PAGE}"
    second = (
        first.replace("EX-17", "EX-18")
        .replace("100,", "200,")
        .replace("€20,", "€40,")
        .replace("120,", "240,")
    )
    (tmp_path / "two.pdf").write_bytes(pdf(f"{first}\f{second}", CII))
    found = [(each.route, each.gross_minor) for each, _ in inspect_file(tmp_path / "two.pdf")]
    assert found == [("facturx", 12_000), ("pdf-text", 24_000)]


@pytest.mark.parametrize("attached", ["<Order/>", CII[:200]])
def test_the_page_is_read_when_the_xml_is_no_invoice(read, attached):
    assert read(pdf(PAGE, attached))[0].route == "pdf-text"
