"""ingest.toml and the profiles beside it: reading them, and adding to the settings."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from pydantic import (
    ValidationError,
)

from ingest_pipeline.model.chart import FIRST_FREE_CODE
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.platforms import own_platform
from ingest_pipeline.settings import KEY_PATTERN, Settings

FILENAME = "ingest.toml"
PROFILES_FOLDER = "providers"


def load_settings(folder: Path) -> Settings:
    path = folder / FILENAME
    if not path.is_file():
        raise Refused(
            f"{folder} holds no {FILENAME}. Start books there with `ingest init`, "
            "or choose others with --books or INGEST_BOOKS."
        )
    return _parse(path.read_bytes(), path)


def own_profiles(folder: Path) -> str:
    """The books' own platform profiles, checked, in a form that can be stored and sent to a worker."""
    texts = {}
    for path in sorted((folder / PROFILES_FOLDER).glob("[!.]*.toml")):
        key = path.stem.lower()
        if not re.fullmatch(KEY_PATTERN, key):
            raise Refused(f"{path}: name a profile with letters, digits, hyphens and underscores.")
        with _refusing_mistakes(path):
            texts[key] = path.read_text(encoding="utf-8-sig")
            own_platform(key, texts[key])
    return json.dumps(texts) if texts else ""


def _parse(data: bytes, path: Path) -> Settings:
    profiles = own_profiles(path.parent)
    with _refusing_mistakes(path):
        given = tomllib.loads(data.decode("utf-8-sig"))
        if "profiles" in given:
            raise Refused(f"{path}: profiles: there is no such setting.")
        return Settings.model_validate(given | {"profiles": profiles})


@contextmanager
def _refusing_mistakes(path: Path) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problems = (
            ": ".join(filter(None, [_where(problem["loc"]), problem["msg"]]))
            .replace("Value error, ", "")
            .replace("Extra inputs are not permitted", "there is no such setting")
            .replace("a valid tuple", "a list, in square brackets")
            for problem in error.errors()
        )
        raise Refused(f"{path}: {'; '.join(problems)}.") from None
    except ValueError as error:
        raise Refused(f"{path} is not valid TOML in UTF-8: {error}.") from None


def _where(location: tuple[int | str, ...]) -> str:
    """People count from one."""
    return ".".join(str(part + 1) if isinstance(part, int) else part for part in location)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\u{ord(found[0]):04x}", text) + '"'


def account_table(key: str, kind: str) -> str:
    if kind not in FIRST_FREE_CODE or not re.fullmatch(KEY_PATTERN, key):
        raise BadInput(
            f"A new account is TYPE:KEY. TYPE is one of {', '.join(FIRST_FREE_CODE)}, "
            "and KEY is letters, digits, hyphens and underscores."
        )
    return f'\n[accounts.{key}]\ntype = "{kind}"\n'


def rule_table(match: str, account: str) -> str:
    return f"\n[[rules]]\nmatch = {_quoted(match)}\naccount = {_quoted(account)}\n"


def settings_with(folder: Path, addition: str) -> Settings:
    """What the settings would be with this at the end of the file."""
    path = folder / FILENAME
    return _parse(path.read_bytes() + addition.encode(), path)


def append(folder: Path, addition: str) -> None:
    """The rest of the file, with its comments, stays as it was typed."""
    with (folder / FILENAME).open("ab") as file:
        file.write(addition.encode())


def write_starter(folder: Path, company_name: str) -> None:
    starter = files(__package__).joinpath("starter.toml").read_text(encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with (folder / FILENAME).open("x", encoding="utf-8") as file:
            file.write(starter.replace('name = ""', f"name = {_quoted(company_name)}"))
    except FileExistsError:
        raise Refused(f"{folder} already holds a set of books.") from None
