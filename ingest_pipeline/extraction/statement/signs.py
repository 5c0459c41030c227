"""Which way the money went. Balances cannot show it: they add up just as well with every sign reversed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest_pipeline.extraction.statement.accounts import Part
from ingest_pipeline.extraction.statement.arrangement import Arrangement, Printed
from ingest_pipeline.extraction.statement.arrays import Ints, Mask, count, matching, mostly_negative
from ingest_pipeline.extraction.statement.evidence import Evidence
from ingest_pipeline.extraction.statement.vocabulary import phrase
from ingest_pipeline.model.extraction import Hints, Spending
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.query import Place, Query, Status

_SAMPLE_ROWS = 2_000
_FACTORS = {"negative": 1, "positive": -1}


class Sign(NamedTuple):
    factor: int  # turns the file's amounts into the holder's
    settled: bool
    open_to_hints: bool = True


@dataclass(frozen=True, kw_only=True)
class Clues:
    """What bears on the sign of one column of amounts."""

    amounts: Ints
    entries: pa.Table
    is_card: bool | None
    balance_follows: bool  # the balance is proved to move with the amounts as they are printed

    @cached_property
    def values(self) -> Ints:
        return self.amounts[:_SAMPLE_ROWS]

    @cached_property
    def texts(self) -> pa.ChunkedArray:
        sample = self.entries.slice(0, _SAMPLE_ROWS)
        parts = [sample[role] for role in ("type", "description") if role in sample.column_names]
        return pc.replace_substring(pc.binary_join_element_wise(*parts, " "), "_", " ")

    def saying(self, name: str) -> Mask:
        return matching(self.texts, phrase(name))

    def lean(self, name: str) -> int:
        """How many more of the rows worded this way are positive than negative."""
        worded = self.values[self.saying(name)]
        return count(worded > 0) - count(worded < 0)


def sign_from_totals(amounts: Ints, evidence: Evidence) -> Sign | None:
    """Totals labelled as paid in and paid out say which of the rows are which."""
    stated = evidence.total("total_in"), evidence.total("total_out")
    summed = int(amounts[amounts > 0].sum()), -int(amounts[amounts < 0].sum())
    if stated[0] == stated[1] or stated not in (summed, summed[::-1]):
        return None
    return Sign(1 if stated == summed else -1, True, open_to_hints=False)


def choose_sign(clues: Clues, *, known: Spending | None, hint: Spending | None) -> Sign:
    """`known` is what the bank's profile or the file's format says."""
    if known:
        return Sign(_FACTORS[known], True, open_to_hints=False)
    rises, falls = count(clues.values > 0), count(clues.values < 0)
    repaid = clues.lean("repayment")
    # A bank account can pay a card too, so its outgoings may hold the card's words.
    spending_positive = repaid < 0 and clues.is_card is not False and clues.lean("spending") >= 0
    spending_positive &= rises >= _outgoings(clues)
    if hint:
        return Sign(_FACTORS[hint], not (spending_positive and hint == "negative" and rises > falls))
    if not rises + falls:
        return Sign(1, True)
    if spending_positive:
        thanked = matching(clues.texts, r"thank|received")[clues.values < 0].any()
        return Sign(-1, bool(clues.is_card) or bool(thanked))
    return _card_sign(clues, rises, falls, repaid) if clues.is_card else _bank_sign(clues, rises, falls)


def _outgoings(clues: Clues) -> int:
    """How many negative rows could not well be a card's repayments or refunds."""
    bought = clues.texts.filter(clues.values > 0).combine_chunks()
    refunds = pc.is_in(clues.texts, bought).to_numpy()
    credits = (clues.saying("card_credit") & ~clues.saying("spending")) | clues.saying("repayment") | refunds
    return count((clues.values < 0) & ~credits)


def _card_sign(clues: Clues, rises: int, falls: int, repaid: int) -> Sign:
    """Most of a card's rows are spending, and the rest are worded as credits."""
    factor = 1 if repaid > 0 or (falls > rises and _outgoings(clues)) or not rises else -1
    spent, credited = clues.values * factor < 0, clues.values * factor > 0
    worded = clues.saying("card_credit") | clues.saying("repayment")
    plain_spending = count(spent & (~worded | clues.saying("spending")))
    agreed = (credited & worded).any() or plain_spending >= max(3, 3 * count(credited))
    return Sign(factor, bool(agreed) and plain_spending > 0 and clues.lean("spending") * factor <= 0)


def _bank_sign(clues: Clues, rises: int, falls: int) -> Sign:
    """As printed, unless the file could be a card's, or could be leaving its signs out."""
    spending, income = clues.lean("spending"), clues.lean("income")
    is_bank = clues.is_card is False
    if is_bank and clues.balance_follows:
        return Sign(1, True)
    if not falls:
        received = count(clues.saying("income") | clues.saying("repayment"))
        settled = spending == 0 and received >= (1 if clues.balance_follows else rises)
        return Sign(-1 if spending > 0 else 1, settled)
    worded = income - spending + max(clues.lean("repayment"), 0)
    outgoings = _outgoings(clues)
    usual = falls > rises and (outgoings > 0 or falls > 2)
    if usual or is_bank:
        return Sign(1, worded >= 0 or (spending <= 0 and usual))
    settled = (worded > 0 and spending <= 0) or (worded == 0 and outgoings >= max(2, rises / 2))
    return Sign(1 if settled or worded == 0 else -1, settled)


def is_card_account(part: Part, hints: Hints) -> bool | None:
    return hints.is_card if part.is_card is None else part.is_card or hints.is_card or False


def settle_sign(
    part: Part,
    hints: Hints,
    entries: pa.Table,
    printed: Printed,
    chosen: Arrangement,
    *,
    shown: bool,
    totalled: Sign | None,
    known: Spending | None,
) -> Sign:
    """`shown`: columns or marks give each row's side. `known` is what the file's format says."""
    columns = part.columns
    is_card = is_card_account(part, hints)
    follows = chosen.fit.held > chosen.fit.broken and chosen.sense == 1
    clues = Clues(amounts=printed.amounts.values, entries=entries, is_card=is_card, balance_follows=follows)
    if shown and (columns.sides_named or "money_in" not in columns.at):
        sign = Sign(1, True, open_to_hints=chosen.sense == -1)
    elif shown and chosen.fit.proved and not is_card and not hints.spending:
        # Two unnamed columns: money in is the one that raises a bank balance.
        turned = replace(clues, amounts=clues.amounts * chosen.sense, balance_follows=True)
        return Sign(chosen.sense, choose_sign(turned, known=None, hint=None)[:2] == (1, True))
    else:
        sign = totalled or choose_sign(clues, known=known or columns.profile.spending, hint=hints.spending)
        if is_card and not sign.settled and _is_debt(printed, chosen, sign):
            sign = sign._replace(settled=True)
        if shown and not hints.spending and clues.lean("spending") >= clues.lean("income"):
            return sign._replace(settled=False)
    # A balance that rises with spending is a card's debt. Anywhere else, the columns may be back to front.
    rises_with_spending = chosen.sense * sign.factor == -1 and chosen.sense == -1
    if rises_with_spending and not (is_card or hints.spending or clues.lean("repayment") > 0):
        return Sign(sign.factor, False)
    return sign


def _is_debt(printed: Printed, chosen: Arrangement, sign: Sign) -> bool:
    """Whether a card's proved balances, read this way, are what they nearly always are: money owed."""
    ends = [chosen.placed.opening, chosen.placed.closing]
    owed = [end * sign.factor * chosen.sense for end in ends if end is not None]
    moved = printed.amounts.values.sum() != 0
    return (
        chosen.fit.proved
        and bool(moved)
        and len(owed) == 2
        and max(owed) <= 0
        and min(filter(None, ends), default=0) > 0
    )


def choose_balance_sign(part: Part, hints: Hints, printed: Printed, chosen: Arrangement, sign: Sign) -> int:
    if printed.balances_marked:
        return 1
    shows_direction = printed.balances.known.any() or printed.movements(chosen.fee_factor).sum() != 0
    if (chosen.fit.held and shows_direction) or (chosen.fit.broken and not is_card_account(part, hints)):
        return sign.factor * chosen.sense
    # One balance alone shows no direction, and a card's is nearly always a debt.
    stated = np.append(printed.balances.values, [figure.minor for figure in printed.stated])
    return -1 if (is_card_account(part, hints) or sign.factor == -1) and not mostly_negative(stated) else 1


def sign_query(printed: Printed, sign: Sign, currency: str | None) -> Query:
    row = int(np.argmax(printed.amounts.values != 0))
    amount = int(printed.amounts.values[row]) * sign.factor
    message = (
        f"The file does not show which way the money went. This row of {format_minor(abs(amount), currency)} "
        f"was read as money {'in' if amount > 0 else 'out'}. "
        "Say whether spending is negative or positive in this account's exports."
    )
    return Query("sign", message, Status.REVIEW, "V5", Place(int(printed.lines[row])))
