import os
import sys
import time
from functools import partial

import pytest

from ingest_pipeline.extraction.files import _each, extract_file, extract_files
from ingest_pipeline.model.extraction import Hints, unreadable
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.pool import Call, in_order


def test_results_keep_their_order_whatever_is_printed():
    calls = [partial(time.sleep, 0.1), partial(print, "noise", flush=True)]
    calls += [partial(pow, n, 2) for n in range(40)]
    assert list(in_order([Call(call, 60) for call in calls])) == [None, None, *(n * n for n in range(40))]


def test_a_crash_a_hang_or_a_refusal_costs_only_its_own_call():
    crash, hang = Call(partial(os._exit, 1), 60), Call(partial(time.sleep, 60), 0.2)
    refusal = Call(partial(limits.require_within, 3, 2, "pages"), 60)
    crashed, hung, refused, *rest = in_order([crash, hang, refusal, *[Call(partial(pow, 2, 3), 60)] * 4])
    assert "crashed" in str(crashed) and "too long" in str(hung) and refused.code == "over-limit"
    assert rest == [8] * 4


def test_workers_share_the_cores_between_them():
    assert list(in_order([Call(pool.cores, 60)] * pool.cores())) == [1] * pool.cores()
    assert list(in_order([Call(pool.cores, 60)])) == [pool.cores()]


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
    *found, missing = extract_files(files, None)
    assert [statement.rows.total_minor() for [statement] in found] == [-100 * n - 50 for n in range(60)]
    assert missing == alone


@pytest.mark.parametrize("count", [1, 120])
def test_a_crash_costs_only_its_own_file(tmp_path, monkeypatch, count):
    monkeypatch.setattr("ingest_pipeline.extraction.files.extract_file", crash_on_the_first)
    found = extract_files([(tmp_path / f"{number}.xml", Hints()) for number in range(count)], None)
    assert [each.queries[0].code for [each] in found] == ["reader-failed"] + ["cannot-open"] * (count - 1)


def crash_on_the_first(path, hints, password):
    return os._exit(1) if path.stem == "0" else extract_file(path, hints, password)


def test_a_file_that_takes_too_long_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("ingest_pipeline.extraction.files.extract_file", hang_on_the_first)
    monkeypatch.setattr(limits, "READING_SECONDS", 0.2)
    monkeypatch.setattr(limits, "READING_SECONDS_A_MEGABYTE", 60)
    (tmp_path / "1").write_bytes(bytes(1_000_000))
    [hung], [read] = extract_files([(tmp_path / name, Hints()) for name in "01"], None)
    assert "too long" in hung.queries[0].message and read.queries[0].code == "empty-file"


def hang_on_the_first(path, hints, password):
    return time.sleep(60) if path.stem == "0" else [unreadable("empty-file", "")]


def test_a_new_workers_first_file_is_read_without_pandas(file):
    """pyarrow looks for pandas once, so only a worker's first table can show that it is badly hidden."""
    worker, path = pool.Worker(), file("Date,Description,Amount\n2025-06-13,EXAMPLE,-1.50\n")
    calls = [Call(partial(extract_file, path, Hints()), 60), Call(has_pandas, 60)]
    [statement], is_loaded = worker.make(Call(partial(_each, calls), 60))
    worker.retire()
    assert (statement.total_minor, is_loaded) == (-150, False)


def has_pandas():
    return "pandas" in sys.modules
