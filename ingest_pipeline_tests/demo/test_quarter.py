from ingest_pipeline.demo.quarter import write_quarter


def contents(quarter):
    return {file.name: file.read_bytes() for file in quarter.files}


def test_a_seed_always_gives_the_same_bytes_and_another_gives_other_figures(tmp_path):
    first, again, other = (
        write_quarter(tmp_path / name, seed) for name, seed in zip("abc", (3, 3, 4), strict=True)
    )
    assert contents(first) == contents(again)
    assert first.balances != other.balances


def test_a_larger_quarter_over_the_new_year_balances(tmp_path):
    quarter = write_quarter(tmp_path, 5, first_month="2023-12", size=2)
    assert (str(quarter.start), str(quarter.end), len(quarter.files)) == ("2023-12-01", "2024-02-29", 52)
    assert sum(quarter.balances.values()) == 0
