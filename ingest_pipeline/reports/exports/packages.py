"""What Xero and QuickBooks exports share: send only what is new, in files that the package will take."""

import csv
import io
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.model.cells import as_text, one_line
from ingest_pipeline.model.entry import Line, entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.results import Exported
from ingest_pipeline.reports.exports.sources import Sources
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import ledger, sent
from ingest_pipeline.storage.files import written_atomically
from ingest_pipeline.storage.ledger import Posting
from ingest_pipeline.storage.workspace import Workspace

Row = Sequence[str]


class Item(NamedTuple):
    """A standing entry as the other package needs it. A bank line is only its movement."""

    ref: str
    kind: str  # bank, purchase, sale or journal
    day: str
    description: str
    lines: tuple[Line, ...]
    party: str = ""
    number: str = ""
    due: str = ""

    @property
    def key(self) -> str:
        """Posting a bank line again, with another category or from another file, does not make it new."""
        return json.dumps([self.kind, self.day, self.lines, "" if self.kind == "bank" else self.description])

    @property
    def text(self) -> str:
        return cell(self.description)

    def reversal(self) -> "Item":
        return self._replace(
            ref=f"{self.ref}-R",
            description=f"Reversal: {self.description}",
            lines=tuple((account, -amount) for account, amount in self.lines),
            number=f"{self.number or self.ref}-R",
        )


@dataclass(frozen=True)
class Form:
    """One kind of file that a package imports."""

    header: str
    most_rows: int
    most_bytes: int = 10**9


# From an item to its file's name, its form and its rows, which are never parted.
Router = Callable[[Item, Settings], tuple[str, Form, list[Row]]]


def cell(text: str) -> str:
    return as_text(one_line(text))


def british(day: str) -> str:
    return f"{date.fromisoformat(day):%d/%m/%Y}"


def figure(minor: int, settings: Settings) -> str:
    return format_minor(minor, settings.company.currency, grouped=False)


def _item(posting: Posting, sources: Sources) -> Item:
    entry, kind = posting.entry, posting.scope.partition(":")[0]
    item = Item(
        entry_ref(posting.id), "journal", posting.book_date.isoformat(), entry.description, entry.lines
    )
    if posting.scope.startswith(BANK):
        return item._replace(kind="bank", day=entry.date.isoformat(), lines=entry.lines[:1])
    invoice = (
        sources.reading(entry.acceptance_id) if entry.acceptance_id and kind in ("purchase", "sale") else None
    )
    if not isinstance(invoice, Invoice) or not any(key in ("creditors", "debtors") for key, _ in entry.lines):
        return item
    party = (invoice.customer if kind == "sale" else invoice.supplier) or "Unnamed"
    return item._replace(kind=kind, party=party, number=invoice.number or "", due=str(invoice.due_date or ""))


def _changes(
    items: Iterable[Item], already: Mapping[str, tuple[int, str]], span: Span
) -> list[tuple[Item, int]]:
    """Each item to send (1) or to take back (-1)."""
    unmatched = Counter({key: count for key, (count, _) in already.items()})
    changes = []
    for item in items:
        unmatched[item.key] -= 1
        if unmatched[item.key] < 0:
            changes.append((item, 1))
    for key in (+unmatched).elements():
        item = Item(*json.loads(already[key][1]))
        changes.append((item._replace(lines=tuple((account, amount) for account, amount in item.lines)), -1))
    return sorted(
        (c for c in changes if span.holds(date.fromisoformat(c[0].day))), key=lambda c: (c[0].day, c[1])
    )


def export(
    workspace: Workspace, target: str, route: Router, out: Path, span: Span, *, everything: bool
) -> Exported:
    """The record of what was sent commits only once the files are in place."""
    with workspace.database.write() as connection:
        sources = Sources(connection)
        items = (_item(posting, sources) for posting in ledger.standing(connection))
        changes = _changes(items, {} if everything else sent.standing(connection, target), span)
        groups: dict[tuple[str, Form], list[list[Row]]] = defaultdict(list)
        for item, sign in changes:
            name, form, rows = route(item if sign > 0 else item.reversal(), workspace.settings)
            groups[name, form].append(rows)
        number = sent.next_number(connection, target)
        texts = {
            out / f"{target}-{number:03}-{name}-{part}.csv": text
            for (name, form), entries in groups.items()
            for part, text in enumerate(_files(form, entries), 1)
        }
        for path, text in texts.items():
            with written_atomically(path) as temporary:
                temporary.write_text(text, encoding="utf-8", newline="")
        if not everything:
            sent.record(
                connection, target, number, [(item.key, json.dumps(item), sign) for item, sign in changes]
            )
    withdrawn = sum(sign < 0 for _, sign in changes)
    return Exported(files=list(texts), entries=len(changes) - withdrawn, reversals=withdrawn)


def _files(form: Form, entries: list[list[Row]]) -> Iterator[str]:
    header = form.header + "\r\n"
    texts, rows, size = [header], 1, len(header)
    for entry in entries:
        csv.writer(buffer := io.StringIO()).writerows(entry)
        length = len(buffer.getvalue().encode())
        if len(entry) >= form.most_rows:
            raise Refused(f"One entry has {len(entry)} lines, and a file can hold {form.most_rows - 1}.")
        if rows + len(entry) > form.most_rows or size + length > form.most_bytes:
            yield "".join(texts)
            texts, rows, size = [header], 1, len(header)
        texts.append(buffer.getvalue())
        rows, size = rows + len(entry), size + length
    yield "".join(texts)
