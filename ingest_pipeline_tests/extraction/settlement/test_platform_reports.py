import csv
import io
import random
from datetime import date

import pytest

from ingest_pipeline.cli.views.settlement import fields
from ingest_pipeline.extraction.settlement.clock import london_date
from ingest_pipeline.inspection import inspect_file
from ingest_pipeline.storage.readings import pack, unpack

STRIPE = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,automatic_payout_id
txn_a,2025-06-30 23:30:00,gbp,100.00,1.70,98.30,charge,po_1
txn_b,2025-07-01 09:00:00,gbp,-10.00,0.00,-10.00,refund,po_1
txn_c,2025-07-01 10:00:00,gbp,-20.00,15.00,-35.00,dispute,po_1
txn_d,2025-07-03 01:00:00,gbp,53.30,0.00,53.30,payout,po_1
"""
STRIPE_HISTORY = """\
id;Type;Source;Amount;Fee;Net;Currency;Created (UTC);Transfer
txn_b;payout;po_1;-39,20;0,00;-39,20;gbp;2025-05-06 02:00;po_1
txn_a;charge;ch_1;40,00;0,80;39,20;gbp;2025-05-01 10:00;po_1
"""
PAYPAL = """\
\ufeffDate,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Balance,Balance Impact
13/05/2025,10:00:00,BST,Ann,Website Payment,Completed,GBP,"1,200.00",-35.10,"1,164.90",P1,"1,164.90",Credit
13/05/2025,10:00:00,BST,A Sample,Shopping Cart Item,Completed,GBP,"1,200.00",0.00,"1,200.00",P1,,Memo
14/05/2025,10:00:00,BST,Example Host,Website Payment,Completed,GBP,-14.90,0.00,-14.90,P2,"1,150.00",Debit
15/05/2025,10:00:00,BST,A Sample,Payment Refund,Completed,GBP,-50.00,0.00,-50.00,P3,"1,100.00",Debit
16/05/2025,10:00:00,BST,,General Withdrawal,Completed,GBP,-600.00,0.00,-600.00,P4,500.00,Debit
"""
PAYPAL_FILE = """\
SH,2025/05/13 00:00:00 +0100
CH,Transaction ID,Transaction Event Code,Transaction Completion Date,Transaction Debit or Credit,\
Gross Transaction Amount,Gross Transaction Currency,Fee Debit or Credit,Fee Amount
SB,P1,T0006,2025/05/13 09:00:00 +0100,CR,3000,GBP,DR,117
SB,P2,T1107,2025/05/13 10:00:00 +0100,DR,1000,GBP,CR,29
SF,GBP,3000,1000
"""
AMAZON = """\
settlement-id,deposit-date,total-amount,currency,transaction-type,order-id,amount-type,amount-description,\
amount,posted-date-time
77,16.05.2025 08:00:00 UTC,14.4,GBP,,,,,,
77,,,,Order,1-1,ItemPrice,Principal,20.00,02.05.2025 08:00:00 UTC
77,,,,Order,1-1,ItemPrice,Tax,4.00,02.05.2025 08:00:00 UTC
77,,,,Order,1-1,Promotion,Principal,-1.00,02.05.2025 08:00:00 UTC
77,,,,Order,1-1,ItemFees,Commission,-3.6,02.05.2025 08:00:00 UTC
77,,,,other-transaction,,other-transaction,Current Reserve Amount,-5.00,14.05.2025 08:00:00 UTC
""".replace(",", "\t")
AMAZON_RANGE = """\
"All amounts in GBP, unless specified"
date/time,settlement id,type,order id,description,product sales,product sales tax,postage credits,\
promotional rebates,marketplace withheld tax,selling fees,fba fees,other transaction fees,other,total
2 May 2025 05:00:00 UTC,77,Order,1-1,Jug 1/2 pint,10.00,2.00,3.00,0,-2.00,-1.80,-2.20,0,0,9.00
3 May 2025 05:00:00 UTC,77,Service Fee,,Subscription,0,0,0,0,0,0,0,0,-30.00,-30.00
4 May 2025 05:00:00 UTC,77,Transfer,,To account ending 001,0,0,0,0,0,0,0,0,-70.00,-70.00
"""
SHOPIFY = """\
Transaction Date,Type,Order,Payout Status,Payout Date,Amount,Fee,Net,Currency,VAT
2025-05-01 12:00:00 +0100,charge,#1,paid,2025-05-06,60.00,1.45,58.55,GBP,0.00
2025-05-02 12:00:00 +0100,refund,#1,paid,2025-05-06,-6.00,0.00,-6.00,GBP,0.00
"""
EBAY = """\
--,--,--
Seller,example
Transaction creation date,Type,Order number,Net amount,Payout currency,Payout date,Payout ID,\
Final value fee – fixed,Final value fee – variable,Gross transaction amount,Exchange rate
26 Sept 2025,Payout,--,-38.2,GBP,--,9,--,--,-38.2,--
25 Sept 2025,Postage label,1-1,-3.5,GBP,26 Sept 2025,9,--,--,-3.5,--
24 Sept 2025,Order,1-1,26.7,GBP,26 Sept 2025,9,--,--,30,--
24 Sept 2025,Order,1-1,--,GBP,26 Sept 2025,9,-0.3,-1,--,--
24 Sept 2025,Order,1-1,--,GBP,26 Sept 2025,9,--,-2,--,--
23 Sept 2025,Order,1-2,15,GBP,26 Sept 2025,9,--,-2,22,0.75
"""
ETSY = """\
Date,Type,Title,Info,Currency,Amount,Fees & Taxes,Net,Tax Details,Status
"30 April, 2025",Deposit,"£1,015.00 sent to your bank account",,GBP,--,--,--,--
"29 April, 2025",VAT,VAT: transaction,Order #5,GBP,--,-£0.26,-£0.26,--
"29 April, 2025",Fee,Transaction fee,Order #5,GBP,--,-£1.30,-£1.30,--
"29 April, 2025",Sale,Payment for Order #5,,GBP,£20.00,--,£20.00,--
"""
WOO = """\
Transaction Id,Date / Time,Type,Deposit Currency,Amount,Fees,Net,Order #,Deposit ID,Deposit date
txn_a,"May 2, 2025 / 9:15AM",Charge,gbp,25,-0.63,24.37,41,po_1,2025-05-09
txn_b,2025-05-03 09:00:00,Reader fee,gbp,0,-2,-2,,po_1,2025-05-09
"""
SQUARE = """\
Date,Time,Time Zone,Tax,Total Collected,Cash,Fees,Net Total,Payment ID,Event Type,Deposit ID
2025-05-02,10:00:00,London,£2.00,£12.00,£0.00,(£0.21),£11.79,a,Payment,D1
2025-05-02,11:00:00,London,£1.00,£6.00,£6.00,£0.00,£6.00,b,Payment,
2025-05-02,12:00:00,London,£4.00,£24.00,£6.00,-£0.32,£23.68,c,Payment,D1
"""
SUMUP = """\
Date,Transaction ID,Transaction type,Status,Payment method,Total,Tax,Fee,Payout,Payout date,Payout ID
2025-05-02 10:00:00,T1,Sale,Successful,POS,12.0,2.0,0.2,11.8,,
2025-05-03 04:00:00,T1,Payout,Paid,,12.0,,0.2,11.8,2025-05-06,31
2025-05-02 11:00:00,T2,Sale,Successful,CASH,5.0,0.83,0.0,5.0,,
2025-05-02 12:00:00,T3,Sale,Failed,POS,7.0,1.17,0.0,,,
"""
GOCARDLESS = """\
resources.type,resources.created_at,resources.charge_date,gross_amount,gocardless_fees,app_fees,net_amount,\
currency,payouts.id,payouts.arrival_date
payment,2025-04-28 09:00:00,2025-05-02,50.00,0.70,0.10,49.20,GBP,PO1,2025-05-07
refund,2025-05-03 09:00:00,,-8.00,0.00,0.00,-8.00,GBP,PO1,2025-05-07
"""

# Provider, gross, refunds, fees, net; then each payout's stated amount and whether it is itemised.
REPORTS = [
    (STRIPE, ("stripe", 10000, -1000, -1670, 5330), [(5330, True)]),
    (STRIPE_HISTORY, ("stripe", 4000, 0, -80, 3920), [(3920, True)]),
    (PAYPAL, ("paypal", 120000, -5000, -3510, 110000), [(60000, False)]),
    (PAYPAL_FILE, ("paypal", 3000, -1000, -88, 1912), []),
    (AMAZON, ("amazon", 2400, 0, -360, 1440), [(1440, True)]),
    (AMAZON_RANGE, ("amazon", 1500, 0, -3400, -2100), [(7000, False)]),
    (SHOPIFY, ("shopify", 6000, -600, -145, 5255), [(None, True)]),
    (EBAY, ("ebay", 4650, 0, -480, 3820), [(3820, True)]),
    (ETSY, ("etsy", 2000, 0, -156, 1844), [(101500, False)]),
    (WOO, ("woopayments", 2500, 0, -263, 2237), [(None, True)]),
    (SQUARE, ("square", 3000, 0, -53, 2947), [(None, True)]),
    (SUMUP, ("sumup", 1200, 0, -20, 1180), [(None, True)]),
    (GOCARDLESS, ("gocardless", 5000, -800, -80, 4120), [(None, True)]),
]


@pytest.fixture
def read(tmp_path):
    def documents(text):
        path = tmp_path / "report.csv"
        path.write_text(text, encoding="utf-8")
        return inspect_file(path)

    return documents


def totals(report):
    shown = fields(report)
    return shown["provider"], *(shown[f"{name}_minor"] for name in ("gross", "refunds", "fees", "net"))


@pytest.mark.parametrize(("text", "expected", "payouts"), REPORTS, ids=[case[1][0] for case in REPORTS])
def test_each_platform(read, text, expected, payouts):
    [(report, verdict)] = read(text)
    assert verdict.queries == ()
    assert totals(report) == expected
    assert [(payout.stated_minor, payout.is_itemised) for payout in report.payouts] == payouts
    assert unpack(pack(report)) == report


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_columns_and_rows_and_the_separator_change_nothing(read, seed):
    chance = random.Random(seed)
    heading, *rows = csv.reader(io.StringIO(PAYPAL.lstrip("\ufeff")))
    chance.shuffle(rows)
    order = chance.sample(range(len(heading)), len(heading))
    saved = io.StringIO()
    shuffled = [[row[at] for at in order] for row in ([name.upper() for name in heading], *rows)]
    csv.writer(saved, delimiter=chance.choice(",;\t")).writerows([["My report"], [], *shuffled, []])
    [(report, verdict)] = read(saved.getvalue())
    assert (totals(report), verdict.queries) == (("paypal", 120000, -5000, -3510, 110000), ())


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (SHOPIFY.replace("58.55", "58.56"), "row-sum", 2),
        (SHOPIFY.replace("refund", "mystery"), "unknown-line-type", 3),
        (SHOPIFY.replace("60.00", "sixty"), "bad-amount", 2),
        (SHOPIFY.replace("2025-05-02", "2025-05-42"), "line-date", 3),
        (AMAZON.replace("14.4", "14.41"), "payout-sum", 2),
        (STRIPE.replace("53.30", "53.31"), "payout-sum", 5),
        (EBAY.replace("0.75", "0.85"), "row-sum", 9),
        (ETSY.replace("£1,015.00", "Money"), "bad-amount", 2),
        ("".join(row for row in PAYPAL.splitlines(True) if "P2" not in row), "running-balance", 4),
        (SQUARE.replace("£", "$"), "currency", None),
    ],
)
def test_a_fault_is_a_query_that_names_its_line(read, text, code, line):
    [(_, verdict)] = read(text)
    assert (code, line) in [(query.code, query.place.line) for query in verdict.queries]


def test_each_currency_is_a_settlement_and_a_repeated_row_counts_once(read):
    extra = "txn_e,2025-07-04 10:00:00,jpy,500,18,482,charge,\n"
    (pounds, _), (yen, _) = read(STRIPE + extra + extra)
    assert (yen.currency, yen.total_minor) == ("JPY", 482)
    assert [row.line for row in pounds.excluded] == [7]
    assert pounds.lines[0].date == date(2025, 7, 1)


def test_tax_and_orders_are_kept_with_their_lines(read):
    [(etsy, _)], [(sumup, _)], [(square, _)] = read(ETSY), read(SUMUP), read(SQUARE)
    assert [(line.order_id, line.fee_tax_minor) for line in etsy.lines[1:]] == [
        ("5", -26),
        ("5", None),
        ("5", None),
    ]
    assert [(line.date.day, line.sales_tax_minor, line.payout_id) for line in sumup.lines] == [(2, 200, "31")]
    assert [line.sales_tax_minor for line in square.lines] == [200, 300]


@pytest.mark.parametrize(
    ("text", "zone", "day"),
    [
        ("2025-06-30 23:30:00", "UTC", date(2025, 7, 1)),
        ("2025-12-31T23:30:00Z", "", date(2025, 12, 31)),
        ("2025-07-01 00:30:00 +0200", "", date(2025, 6, 30)),
        ("Jun 30, 2025 4:30:00 PM PDT", "", date(2025, 7, 1)),
        ("Jun 30, 2025 12:30:00 AM PDT", "", date(2025, 6, 30)),
        ("2025-06-30 23:30:00", "", date(2025, 6, 30)),
    ],
)
def test_dates_are_londons(text, zone, day):
    assert london_date(text, zone, "day-first") == day
