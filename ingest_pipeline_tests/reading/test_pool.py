import os
import time
from functools import partial

import pytest

from ingest_pipeline.extraction.files import extract_file, extract_files
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.pool import Call, in_order


def test_results_keep_their_order_whatever_is_printed():
    calls = [partial(time.sleep, 0.1), partial(print, "noise", flush=True)]
    calls += [partial(pow, n, 2) for n in range(40)]
    assert list(in_order(Call(call, 60) for call in calls)) == [None, None, *(n * n for n in range(40))]


def test_a_crash_a_hang_or_a_refusal_costs_only_its_own_call():
    crash, hang = Call(partial(os._exit, 1), 60), Call(partial(time.sleep, 60), 0.2)
    refusal = Call(partial(limits.require_within, 3, 2, "pages"), 60)
    crashed, hung, refused, *rest = in_order([crash, hang, refusal, *[Call(partial(pow, 2, 3), 60)] * 4])
    assert "crashed" in str(crashed) and "too long" in str(hung) and refused.code == "over-limit"
    assert rest == [8] * 4


def test_a_worker_keeps_to_one_core():
    assert list(in_order([Call(pool.cores, 60)])) == [1]


@pytest.mark.skipif(os.name != "posix", reason="signal 0 only asks after a process on POSIX")
def test_stopping_early_leaves_no_worker():
    results = in_order([Call(os.getpid, 60), *[Call(partial(time.sleep, 60), 90)] * 3])
    worker = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_many_files_are_read_as_each_is_alone(file, tmp_path, monkeypatch):
    paths = [file(f"Date,Description,Amount\n2025-06-13,EXAMPLE,-{n}.50\n") for n in range(60)]
    files = [(path, Hints()) for path in [*paths, tmp_path / "gone"]]
    alone = extract_file(*files[-1])
    monkeypatch.setattr("ingest_pipeline.extraction.files.FORMATS", ())  # so only a worker can read them
    *found, missing = extract_files(files, None, list)
    assert [statement.rows.total_minor() for [statement] in found] == [-100 * n - 50 for n in range(60)]
    assert missing == alone


def test_a_crash_among_many_small_files_costs_only_its_own(tmp_path):
    paths = [tmp_path / f"{number}.xml" for number in range(120)]
    for path in paths:
        path.write_text("" if path.stem == "7" else "<CrossIndustryInvoice/>")
    found = list(extract_files([(path, Hints()) for path in paths], None, route_unless_empty))
    assert found == ["cii"] * 7 + ["reader-failed"] + ["cii"] * 112


def route_unless_empty(found):
    codes = [query.code for query in found[0].queries]
    if codes == ["empty-file"]:
        os._exit(1)
    return codes[0] if codes else found[0].route
