"""Suppliers and customers. One may be spelt in several ways, and its VAT number ties them together."""

from rapidfuzz import fuzz
from sqlalchemy import insert, select

from ingest_pipeline.storage.database import Connection, by_equality
from ingest_pipeline.storage.tables import parties

# Companies in a VAT group share a number, so the names must be alike as well.
_ALIKE = 85

_BY_NAME = by_equality(select(parties), name=parties.c.name)
_BY_NUMBER = by_equality(select(parties), number=parties.c.vat_number)
_ADD = insert(parties)


class Parties:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def key_for(self, name: str, vat_number: str | None) -> str:
        number = vat_number or ""
        found = self._connection.execute(_BY_NAME, {"name": name}).all() if name or not number else []
        if number and not any(party.vat_number == number for party in found):
            found = [*found, *self._connection.execute(_BY_NUMBER, {"number": number})]
        known = sorted(found, key=lambda party: (party.name != name, party.vat_number != number, party.key))
        alike = (party.key for party in known if not (name and party.name) or _is_alike(party.name, name))
        key = next(alike, name or number)
        if not any((party.name, party.vat_number) == (name, number) for party in known):
            self._connection.execute(_ADD, {"name": name, "vat_number": number, "key": key})
        return key

    def first_with(self, mark: str, key: str) -> str:
        """A mark has spaces in it, so it cannot be mistaken for a name."""
        first = self._connection.execute(_BY_NAME, {"name": mark}).first()
        if first is None:
            self._connection.execute(_ADD, {"name": mark, "vat_number": "", "key": key})
        return key if first is None else first.key


def _is_alike(one: str, other: str) -> bool:
    same_digits = list(filter(str.isdigit, one)) == list(filter(str.isdigit, other))
    return same_digits and fuzz.partial_ratio(one, other) >= _ALIKE
