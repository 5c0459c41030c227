"""A settlement report, as `ingest extract` shows it."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ingest_pipeline.cli.output import count
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.settlement import PARTS, Part, Settlement


def _totals(report: Settlement) -> dict[str, int]:
    """Figures that add up to the net. Gross and refunds are before promotions."""

    def discounts(part: Part) -> int:
        return sum(line.discount_minor for line in report.lines if part in line.parts)

    on_sales, on_refunds = discounts("sales"), discounts("refunds")
    return {
        "gross": report.sum_of("sales") - on_sales,
        "refunds": report.sum_of("refunds") - on_refunds,
        "discounts": on_sales + on_refunds,
        **{part: report.sum_of(part) for part in PARTS if part not in ("sales", "refunds", "payout")},
        "net": report.total_minor,
    }


def fields(report: Settlement) -> dict[str, Any]:
    return {
        "provider": report.provider,
        "currency": report.currency,
        **{f"{name}_minor": minor for name, minor in _totals(report).items()},
        "payouts": [asdict(payout) for payout in report.payouts],
        "excluded": [asdict(row) for row in report.excluded],
    }


def rows(report: Settlement) -> Iterator[str]:
    for line in report.lines:
        yield json.dumps(
            {
                "line": line.line,
                "date": line.date and line.date.isoformat(),
                "type": line.type,
                "description": line.description,
                "amount_minor": sum(line.parts.values()),
                "parts": line.parts,
                "sales_tax_minor": line.sales_tax_minor,
                "fee_tax_minor": line.fee_tax_minor,
                "transaction_id": line.transaction_id,
                "order_id": line.order_id,
                "payout_id": line.payout_id,
            }
        )


def describe(report: Settlement) -> list[str]:
    facts = [f"Settlement report from {report.provider}", report.currency]
    if report.span:
        facts.append(f"{spell(report.span.start)} to {spell(report.span.end)}")
    facts += [count(len(report.lines), "line"), count(len(report.payouts), "payout")]
    if report.excluded:
        facts.append(f"{count(len(report.excluded), 'row')} left out")
    figures = [
        f"{name.replace('_', ' ')} {format_minor(minor, report.currency)}"
        for name, minor in _totals(report).items()
        if minor or name == "net"
    ]
    return [", ".join(filter(None, facts)), ", ".join(figures).capitalize()]
