"""Payment platforms and marketplaces, each described by a TOML file in this folder."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files

from pydantic import Field

from ingest_pipeline.platforms.report import Report, Section, Types


class Platform(Section):
    name: str
    code: str = "1190"  # of its clearing account
    bank_names: tuple[str, ...] = ()  # how its payouts are worded on a bank statement
    invoice_names: tuple[str, ...] = ()  # how the supplier's name starts on the invoice for its fees
    fee_words: tuple[str, ...] = ()  # if it sells other things too: a fee invoice has one in its description
    types: Types = Field(default_factory=dict)  # for all of its reports, and tried before their own
    reports: tuple[Report, ...] = ()


@cache
def built_in() -> dict[str, Platform]:
    profiles = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=str)
    return {
        file.name.removesuffix(".toml"): Platform(**tomllib.loads(file.read_text(encoding="utf-8")))
        for file in profiles
    }


@cache
def with_own(profiles: str) -> dict[str, Platform]:
    """The built-in platforms and the books' own, which come as JSON of each one's key and TOML text."""
    platforms = dict(built_in())
    for key, text in json.loads(profiles or "{}").items():
        platforms[key] = own_platform(key, text)
    return platforms


def own_platform(key: str, text: str) -> Platform:
    """A profile with a built-in platform's key adds to it."""
    given = tomllib.loads(text)
    if (usual := built_in().get(key)) is None:
        return Platform.model_validate(given)
    own = Platform.model_validate({"name": usual.name, "code": usual.code} | given)
    lists = {name: value + getattr(usual, name) for name, value in own if isinstance(value, tuple)}
    return own.model_copy(update=lists)


def clearing_account(key: str) -> str:
    return f"{key}_clearing"


def payout_finder(platforms: Mapping[str, Platform]) -> Callable[[str], str | None]:
    """A function from a bank line's wording to the key of the platform that it names."""
    keys = {name.upper(): key for key, platform in platforms.items() for name in platform.bank_names}
    names = "|".join(map(re.escape, sorted(keys, key=len, reverse=True)))
    # A star after the name marks a card payment to one of the platform's sellers, or its refund.
    search = re.compile(rf"\b(?:{names})\b(?! ?\*)").search

    def find(text: str) -> str | None:
        found = search(text.upper()) if keys else None
        return keys[found[0]] if found else None

    return find
