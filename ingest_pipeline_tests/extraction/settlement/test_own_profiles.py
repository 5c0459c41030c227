import json
import subprocess
import sys

import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.settings.file import load_settings, write_starter

PROFILE = """\
name = "Example Pay"
bank_names = ["EXAMPLE PAY"]

[[reports]]
recognised_by = [["Day", "Kind", "Gross", "Fee", "Batch"]]
fees_are = "positive"
columns = { date = ["Day"], type = ["Kind"], currency = ["Currency"], payout_id = ["Batch"] }
money = { amount = ["Gross"], fees = ["Fee"], net = ["Net"] }
types = { sales = ["Sold"] }
"""
REPORT = """\
Day,Kind,Currency,Gross,Fee,Net,Batch
2025-05-02,Sold,GBP,10.00,0.30,9.70,B1
2025-05-03,Sold,EUR,20.00,0.50,19.50,B2
"""


@pytest.fixture
def folder(tmp_path):
    write_starter(tmp_path, "Example Ltd")
    (tmp_path / "providers").mkdir()
    (tmp_path / "report.csv").write_text(REPORT)
    return tmp_path


def codes_after_a_run(folder, *files):
    with Books(folder) as books:
        books.run(files)
        return {query.code for query in books.queries()}, [batch.kind for batch in books.batches()]


def test_a_stored_file_is_read_again_when_its_profile_is_added(folder):
    assert codes_after_a_run(folder, folder / "report.csv") == ({"not-a-statement"}, ["unknown"])
    (folder / "providers" / "examplepay.toml").write_text(PROFILE)
    codes, kinds = codes_after_a_run(folder)
    assert "not-a-statement" not in codes
    assert kinds == ["settlement", "settlement"]
    assert load_settings(folder).chart["examplepay_clearing"].name == "Example Pay clearing"


def test_a_type_can_be_added_to_a_built_in_platform(folder):
    (folder / "report.csv").write_text(
        "created,currency,gross,fee,net,reporting_category\n2025-05-02,gbp,-1.00,0,-1.00,levy\n"
    )
    assert "unknown-line-type" in codes_after_a_run(folder, folder / "report.csv")[0]
    (folder / "providers" / "stripe.toml").write_text('[types]\nfees = ["levy"]\n')
    assert "unknown-line-type" not in codes_after_a_run(folder)[0]
    assert "STRIPE" in load_settings(folder).platforms["stripe"].bank_names


def test_extract_uses_the_profiles_of_the_books_that_it_is_run_in(folder):
    (folder / "providers" / "examplepay.toml").write_text(PROFILE)
    command = [
        sys.executable,
        "-c",
        "from ingest_pipeline.cli import main; main()",
        "extract",
        "--json",
        "report.csv",
    ]
    shown = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    assert [json.loads(line)["fields"]["net_minor"] for line in shown.splitlines()] == [970, 1950]


def test_a_mistake_in_a_profile_is_refused_by_name(folder):
    (folder / "providers" / "examplepay.toml").write_text(PROFILE.replace("fees_are", "fee_sign"))
    with pytest.raises(Refused, match=r"examplepay\.toml: reports\.1\.fee_sign: there is no such setting"):
        load_settings(folder)
