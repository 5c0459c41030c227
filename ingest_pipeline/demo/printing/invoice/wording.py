"""The labels, spellings and made-up goods of each language."""

import tomllib
from importlib.resources import files

WORDINGS: dict[str, dict[str, list[str]]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text(encoding="utf-8")
)
