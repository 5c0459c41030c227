"""Loads words.toml."""

import tomllib
from importlib.resources import files

WORDS: dict[str, list[str]] = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
