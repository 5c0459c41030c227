import sqlite3
from contextlib import closing

import dagster as dg
import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.orchestration import assets, metadata

STAGES = [
    "document_index",
    "extraction_batch",
    "validated_rows",
    "settlement_decomposition",
    "posted_journal",
]


def run(defs, month, selection=None, **options):
    return dg.materialize(
        defs.assets, selection=selection, partition_key=month, raise_on_error=False, **options
    )


def shown(result, asset):
    return {
        name: value.value for name, value in result.asset_materializations_for_node(asset)[0].metadata.items()
    }


def stages_run(result):
    names = [event.asset_key.to_user_string() for event in result.get_asset_materialization_events()]
    return [name for name in names if name in STAGES]


def passed(result):
    return {check.check_name: check.passed for check in result.get_asset_check_evaluations()}


def balances(folder):
    with Books(folder) as books:
        return {found.account: found.amount_minor for found in books.balances() if found.amount_minor}


def test_a_month_goes_from_the_inbox_to_the_journal_once(defs, folder, drop):
    drop("2025-06")
    result = run(defs, "2025-06")
    assert stages_run(result) == STAGES
    assert passed(result) == {
        "contract_holds": True,
        "debits_equal_credits": True,
        "payouts_decompose": True,
        "no_open_queries": True,
        "is_complete": False,
    }
    assert shown(result, "extraction_batch")["batches"].records[0].data["total"] == "180.25"
    journal = shown(result, "posted_journal")
    # Three lines and the opening balance: 12.50 + 200.00 + 7.25 + 1,000.00.
    assert (journal["rows_posted"], journal["entries"], journal["debits"]) == (3, 4, "1,219.75 GBP")
    assert shown(run(defs, "2025-06"), "posted_journal")["entries_added"] == 0
    assert balances(folder) == {
        "current": 118025,
        "opening_balances": -100000,
        "purchases": 1975,
        "sales": -20000,
    }


def test_the_journal_alone_posts_nothing_from_a_document_that_failed(defs, folder, drop):
    drop("2025-05")
    drop("2025-06", closing="1108.25")
    run(defs, "2025-05", STAGES[:3])
    assert shown(run(defs, "2025-06", STAGES[:3]), "validated_rows")["blocked"] == 1
    result = run(defs, "2025-06", ["posted_journal"])
    assert result.success
    assert passed(result) == {"no_open_queries": False, "is_complete": False}
    assert shown(result, "posted_journal")["entries"] == 0
    assert balances(folder)["sales"] == -20000  # May's, and not June's as well


@pytest.mark.parametrize("month", ["2025-06", "2025-07"])
def test_a_breach_of_the_contract_stops_posting_from_any_month(defs, folder, drop, month):
    drop("2025-06")
    run(defs, "2025-06", STAGES[:3])
    with closing(sqlite3.connect(folder / "books.sqlite")) as database, database:
        database.execute("UPDATE batches SET state = 'blocked'")  # yet its acceptance stands
    result = run(defs, month)
    assert not result.success
    assert passed(result) == {"contract_holds": False, "debits_equal_credits": True}
    assert stages_run(result) == STAGES[:3]
    assert balances(folder) == {}


def test_a_query_is_shown_in_a_table_and_stays_out_of_the_logs(defs, drop, capfd):
    drop("2025-06", payee="MADEUP CAFE")
    instance = dg.DagsterInstance.ephemeral()
    result = run(defs, "2025-06", instance=instance)
    assert result.success
    assert "MADEUP CAFE" in shown(result, "posted_journal")["queries"].records[0].data["query"].upper()
    logs = "".join([*capfd.readouterr(), *(entry.message for entry in instance.all_logs(result.run_id))])
    assert "posted_journal" in logs
    assert not [word for word in ("MADEUP", "EXPORT-2025", "1180.25") if word in logs.upper()]


def test_a_run_started_by_hand_waits_for_a_file_that_has_just_been_dropped(defs, drop, monkeypatch):
    monkeypatch.setattr(assets, "SETTLED_SECONDS", 0.3)
    drop("2025-06")
    assert shown(run(defs, "2025-06", STAGES[:1]), "document_index")["documents"] == 1


def test_an_edit_to_the_settings_counts_without_a_reload(defs, folder, drop):
    drop("2025-06", payee="MADEUP CAFE")
    run(defs, "2025-06")
    with (folder / "ingest.toml").open("a") as settings:
        settings.write('[[rules]]\nmatch = "CAFE"\naccount = "fees"\n')
    assert passed(run(defs, "2025-06"))["no_open_queries"]
    assert balances(folder)["fees"] == 725


def test_a_long_table_says_that_it_is_cut_short():
    [(title, table)] = metadata.table("queries", ["id"], [[str(number)] for number in range(201)]).items()
    assert (title, len(table.records)) == ("queries_first_200", 200)


def test_payouts_are_shown_and_an_altered_report_stops_posting(defs, folder):
    (folder / "documents/inbox/report.csv").write_text(
        "automatic_payout_id,created_utc,currency,gross,fee,net,reporting_category\n"
        "po_a,2025-06-16 10:00:00,gbp,120.00,3.00,117.00,charge\n"
    )
    [payout] = shown(run(defs, "2025-06", STAGES[:4]), STAGES[3])["decomposed"].records
    assert (payout.data["amount"], payout.data["parts"]) == ("117.00", "sales 120.00, fees -3.00")
    with closing(sqlite3.connect(folder / "books.sqlite")) as database, database:
        for (guard,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {guard}")
        database.execute("UPDATE readings SET fields = replace(fields, '12000', '13000')")
    result = run(defs, "2025-06", STAGES[3:])
    assert (result.success, passed(result)) == (False, {"payouts_decompose": False})
    assert balances(folder) == {}


@pytest.mark.parametrize(("credit", "balances"), [("5.00", True), ("4.00", False)])
def test_a_trial_balance_is_staged_only_if_it_balances(defs, folder, credit, balances):
    raw = (
        f"Trial Balance\nExample Ltd\nAs at 30 June 2025\nAccount,Debit,Credit\nCash,5.00,\nSales,,{credit}\n"
    )
    (folder / "documents/inbox/tb.csv").write_text(raw)
    result = run(defs, "2025-06")
    assert (result.success, passed(result)["debits_equal_credits"]) == (balances, balances)
    assert (folder / "staging/trial-balance-example-ltd-2025-06.csv").exists() == balances
    assert stages_run(result) == STAGES
