from dataclasses import replace
from datetime import date

from sqlalchemy import text

from ingest_pipeline.demo.printing.payslip import Pay, print_payslip
from ingest_pipeline_tests.builders import JULY, JUNE, balances, csv_export, june, ofx_export


def rows(database, sql):
    """Dates as text, which is how SQLite gives them."""
    with database.read() as connection:
        found = connection.execute(text(sql))
        return [tuple(str(value) if isinstance(value, date) else value for value in row) for row in found]


def test_balances_agree_with_the_books_when_an_entry_comes_after_a_lock(books, send, database):
    send(ofx_export(JUNE))
    books.lock(date(2025, 6, 30))
    send(ofx_export([june(28, "EXAMPLE RAILWAYS", -500), *JULY]))
    assert dict(rows(database, "SELECT * FROM balances")) == balances(books)
    assert rows(database, "SELECT * FROM monthly_balances WHERE account = 'current' ORDER BY month") == [
        ("current", "2025-06-01", 18025, 18025),
        ("current", "2025-07-01", 1500, 19525),
    ]


def test_completeness_readers_and_queries_agree_with_the_books(books, send, database):
    assert rows(database, "SELECT * FROM completeness") == []
    august = [june(70 + day, "SAMPLE CUSTOMER", 100) for day in range(4)]
    send(ofx_export(JUNE), csv_export(august, balances=[100, 200, 999, 1099]))
    assert rows(database, "SELECT * FROM completeness ORDER BY month") == [
        ("current", "2025-06-01", 1, 0, "accepted"),
        ("current", "2025-07-01", 0, 0, "missing"),
        ("current", "2025-08-01", 0, 1, "held"),
    ]
    read = rows(database, "SELECT filename, kind, route, state, rows_read FROM readers ORDER BY start_date")
    assert read == [(b.filename, b.kind, b.route, b.status, b.rows_read) for b in books.batches()]
    assert [route for _, _, route, *_ in read] == ["ofx", "csv"]
    asked = rows(database, "SELECT code, message FROM open_queries ORDER BY code, message")
    assert [(code, message.partition(":")[0]) for code, message in asked] == sorted(
        (query.code, query.message.partition(":")[0]) for query in books.queries()
    )


def test_payslips_count_once_each_in_their_tax_year(books, file, database):
    last = Pay(day=date(2025, 4, 5), salary=300000, tax=40000, ni=15000)
    first = replace(last, day=date(2025, 4, 6), tax=30000)
    pays = last, first, replace(first, tax=20000)
    *pdfs, held = (print_payslip(pay, seed=0, layout="side-by-side") for pay in pays)
    for number, pdf in enumerate([*pdfs, pdfs[0] + b"\n% a copy\n", held]):
        books.run([file(pdf, f"pay-{number}.pdf")])
    figures = (
        "SELECT tax_year, month, is_own, gross_minor, tax_minor, net_minor FROM payslips ORDER BY pay_date"
    )
    assert rows(database, figures) == [
        ("2024/25", "2025-04-01", True, 300000, 40000, 245000),
        ("2025/26", "2025-04-01", True, 300000, 30000, 255000),
    ]
    assert rows(database, "SELECT tax_year, employee, net_minor FROM payslips ORDER BY pay_date") == [
        (year.tax_year, year.employee, year.total.net_minor) for year in books.payroll()
    ]
