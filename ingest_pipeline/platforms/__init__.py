"""Payment platforms and marketplaces, each described by a TOML file in this folder."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict


class Platform(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    name: str
    bank_names: tuple[str, ...] = ()  # how its payouts are worded on a bank statement


@cache
def built_in() -> dict[str, Platform]:
    profiles = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=str)
    return {
        file.name.removesuffix(".toml"): Platform(**tomllib.loads(file.read_text(encoding="utf-8")))
        for file in profiles
    }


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
