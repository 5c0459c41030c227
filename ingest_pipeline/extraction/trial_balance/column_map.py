"""A column map: which of an export's columns hold what. Adding a package is adding a file to maps/."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from ingest_pipeline.model.errors import BadInput

Column = Literal["account", "description", "debit", "credit", "entity", "period", "currency"]
# A heading, or several of which the first that is there is used. A final * stands for any ending.
Headings = str | list[str]


class ColumnMap(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    source_system: str = ""
    map: dict[Column, Headings]
    amount_column: Headings | None = None
    amount_sign: Literal["debit_positive", "credit_positive"] = "debit_positive"
    constants: dict[Literal["entity", "period", "currency"], str] = {}
    close_period: str | None = None
    # The account's cell may hold its code, its name or both, and may have no heading.
    joined_codes: bool = False

    @model_validator(mode="after")
    def _names_the_figures(self) -> Self:
        if "account" not in self.map or not (self.amount_column or {"debit", "credit"} <= self.map.keys()):
            raise ValueError("map needs account, and either debit and credit or an amount_column")
        return self


@cache
def shipped() -> dict[str, ColumnMap]:
    """In the order to try them, which their files' names give."""
    found = sorted((files(__package__) / "maps").iterdir(), key=lambda file: file.name)
    maps = (ColumnMap.model_validate_json(file.read_bytes()) for file in found)
    return {column_map.source_system: column_map for column_map in maps}


def load(name: Path | str) -> ColumnMap:
    """A file, or the name of a shipped map."""
    if not Path(name).is_file():
        if str(name) in shipped():
            return shipped()[str(name)]
        raise BadInput(f"{name} is neither a file nor one of the shipped maps: {', '.join(shipped())}.")
    try:
        return ColumnMap.model_validate_json(Path(name).read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        problems = (": ".join([*map(str, each["loc"][:2]), each["msg"]]) for each in error.errors())
        raise BadInput(f"{name} is not a column map: {'; '.join(problems)}.") from None
