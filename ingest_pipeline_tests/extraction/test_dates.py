from datetime import date

import pytest

from ingest_pipeline.extraction.dates import find_dates, read_date
from ingest_pipeline.model.period import Span


@pytest.mark.parametrize(
    "text",
    [
        *["03/09/2026", "3/9/26", "03-09-2026", "03.09.2026", "3. 9. 2026", "3/ 9'26", "03092026"],
        *["2026-09-03", "2026/9/3", "20260903", "2026-09-03T23:30:00-05:00", "2026-09-03 6:11:59 UTC"],
        *["3 Sep 2026", "03 Sept 2026", "03-SEP-26", "03SEP26", "3rd September, 2026", "Sep 3, 2026"],
        *["Thu, 3 Sep 2026", "3 sept. 2026", "3 de septiembre de 2026", "03/09/2026 11:05 PM"],
    ],
)
def test_spellings_of_one_day(text):
    assert read_date(text) == date(2026, 9, 3)


@pytest.mark.parametrize(
    "names",
    [
        "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "gen feb mar apr mag giu lug ago set ott nov dic",
    ],
)
def test_every_month_by_name(names):
    assert [read_date(f"5 {name} 2026") for name in names.split()] == [date(2026, n, 5) for n in range(1, 13)]


@pytest.mark.parametrize("text", ["", "Pending", "31/02/2026", "09/13/2026", "12.50", "5 Jui 2026", "03 Apr"])
def test_what_is_not_a_day_is_none(text):
    assert read_date(text) is None


def test_the_order_applies_only_to_numeric_dates():
    assert read_date("03/09/2026", "month-first") == date(2026, 3, 9)
    assert read_date("2026-09-03", "month-first") == date(2026, 9, 3)


def test_a_missing_year_comes_from_the_period_and_a_printed_one_wins():
    period = Span(date(2026, 1, 15), date(2026, 2, 14))
    assert read_date("28 Dec", period=period) == date(2025, 12, 28)
    assert read_date("2 Feb", period=period) == date(2026, 2, 2)
    assert read_date("2 Feb 24", period=period) == date(2024, 2, 2)


def test_dates_in_running_text():
    assert find_dates("From 1 May 2026 to 31/05/2026, 40-11-62, 1,234.50") == ["1 May 2026", "31/05/2026"]
