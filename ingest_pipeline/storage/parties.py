"""Suppliers and customers. One may be spelt in several ways, and its VAT number ties them together."""

from rapidfuzz import fuzz
from sqlalchemy import insert, select

from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.tables import parties

# Companies in a VAT group share a number, so the names must be alike as well.
_ALIKE = 85


class Parties:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def key_for(self, name: str, vat_number: str | None) -> str:
        number = vat_number or ""
        is_candidate = parties.c.name == name if name or not number else parties.c.vat_number == number
        if name and number:
            is_candidate |= parties.c.vat_number == number
        found = self._connection.execute(select(parties).where(is_candidate))
        known = sorted(found, key=lambda party: (party.name != name, party.vat_number != number, party.key))
        alike = (party.key for party in known if not (name and party.name) or _is_alike(party.name, name))
        key = next(alike, name or number)
        if not any((party.name, party.vat_number) == (name, number) for party in known):
            self._connection.execute(insert(parties), {"name": name, "vat_number": number, "key": key})
        return key

    def first_with(self, mark: str, key: str) -> str:
        """A mark has spaces in it, so it cannot be mistaken for a name."""
        first = self._connection.scalar(select(parties.c.key).where(parties.c.name == mark))
        if first is None:
            self._connection.execute(insert(parties), {"name": mark, "vat_number": "", "key": key})
        return key if first is None else first


def _is_alike(one: str, other: str) -> bool:
    same_digits = list(filter(str.isdigit, one)) == list(filter(str.isdigit, other))
    return same_digits and fuzz.partial_ratio(one, other) >= _ALIKE
