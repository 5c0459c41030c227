"""A few of the inputs of `python -m benchmarks.mutation`, and each kind of failure that it has found."""

import pytest

from benchmarks.mutation import inputs
from benchmarks.mutation_outcomes import Outcome, judge
from benchmarks.mutation_samples import SAMPLES
from ingest_pipeline.extraction.files import extract_file
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.validation.contract import validate
from ingest_pipeline_tests.builders import JUNE, csv_export, june
from ingest_pipeline_tests.extraction.tables import zipped

PICTURES = ("png", "jpeg", "tiff")


@pytest.fixture
def codes(file):
    def read(content):
        [document] = extract_file(file(content), Hints(spending="negative"))
        return [query.code for query in validate(document).queries]

    return read


@pytest.mark.parametrize("reader", SAMPLES)
def test_damage_gives_no_traceback_and_no_wrong_figure(file, reader):
    sample = SAMPLES[reader]()
    if reader not in PICTURES:
        assert judge(file(sample.data), sample.amounts, sample.proof) == (Outcome.SAME, "")
    for data in inputs(sample, 3 if reader in PICTURES else 8, seed=0):
        outcome, cause = judge(file(data), sample.amounts, sample.proof)
        assert outcome is not Outcome.FAILED, cause


@pytest.mark.parametrize("reader", ["csv", "mt940", "ubl", "trial-balance"])
def test_other_amounts_would_be_noticed(file, reader):
    sample = SAMPLES[reader]()
    others = [*sample.amounts[:-1], sample.amounts[-1] + 1]
    assert judge(file(sample.data), others, sample.proof)[0] is Outcome.FAILED


@pytest.mark.parametrize("newest_first", [False, True])
def test_an_export_cut_inside_its_last_amount(codes, newest_first):
    whole = csv_export(JUNE, 100_000, newest_first=newest_first)
    assert codes(whole) == []
    assert codes(whole.rpartition(",")[0][:-3]) == ["unproved"]


def test_a_last_row_whose_balance_has_slid_under_amount(codes):
    assert codes(csv_export(JUNE, 100_000) + "23/06/2025,EXAMPLE STATIONERS-7.25,1180.25") == ["unproved"]


def test_a_balance_for_each_day_is_not_taken_for_a_cut(codes):
    export = csv_export([june(13, "EXAMPLE CAFE", -300), *JUNE], 100_000)
    assert codes(export.replace(",997.00", ",")) == []


def test_a_trial_balance_cut_before_its_first_amount(codes):
    assert codes(SAMPLES["trial-balance"]().data.partition(b" Bank")[0]) == ["no-rows"]


@pytest.mark.parametrize(("label", "misread"), [(b"(PAYE)", b"(PAYA)"), (b"(National ", b"(Na4ional ")])
def test_tax_under_a_misread_label_is_not_passed_as_another_deduction(codes, label, misread):
    assert codes(SAMPLES["pdf-payslip"]().data.replace(label, misread, 1)) == ["unnamed-deduction"]


def test_a_table_of_over_a_thousand_columns(codes):
    export = csv_export(JUNE, 100_000).replace("Balance", "Balance" + "," * 1_000 + "Notes")
    assert codes(export) == []


def test_a_workbook_that_makes_calamine_panic(codes):
    *_, content = inputs(SAMPLES["xls"](), 242, seed=0)
    assert codes(content) == ["damaged-file"]


@pytest.mark.parametrize(("at", "value"), [(6, 99), (8, 1), (10, 99)], ids=["version", "encrypted", "method"])
def test_a_zip_member_that_cannot_be_unpacked(codes, at, value):
    content = bytearray(SAMPLES["docx"]().data)
    content[content.rindex(b"PK\1\2") + at] = value
    assert codes(bytes(content)) == ["damaged-file"]


@pytest.mark.parametrize("span", ["<gridSpan/>", '<gridSpan val="2x"/>'])
def test_a_word_cell_whose_span_is_no_number(codes, span):
    body = f"<body><tbl><tr><tc><tcPr>{span}</tcPr></tc></tr></tbl></body>"
    assert codes(zipped({"word/document.xml": body})) == ["damaged-file"]
