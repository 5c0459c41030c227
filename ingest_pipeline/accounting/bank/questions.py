"""What posting has to ask a person, in a bookkeeper's words."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from ingest_pipeline.accounting.bank.continuity import Break
from ingest_pipeline.accounting.bank.repeats import Held
from ingest_pipeline.accounting.bank.sources import Sighting, Source
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span, spell
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.workings import Undocumented


def _told(sighting: Sighting, currency: str) -> str:
    amount = format_minor(sighting.amount_minor, currency)
    return f'{amount} on {spell(sighting.day)}, "{sighting.row.description}"'


def _about(rows: list[Held], code: str, message: str, answers: tuple[str, ...]) -> Question:
    first = rows[0].sighting
    return Question(
        code=code,
        message=f"{first.source.filename}, {first.row.place}: {message}",
        span=Span(first.day, rows[-1].sighting.day),
        subjects=tuple(held.subject for held in rows),
        answers=answers,
        batch_id=first.source.batch_id,
        place=first.row.place,
    )


def about_held(rows: list[Held], currency: str) -> Iterator[Question]:
    disputed: dict[tuple[Source, Source], list[Held]] = defaultdict(list)
    for held in rows:
        if held.twin is None:
            disputed[held.sighting.source, held.against].append(held)
            continue
        message = (
            f"{_told(held.sighting, currency)}, may repeat {held.against.filename}, {held.twin.row.place} "
            f"({_told(held.twin, currency)}). It is not posted. Are they the same movement or different ones?"
        )
        yield _about([held], "possible-duplicate", message, ("same", "different"))
    for (_, against), group in disputed.items():
        more = f" and {len(group) - 1} more that month are" if len(group) > 1 else " is"
        message = (
            f"{_told(group[0].sighting, currency)},{more} not in {against.filename}, whose balances prove "
            "it complete for those dates. Not posted. Check that both files are for the same account."
        )
        yield _about(group, "statements-disagree", message, ("leave-out", "post"))


def about_break(account: str, found: Break, filenames: tuple[str, str], currency: str) -> Question:
    earlier, later = found.before.stated.span, found.after.stated.span
    amount = format_minor(abs(found.missing_minor), currency)
    side = "below" if found.missing_minor > 0 else "above"
    if earlier.end <= later.start and found.before.stated != found.after.stated:
        code, span = "missing-statement", Span(earlier.end, later.start)
        message = (
            f"{account}: {filenames[0]} ends on {spell(span.start)} and {filenames[1]} starts on "
            f"{spell(span.end)}, but the first closes {amount} {side} the balance that the second opens "
            "with. Send the statement for the days between."
        )
    else:
        code, span = "ledger-differs", Span(found.before.day, found.after.day)
        message = (
            f"{account}: at the end of {spell(span.end)} the ledger falls {amount} {side} the balance in "
            f"{filenames[1]}. It followed {filenames[0]} up to {spell(span.start)}. Settle any query on the "
            "rows between, or check that both files are for this account."
        )
    return Question(code=code, message=message, span=span, subjects=(f"{account}:{span.start}:{span.end}",))


def about_payee(payee: Undocumented, currency: str) -> Question:
    amount = format_minor(abs(payee.total_minor), currency)
    direction = "in" if payee.total_minor > 0 else "out"
    last = spell(payee.last_date)
    lines = f"{amount} {direction} on {last} is"
    if payee.lines > 1:
        lines = f"{payee.lines:,} lines up to {last}, together {amount} {direction}, are"
    return Question(
        code="unexplained-payee",
        message=f"{payee.payee}: {lines} in suspense. Which account does this payee belong to?",
        span=Span(payee.last_date, payee.last_date),
        subjects=(payee.payee,),
        answers=("ACCOUNT",),
    )


def about_opening(account: str, brought_minor: int, difference: Entry, currency: str) -> Question:
    brought, stated = (
        format_minor(m, currency) for m in (brought_minor, brought_minor + difference.lines[0][1])
    )
    message = (
        f"{account}: the opening trial balance has {brought}, but the statements open with {stated} on "
        f"{spell(difference.date)}. The difference is in opening_balances. Send the statements from the "
        "trial balance's date, or enter a journal for what had not cleared."
    )
    span = Span(difference.date, difference.date)
    return Question(code="opening-differs", message=message, span=span, subjects=(account,))


def about_early_entries(first: date, opening: date) -> Question:
    message = (
        f"The books have entries from {spell(first)}, but the opening trial balance is at {spell(opening)} "
        "and already counts them. Set aside the earlier documents, or open with an earlier trial balance."
    )
    return Question(code="before-opening", message=message, span=Span(first, opening), subjects=("opening",))
