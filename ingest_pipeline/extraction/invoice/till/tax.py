"""Net and VAT for each rate: from the analysis table, from labelled lines, or derived. All without signs."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations

from ingest_pipeline.extraction.invoice.till.rows import Row, amounts_in, having, items_of
from ingest_pipeline.extraction.invoice.till.words import says
from ingest_pipeline.extraction.invoice.words import declares
from ingest_pipeline.model.invoice import VatLine
from ingest_pipeline.model.vat import STANDARD_RATE, vat_on, vat_within

_UK_RATES = (STANDARD_RATE, Decimal(5), Decimal(0))
_HIGHEST_RATE = 27
_SLACK = 2  # tills round each item
_MOST_COLUMNS = 4
_ITEM_CODE = re.compile(r"\d-?\s*([A-Z*])$|^(\*)")
_KEY_CODE = re.compile(r"(?<!\w)([A-Z*])(?!\w)")


def table_lines(rows: Sequence[Row]) -> list[VatLine]:
    """The lines whose net and VAT agree with their rate. A table that is printed twice counts once."""
    lines = {}
    for row in rows:
        is_analysis = row.in_tax_table or (row.rate is not None and len(row.figures) > 1)
        is_sum = row.rate is None and row.letters.startswith("tot")
        if is_analysis and not is_sum and (line := _table_line(row)) and line.net_minor:
            lines[line.rate, line.net_minor] = line
    return list(lines.values())


def _table_line(row: Row) -> VatLine | None:
    sizes = [abs(figure.minor) for figure in row.figures[-_MOST_COLUMNS:]]
    if row.rate is not None:
        return _at_rate(row, row.rate, sizes)
    # The rate may be a bare figure, or be left to the line's code.
    may_lead = len(sizes) > 2 and sizes[0] <= 100 * _HIGHEST_RATE
    if may_lead and (line := _at_rate(row, Decimal(sizes[0]) / 100, sizes[1:])):
        return line
    rates = (*_UK_RATES, *map(Decimal, re.findall(r"(?<![\d.,])\d\d?(?![\d.,])", row.text)))
    return next(filter(None, (_at_rate(row, rate, sizes) for rate in rates if len(sizes) > 1)), None)


def _at_rate(row: Row, rate: Decimal, sizes: list[int]) -> VatLine | None:
    if not rate:
        return VatLine(rate, max(sizes), 0, row.place()) if len(set(sizes) - {0}) == 1 else None
    fits = [
        (net + vat not in sizes or net not in sizes, abs(vat_on(net, rate) - vat), net, vat)
        for base, vat in permutations(sizes, 2)
        for net in (base, base - vat)
        if net > vat > 0 and abs(vat_on(net, rate) - vat) <= _SLACK
    ]
    if not fits:
        return None
    *_, net, vat = min(fits)
    # Beside a gross alone, no sum would show a penny misread.
    is_sure = net in sizes or vat == vat_within(net + vat, rate) or _reads_twice(row)
    return VatLine(rate, net, vat, row.place()) if is_sure else None


def shows_tax(rows: Sequence[Row], gross: int) -> bool:
    analysed = [row for row in rows if row.in_tax_table or (row.rate and says(row.letters, "rate_key"))]
    return bool(_tax_rows(rows, gross)) or any(
        len({figure.minor for figure in row.figures} - {0}) > 1 for row in analysed
    )


def printed_lines(rows: Sequence[Row], gross: int) -> list[VatLine]:
    """Empty unless the VAT that is shown is proved."""
    table, labelled = table_lines(rows), _tax_rows(rows, gross)
    if not table:
        return _labelled_lines(rows, labelled, gross)
    vat = sum(line.vat_minor or 0 for line in table)
    rest = gross - vat - sum(line.net_minor or 0 for line in table)
    if rest == 0:
        return table
    # Some tills leave out what bears no VAT. Then the rest must be whole items, or the VAT be totalled.
    untaxed = _gross_by_code(rows).values() if _items_add_up(rows, gross) else ()
    is_whole = rest in untaxed or any(abs(row.minor) == vat and row.rate is None for row in labelled)
    is_all_read = len(table) == sum(row.in_tax_table and row.rate is not None for row in rows)
    return [*table, VatLine(None, rest, 0)] if rest > 0 and is_whole and is_all_read else []


def _tax_rows(rows: Sequence[Row], gross: int) -> list[Row]:
    return [row for row in rows if row.role == "tax" and row.figures and 0 < abs(row.minor) < gross]


def _labelled_lines(rows: Sequence[Row], labelled: Sequence[Row], gross: int) -> list[VatLine]:
    rated = [row for row in labelled if row.rate]
    shown = list({(row.rate, abs(row.minor)): row for row in rated or labelled}.values())
    if not shown or len({row.rate for row in shown}) < len(shown):
        return []
    vat, rate = sum(abs(row.minor) for row in shown), shown[0].rate
    if any(abs(row.minor) != vat for row in labelled if row.rate is None):
        return []
    excess = vat - vat_within(gross, max(row.rate or STANDARD_RATE for row in shown))
    fits_rate = len(shown) == 1 and abs(excess) <= _SLACK
    nets = [abs(row.minor) for row in having(rows, "net")]
    if nets and gross - vat not in (*nets, sum(nets)):
        return []
    adds_up = any(abs(row.minor) + vat == gross for row in having(rows, "net", "subtotal"))
    if not (excess == 0 or adds_up or (excess <= _SLACK and all(map(_reads_twice, shown)))):
        return []
    return [VatLine(rate if fits_rate else None, gross - vat, vat, shown[0].place())]


def _reads_twice(row: Row) -> bool:
    return all(amounts_in(row.second_reading(each.word)) == [each.minor] for each in row.figures)


def derived_lines(rows: Sequence[Row], gross: int) -> list[VatLine]:
    """For a simplified invoice, which must show what was charged at each rate."""
    if any(abs(row.minor) != gross for row in having(rows, "tax") if row.rate is None):
        return []
    keys = [row for row in rows if row.rate is not None and says(row.letters, "rate_key")]
    shares = _stated_shares(keys, gross) or _coded_shares(rows, keys, gross) or _one_share(rows, gross)
    if any(row.rate not in _UK_RATES for row, _ in shares):
        return []
    taxed = [(row, share, vat_within(share, row.rate or Decimal(0))) for row, share in shares]
    return [VatLine(row.rate, share - vat, vat, row.place()) for row, share, vat in taxed]


def _stated_shares(keys: Sequence[Row], gross: int) -> list[tuple[Row, int]]:
    shares = [(row, abs(row.minor)) for row in keys if len(row.figures) == 1]
    return shares if sum(share for _, share in shares) == gross else []


def _coded_shares(rows: Sequence[Row], keys: Sequence[Row], gross: int) -> list[tuple[Row, int]]:
    key = {code[1]: row for row in keys if (code := _KEY_CODE.search(row.text))}
    by_code = _gross_by_code(rows)
    if not _items_add_up(rows, gross) or not by_code.keys() <= key.keys():
        return []
    return [(key[code], share) for code, share in by_code.items()]


def _one_share(rows: Sequence[Row], gross: int) -> list[tuple[Row, int]]:
    """Items with differing codes, or a service charge, mean that one rate does not cover it all."""
    stated = [row for row in rows if row.rate is not None and declares(row.letters, "all_at_one_rate")]
    rates = {row.rate for row in rows if row.rate is not None and row.role != "discount"}
    is_mixed = len(rates) > 1 or len(_gross_by_code(rows)) > 1 or having(rows, "extra")
    is_part_untaxed = any(declares(row.letters, "untaxed") for row in rows)
    return [(stated[0], gross)] if stated and not (is_mixed or is_part_untaxed) else []


def _items_add_up(rows: Sequence[Row], gross: int) -> bool:
    return sum(_gross_by_code(rows).values()) == gross


def _gross_by_code(rows: Sequence[Row]) -> dict[str, int]:
    sums: Counter[str] = Counter()
    for row in items_of(rows):
        code = _ITEM_CODE.search(row.text)
        sums[code[1] or code[2] if code else ""] += row.minor
    sign = -1 if sums.total() < 0 else 1
    return {code: sign * minor for code, minor in sums.items()}
