"""Parts a table into one set of entries for each account, product and currency."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest_pipeline.extraction.amounts import distinct_units, stands_for, units_in
from ingest_pipeline.extraction.statement import notes as noted
from ingest_pipeline.extraction.statement.arrays import convert, count, distinct, filled, matching
from ingest_pipeline.extraction.statement.columns import ACCOUNT_ROLES, MONEY_ROLES, Columns
from ingest_pipeline.extraction.statement.tables import Table
from ingest_pipeline.extraction.statement.vocabulary import mentions
from ingest_pipeline.reading.grid import Line

MOST_ACCOUNTS = 200

_KEY_ROLES = (*ACCOUNT_ROLES, "currency")
_MAIN_PRODUCT = "current"


@dataclass(frozen=True, kw_only=True)
class Part:
    """The entries of one account in one currency, and what is known of that account."""

    columns: Columns
    entries: pa.Table
    notes: Sequence[Line]
    pending_lines: Sequence[int]
    account: str | None
    product: str
    units: list[str]  # currencies, or signs such as $. More than one is a fault
    is_card: bool | None
    is_whole_table: bool

    @property
    def currency(self) -> str | None:
        return next((unit for unit in self.units if not stands_for(unit)), None)

    @property
    def possible_currencies(self) -> tuple[str, ...]:
        return stands_for(self.units[0]) if self.units else ()


def split(table: Table, entries: pa.Table) -> list[pa.Table]:
    """A row that leaves a column empty, as a total does, stays with the row above it."""
    roles = [role for role in _own_roles(table.columns, entries) if len(distinct(entries[role])) > 1]
    if (
        "account" in roles
        and "card" in table.columns.at
        and _is_card(table, entries, entries["account"][0].as_py())
    ):
        roles.remove("account")  # each cardholder has a number, and all share one account
    coded_roles = (convert(entries[role], _key, pa.string()) for role in roles)
    keys = [pc.fill_null_backward(pc.fill_null_forward(column)) for column in coded_roles]
    if not keys:
        return [entries]
    coded = pc.binary_join_element_wise(*keys, "|").combine_chunks().dictionary_encode()
    if not 1 < len(coded.dictionary) <= MOST_ACCOUNTS:
        return [entries]
    codes = np.array(coded.indices)
    return [entries.filter(codes == code) for code in range(len(coded.dictionary))]


def _key(text: str) -> str | None:
    return "card" if noted.is_card_number(text) else text.upper() or None


def _own_roles(columns: Columns, entries: pa.Table) -> list[str]:
    """The columns that describe the holder's account, and not the other party or a foreign amount."""
    roles = [role for role in _KEY_ROLES if role in columns.at and filled(entries[role]).any()]
    moving = filled(entries["date"]) & filled(entries["description"])
    if "account" in roles and 10 * count(moving & ~filled(entries["account"])) > count(moving):
        roles = [role for role in roles if role not in ("account", "sort_code")]
    if "currency" in roles:
        has_own_column = (
            sum(bool(re.search("currency$", name)) for name in columns.names if "amount" not in name) > 1
        )
        if any(not stands_for(unit) for unit in columns.units) or (
            columns.has_heading("foreign_amount") and not has_own_column
        ):
            roles.remove("currency")
    return roles


def describe(table: Table, entries: pa.Table, is_whole_table: bool) -> Part:
    columns = table.columns
    values = {role: distinct(entries[role]) for role in _own_roles(columns, entries)}
    only = {role: found[0] for role, found in values.items() if len(found) == 1}
    stated = noted.account_in(table.notes) if is_whole_table or "account" not in only else None
    listed = (
        " ".join(only[role] for role in ("sort_code", "account") if role in only)
        if "account" in only
        else None
    )
    account = stated if stated and (re.search(r"\d{4}", stated) or not listed) else listed
    is_card = _is_card(table, entries, account or next(iter(values.get("account", [])), ""))
    return Part(
        columns=columns,
        entries=entries,
        notes=table.notes,
        pending_lines=table.pending_lines,
        account=account or (_main_card(entries) if is_card else None),
        product="" if only.get("product", "").lower() == _MAIN_PRODUCT else only.get("product", ""),
        units=units_of(table, entries, values.get("currency", [])),
        is_card=is_card,
        is_whole_table=is_whole_table,
    )


def _is_card(table: Table, entries: pa.Table, account: str) -> bool | None:
    if table.columns.profile.is_card or noted.is_card_number(account):
        return True
    if noted.is_bank_number(account) or table.columns.has_heading("bank"):
        return False
    if any(mentions(text, "card") for text in noted.texts_of(table.notes)):
        return True
    on_cards = count(filled(entries["card"])) if "card" in entries.column_names else 0
    return True if 2 * on_cards >= max(len(entries), 1) and not table.columns.profile.spending else None


def _main_card(entries: pa.Table) -> str | None:
    roles = [role for role in ("account", "card") if role in entries.column_names]
    used = Counter(
        text for role in roles for text in entries[role][:1000].to_pylist() if re.search(r"\d{4}", text)
    )
    return used.most_common(1)[0][0] if used else None


def units_of(table: Table, entries: pa.Table, listed: Sequence[str] = ()) -> list[str]:
    """From the headings, a currency column's `listed` values and the figures; failing those, the notes."""
    named = [*table.columns.units, *(unit for text in listed for unit in units_in(text) or [text.upper()])]
    for role in (role for role in MONEY_ROLES if role in entries.column_names):
        decorated = entries[role].filter(matching(entries[role], r"[^\d.,+ -]"))
        named += units_in(" ".join(distinct(pc.replace_substring_regex(decorated, r"[\d.,()+ -]+", " "))))
    if all(map(stands_for, named)):
        named += noted.units_stated(table.notes)
    return distinct_units(named)
