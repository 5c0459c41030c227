import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from ingest_pipeline.cli.views import invoice as view
from ingest_pipeline.model.extraction import unreadable
from ingest_pipeline.model.invoice import TOTALS, Invoice, Receipt, VatLine
from ingest_pipeline.model.period import today
from ingest_pipeline.model.query import Place
from ingest_pipeline.validation.contract import validate, validate_many

TOTAL = Place(page=1, box=(400, 600, 450, 610))
SOUND = Invoice(
    route="pdf-text",
    supplier_vat_number="GB123456782",
    date=date(2025, 6, 3),
    currency="GBP",
    net_minor=10_000,
    vat_minor=2_000,
    gross_minor=12_000,
    rates=(VatLine(Decimal(20), 10_000, 2_000),),
    items_minor=(4_000, 6_000),
    places={"gross_minor": TOTAL},
)
ONLY_GROSS = {"net_minor": None, "vat_minor": None, "rates": (), "items_minor": ()}


def charging(vat):
    return {"vat_minor": vat, "gross_minor": 10_000 + vat, "rates": (VatLine(Decimal(20), 10_000, vat),)}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"supplier_vat_number": None},
        {"items_minor": (4_800, 7_200)},
        charging(1_998),
        charging(0) | {"reverse_charge": True},
        ONLY_GROSS | {"items_minor": (5_000, 7_000)},
        ONLY_GROSS | {"route": "ubl"},
        ONLY_GROSS | {"amended": ("gross_minor",)},
        {"items_minor": (1,), "amended": TOTALS},
        ONLY_GROSS | {"net_minor": -10_000, "vat_minor": -2_000, "gross_minor": -12_000},
    ],
)
def test_ready(changes):
    assert validate(replace(SOUND, **changes)).queries == ()


@pytest.mark.parametrize(
    ("changes", "code", "status"),
    [
        ({"date": None}, "no-date", "blocked"),
        ({"gross_minor": None}, "no-total", "blocked"),
        ({"date": date(1925, 6, 3)}, "date-too-old", "blocked"),
        ({"date": today() + timedelta(9)}, "date-in-future", "review"),
        ({"tax_point": date(2024, 6, 3)}, "tax-point-apart", "review"),
        ({"currency": "XXX"}, "unknown-currency", "blocked"),
        ({"gross_minor": 12_001}, "does-not-add-up", "blocked"),
        ({"gross_minor": 12_001, "amended": TOTALS}, "does-not-add-up", "blocked"),
        (charging(1_997), "vat-rate", "blocked"),
        (ONLY_GROSS | {"net_minor": 2_000, "vat_minor": 10_000}, "vat-rate", "review"),
        (ONLY_GROSS | {"net_minor": 13_000, "vat_minor": -1_000}, "mixed-signs", "blocked"),
        ({"rates": (*SOUND.rates, VatLine(Decimal(0), 500, 0))}, "rates-total", "blocked"),
        ({"items_minor": (4_000, 6_001)}, "lines-total", "blocked"),
        (ONLY_GROSS, "unproved", "review"),
        ({"vat_minor": None, "rates": ()}, "unproved", "review"),
        ({"vat_is_derived": True, "items_minor": ()}, "unproved", "review"),
        ({"vat_is_derived": True}, "unproved", "review"),
        (ONLY_GROSS | {"route": "ubl", "gross_minor": 10**30}, "too-large", "blocked"),
    ],
)
def test_held(changes, code, status):
    verdict = validate(replace(SOUND, **changes))
    [query] = verdict.queries
    assert (query.code, verdict.status, query.place) == (code, status, TOTAL)
    assert query.fields
    assert query.check is None or verdict.checks[query.check] == "failed"


def test_a_query_names_the_figures_and_the_difference():
    [query] = validate(replace(SOUND, gross_minor=21_000)).queries
    assert "reads 210.00, but net 100.00 plus VAT 20.00 is 120.00, a difference of 90.00" in query.message


def test_a_receipts_proof_is_left_to_its_reader():
    assert validate(Receipt(route="image", date=date(2025, 6, 3), gross_minor=450)).status == "ready"


def test_each_document_of_a_batch_gets_its_own_verdict():
    chance = random.Random(4)
    errors = [chance.random() < 0.5 for _ in range(300)]
    documents = [replace(SOUND, **{chance.choice(TOTALS): 0}) if error else SOUND for error in errors]
    first, *verdicts = validate_many([unreadable("empty-file", "the file is empty."), *documents])
    assert [query.code for query in first.queries] == ["empty-file"]
    assert [verdict.status == "ready" for verdict in verdicts] == [not error for error in errors]


@pytest.mark.parametrize(
    ("changes", "at_stake"),
    [
        ({}, None),
        ({"supplier_vat_number": "GB123456789"}, 2_000),
        ({"supplier_vat_number": "DE123456789"}, None),
        (ONLY_GROSS, 2_000),
        (ONLY_GROSS | {"supplier_vat_number": None}, None),
    ],
)
def test_vat_at_stake(changes, at_stake):
    invoice = replace(SOUND, **changes)
    assert view.fields(invoice)["vat_at_stake_minor"] == at_stake
    assert ("VAT at stake: 20.00" in view.describe(invoice)[-1]) == bool(at_stake)
