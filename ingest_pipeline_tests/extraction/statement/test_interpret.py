import random
from datetime import date, timedelta
from itertools import accumulate

import pytest

from ingest_pipeline_tests.extraction.statement.grids import amounts, balances, codes, days, read, read_all

PLAIN = "Date,Description,Amount\n"
RUNNING = "Date,Description,Amount,Balance\n"


def dated(*dates, above=""):
    return above + PLAIN + "\n".join(f"{day},Sample,-1.00" for day in dates)


def signed(*rows):
    return PLAIN + "\n".join(f"2026-06-{day:02},{row}" for day, row in enumerate(rows, 1))


def test_one_date_order_serves_the_whole_file_whatever_the_hint():
    statement = read(dated("06/02/2026", "06/14/2026"), date_order="day-first")
    assert days(statement) == ["2026-06-02", "2026-06-14"]
    assert days(read(dated("06/02/2026", "14/06/2026", "15/06/2026", "06/16/2026"))).count(None) == 1


def test_an_open_date_order_is_asked_about_until_a_hint_settles_it():
    text = dated("02/06/2026", "03/06/2026")
    assert codes(read(text)) == ["date-order"]
    assert read(text).open_to_hints
    assert days(read(text, date_order="month-first")) == ["2026-02-06", "2026-03-06"]
    assert codes(read(text, date_order="day-first")) == []


def test_a_period_settles_the_order_and_is_asked_about_if_the_hint_disagrees():
    text = dated("06/02/2026", "06/03/2026", above="From 1 June 2026 to 30 June 2026\n")
    assert (days(read(text)), codes(read(text))) == (["2026-06-02", "2026-06-03"], [])
    assert codes(read(text, date_order="day-first")) == ["date-order"]


def test_sequence_or_sterling_settles_the_order():
    assert codes(read(dated("11/05/2026", "12/05/2026", "01/06/2026"))) == []
    assert days(read(PLAIN + "02/06/2026,Sample,-£1.00")) == ["2026-06-02"]
    assert codes(read(PLAIN + "02/06/2026,Sample,-£1.00")) == []


def test_short_years_that_may_come_first_are_asked_about():
    assert codes(read(dated("26-06-01", "26-06-02", "26-06-05"))) == ["year-first"]


@pytest.mark.parametrize(
    ("line", "day", "amount"),
    [
        ("soon,Sample,-2.00", None, -200),
        (",Sample,-2.00", None, -200),
        ("31/02/2026,Sample,-2.00", None, -200),
        ("15/06/2026,Sample,2.O0", "2026-06-15", None),
        ("15/06/2026,Sample,", "2026-06-15", None),
        ("15/06/2026,Sample,-1,234.50", "2026-06-15", None),
        ('"15/06/2026,Sample,-2.00"', None, None),
        ("15/06/2026,TOTAL,-2.00", "2026-06-15", -200),
        ("15/06/2026,Balance transfer,-2.00", "2026-06-15", -200),
    ],
)
@pytest.mark.parametrize("after", ["", "\n16/06/2026,Sample,-3.00"])
def test_a_line_with_money_is_never_lost_or_invented(line, day, amount, after):
    statement = read(f"{PLAIN}14/06/2026,Sample,-1.00\n{line}{after}")
    assert (days(statement)[1], amounts(statement)[1]) == (day, amount)


@pytest.mark.parametrize(
    "rows",
    [
        ["Shop,12.50", "Cafe,3.00", "Trains,40.00"],
        ["Shop,12.50", "Cafe,3.00", "Trains,40.00", "Sample,-500.00"],
        ["Shop,12.50", "Cafe,3.00", "Shop,-12.50", "Direct debit,-500.00"],
        ["Sample,12.50", "Payment,-500.00"],
        ["Direct debit payment,-500.00"],
    ],
)
def test_what_may_be_a_card_is_asked_about_until_a_hint_settles_it(rows):
    text = signed(*rows)
    assert codes(read(text)) == ["sign"]
    statement = read(text, spending="positive")
    assert codes(statement) == []
    assert amounts(statement) == [-int(row.split(",")[1].replace(".", "")) for row in rows]


def test_a_balance_that_adds_up_does_not_prove_the_sign():
    statement = read(
        RUNNING + "2026-06-01,A,10.00,110.00\n2026-06-02,B,5.00,115.00\n2026-06-03,C,1.00,116.00"
    )
    assert codes(statement) == ["sign"]


def test_a_known_card_of_purchases_is_all_spending():
    statement = read(signed("A,12.50", "B,3.00", "C,40.00"), is_card=True)
    assert (amounts(statement), codes(statement)) == ([-1250, -300, -4000], [])


def test_a_bank_account_that_pays_a_card_or_mostly_receives_is_not_turned_over():
    paying = read(signed("Shop,-1.00", "Sample card autopay,-50.00", "Example Ltd,90.00", "Sample,-4.00"))
    assert (amounts(paying)[0], codes(paying)) == (-100, [])
    receiving = read(signed("A,1.00", "B,2.00", "C,3.00", "Card payment to Sample,-4.00"))
    assert (amounts(receiving)[0], codes(receiving)) == (100, [])


def test_a_cash_book_whose_debits_raise_the_balance_is_asked_about():
    text = "Date,Details,Debit,Credit,Balance\n2026-06-01,A,10.00,,110.00\n2026-06-02,B,,4.00,106.00"
    assert codes(read(text)) == ["sign"]
    assert balances(read(text, is_card=True)) == [-11000, -10600]


def test_brackets_suffixes_and_a_direction_column():
    assert amounts(read(signed("A,(1.00)", "B,2.00-", "C,3.00"))) == [-100, -200, 300]
    text = RUNNING + "2026-06-01,A,10.00 DR,4.00 OD\n2026-06-02,B,5.00 CR,1.00"
    assert (amounts(read(text)), balances(read(text))) == ([-1000, 500], [-400, 100])
    text = "Date,Details,Amount,Dr/Cr\n2026-06-01,A,1.00,D\n2026-06-02,B,2.00,C\n2026-06-03,C,3.00,X"
    assert amounts(read(text)) == [-100, 200, None]


def test_a_mark_that_may_group_thousands_is_asked_about():
    assert codes(read(signed("A,-1.200", "B,-3.400"))) == ["number-format"]


def test_fees_and_states_and_several_accounts():
    current, savings, euros = read_all("""
        Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance
        ATM,Current,2026-06-01,2026-06-01,Cash,-50,1,GBP,COMPLETED,49
        CARD,Current,2026-06-01,,Shop,-9,0,GBP,REVERTED,
        TOPUP,Savings,2026-06-02,2026-06-02,Saved,5,0,GBP,COMPLETED,5
        CARD,Current,2026-06-02,2026-06-03,Cafe,-2,0,EUR,COMPLETED,8
        CARD,Current,2026-06-03,2026-06-04,Shop,-9,0.5,GBP,COMPLETED,39.5
        CARD,Current,2026-06-05,,Shop,-1,0,GBP,PENDING,""")
    assert [(row.amount_minor, row.fee_minor) for row in current.rows] == [(-5100, -100), (-950, -50)]
    assert [(each.line, each.reason) for each in current.excluded] == [(3, "reverted"), (7, "pending")]
    assert (savings.account, amounts(savings)) == ("Savings", [500])
    assert (euros.currency, amounts(euros)) == ("EUR", [-200])


def test_the_balance_decides_whether_an_amount_includes_its_fee():
    text = "Date,Details,Amount,Fee,Balance\n2026-06-01,A,-5.00,0,95.00\n2026-06-02,B,-11.00,1.00,{}"
    assert amounts(read(text.format("84.00"))) == [-500, -1100]
    assert amounts(read(text.format("83.00"))) == [-500, -1200]
    assert codes(read(text.format(""))) == ["columns"]


def test_sections_for_two_accounts():
    section = "Account: 11-22-33 0000000{}\n" + PLAIN + "14/06/2026,A,-{}.00\nClosing balance,,{}.00\n"
    found = read_all(section.format(1, 1, 9) + section.format(2, 2, 8))
    assert [(each.account, amounts(each), each.closing_minor) for each in found] == [
        ("11-22-33 00000001", [-100], 900),
        ("11-22-33 00000002", [-200], 800),
    ]


def test_joined_files_are_one_statement():
    may = "20/05/2026,B,-2.00,97.00\n19/05/2026,A,-1.00,99.00\n"
    june = "20/06/2026,D,-4.00,90.00\n19/06/2026,C,-3.00,94.00\n"
    assert amounts(read(f"{RUNNING}{may}\ufeff{RUNNING}{june}")) == [-100, -200, -300, -400]


def test_rows_under_a_pending_heading_are_excluded():
    statement = read(f"Pending transactions\n{PLAIN}15/06/2026,A,-1.00\nPosted\n{PLAIN}14/06/2026,B,-2.00")
    assert (amounts(statement), [each.line for each in statement.excluded]) == ([-200], [3])


def test_an_unknown_status_is_asked_about():
    assert codes(read("Date,Details,Amount,Status\n14/06/2026,A,-1.00,Disputed")) == ["columns"]


def test_a_date_printed_once_a_day_is_shared():
    statement = read(RUNNING + "14/06/2026,A,-1.00,\n,B,-2.00,7.00\n15/06/2026,C,-3.00,\n,D,-1.00,3.00")
    assert days(statement) == ["2026-06-14", "2026-06-14", "2026-06-15", "2026-06-15"]


def test_a_total_is_checked_and_is_not_a_row():
    rows = PLAIN + "14/06/2026,A,-1.00\n15/06/2026,B,-2.00\n"
    for total in ("Total,,-3.00", "15/06/2026,Total,-3.00"):
        assert (amounts(read(rows + total)), codes(read(rows + total))) == ([-100, -200], [])
    assert codes(read(rows + "Total,,-4.00")) == ["stated-figure"]


def test_mixed_currency_symbols_fail():
    assert codes(read(signed("A,-£1.00", "B,-€2.00"))) == ["currency"]


def test_an_unexplained_column_of_money_is_asked_about():
    assert codes(read("14/06/2026,A,-1.00,-1.20\n15/06/2026,B,-2.00,-2.40")) == ["columns"]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Type,Gross,Fee,Net,Balance\n2026-06-01,Sale,10.00,-1.00,9.00,9.00",
        "Date,Type,Amount,Payout ID\n2026-06-01,Refund,-10.00,p1",
        "Account Code,Account,Debit,Credit\n1000,Cash,10.00,",
        "Order ID,Date,Amount\n1,2026-06-01,10.00",
        "Invoice,Customer,Date,Amount,Balance\n1,Example Ltd,2026-06-01,10.00,10.00",
        "Nominal activity\nDate,Details,Debit,Credit\n2026-06-01,A,1.00,",
        "Date,Account,Details,Debit,Credit\n2026-06-01,Rent,A,1.00,\n2026-06-01,Bank,A,,1.00",
    ],
)
def test_other_documents_do_not_pass(text):
    found = read_all(text)
    assert found
    assert all(each.queries for each in found)


@pytest.mark.parametrize("text", ["", "Dear Sir", "Name,Town\nA Sample,Anytown", "1,2\n3,4"])
def test_no_table_gives_nothing(text):
    assert read_all(text) == []


def test_headings_alone_are_a_statement_with_no_rows():
    assert amounts(read(RUNNING)) == []


@pytest.mark.parametrize("seed", range(25))
def test_any_row_order_is_restored_and_a_wrong_figure_is_never_repaired(seed):
    chance = random.Random(seed)
    moves = [chance.choice([-250, -250, -999, -4000, 12345]) for _ in range(20)]
    when = sorted(date(2026, 6, 13) + timedelta(chance.randrange(6)) for _ in moves)
    rows = list(zip(when, moves, accumulate(moves), strict=True))

    def export(rows):
        rows = rows[::-1] if seed % 3 == 1 else sorted(rows, key=lambda row: row[0], reverse=seed % 3 == 2)
        lines = (f"{day},Sample,{move / 100:.2f},{balance / 100:.2f}" for day, move, balance in rows)
        return read(RUNNING + "\n".join(lines), spending="negative")

    assert amounts(export(rows)) == moves
    rows[7] = (when[7], -moves[7], rows[7][2])
    assert sorted(amounts(export(rows))) == sorted(move for _, move, _ in rows)


def test_a_bank_that_shuffles_rows_is_put_in_the_order_of_its_balances():
    statement = read("""
        Date,Transaction type,Description,Paid out,Paid in,Balance
        01 Jun 2026,,A,£1.00,,£99.00
        30 Jun 2026,,Interest,,£0.10,£79.10
        01 Jul 2026,,B,£20.00,,£79.00""")
    assert balances(statement) == [9900, 7900, 7910]


def test_an_opening_line_with_an_amount_and_a_reference_is_not_a_row():
    statement = read(
        "Date,Reference,Details,Amount\n13/06/2026,X1,Opening balance,50.00\n14/06/2026,X2,A,-1.00"
    )
    assert (statement.opening_minor, amounts(statement)) == (5000, [-100])
    assert statement.rows[0].description == "A X2"


def test_a_total_of_the_account_numbers_is_no_account():
    rows = "".join(f"{day}/06/2026,10000001,A,-1.00\n" for day in (14, 15))
    assert read(f"Date,Account,Details,Amount\n{rows}Total,20000002,,-2.00").account == "10000001"


def test_one_day_that_adds_up_in_either_order_is_asked_about():
    rows = "15/06/2026,Refund,3.00,100.00\n15/06/2026,Card payment,-3.00,97.00\n"
    assert codes(read(RUNNING + rows * 2, is_card=False)) == ["row-order"]
    opened = read("Opening balance,97.00\n" + RUNNING + rows * 2, is_card=False)
    assert (codes(opened), amounts(opened)) == ([], [300, -300, 300, -300])


def test_totals_show_which_way_one_column_runs():
    totals = "Credit limit,500.00\nTotal paid in,40.00\nTotal paid out,12.00\n"
    statement = read(totals + PLAIN + "15/06/2026,Alpha,12.00\n16/06/2026,Beta,-40.00")
    assert (codes(statement), amounts(statement)) == ([], [-1200, 4000])
