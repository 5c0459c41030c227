import runpy
from pathlib import Path

import dagster as dg
import pytest
import yaml

from ingest_pipeline import orchestration
from ingest_pipeline.model.period import month_of, today


@pytest.mark.parametrize(
    ("settings", "first"),
    [(None, "2015-01"), ("[company", "2015-01"), ('company.first_month = "2024-04"', "2024-04")],
)
def test_the_definitions_load_whatever_state_the_books_are_in(tmp_path, monkeypatch, settings, first):
    if settings:
        (tmp_path / "ingest.toml").write_text(settings)
    monkeypatch.setenv("INGEST_BOOKS", str(tmp_path))
    defs = runpy.run_module("ingest_pipeline.definitions")["defs"]
    dg.Definitions.validate_loadable(defs)
    months = defs.assets[0].partitions_def.get_partition_keys()
    assert (months[0], months[-1]) == (first, month_of(today()))
    assert [found.default_status.value for found in (*defs.sensors, *defs.schedules)] == ["RUNNING"] * 2


def test_dagster_dev_and_ingest_ui_have_the_same_settings():
    checkout, packaged = (
        yaml.safe_load((folder / "dagster.yaml").read_text())
        for folder in (Path(__file__).parents[2], Path(orchestration.__file__).parent)
    )
    assert checkout.pop("storage") == {"sqlite": {"base_dir": ".dagster"}}
    assert checkout == packaged
    assert packaged["telemetry"] == {"enabled": False}
