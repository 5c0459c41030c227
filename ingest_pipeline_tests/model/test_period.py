from datetime import date

import pytest

from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import Span, merged, month_span, whole_months


def days(start, end):
    return Span(date(2025, 6, start), date(2025, 6, end))


def test_months_cross_the_year_and_know_leap_days():
    span = Span(date(2023, 12, 31), date(2024, 2, 1))
    assert span.months() == ["2023-12", "2024-01", "2024-02"]
    assert whole_months(span) == (date(2023, 12, 1), date(2024, 2, 29))


@pytest.mark.parametrize("text", ["2025-13", "2025-6", "June", "2025-06-01", ""])
def test_a_month_is_written_one_way(text):
    with pytest.raises(BadInput, match="YYYY-MM"):
        month_span(text)


def test_a_span_includes_both_ends():
    assert days(1, 5).overlaps(days(5, 9))
    assert not days(1, 5).overlaps(days(6, 9))
    assert merged([days(11, 12), days(6, 9), days(1, 5), days(2, 3)]) == [days(1, 9), days(11, 12)]
