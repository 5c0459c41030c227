"""From labelled amounts to a payslip's lines and figures. A stated total that disagrees is kept as stated."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ingest_pipeline.extraction.payslip.figures import Block, Figure
from ingest_pipeline.extraction.payslip.labels import includes_sacrifice, sounds_statutory
from ingest_pipeline.model.payslip import PayLine, PaySide, Payslip
from ingest_pipeline.model.query import Query, Status

_STATUTORY = ("tax", "ni", "student_loan")
_DEDUCTED = (*_STATUTORY, "pension_employee")
_PAID = ("salary", "bonus", "rsu_vest", "expenses")
_NEVER_EARNED = ("pension_sacrifice", "other_sacrifice", "unpaid_leave")  # these come off the gross
_EMPLOYER = ("employer_ni", "employer_pension")
_NEVER_LINES = ("aside", "taxable_pay", "net", "gross", "total_deductions", "total", *_EMPLOYER)
_EMPLOYERS_OWN: dict[str | None, str] = {"ni": "employer_ni", "pension_employee": "employer_pension"}
_SIDES: dict[str | None, PaySide] = {"payments": "payment", "deductions": "deduction"}
_ROUNDING = 2  # pence
_TO_DATE = {"gross": "gross", "taxable_pay": "taxable_pay", "tax": "tax_paid", "ni": "ni"}


class Money:
    """Every figure is either a line, which moves the net pay, or a statement about the lines."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.lines: dict[PaySide, list[Figure]] = {"payment": [], "deduction": []}
        self.stated: dict[str | None, list[Figure]] = defaultdict(list)
        self.to_date: dict[str | None, list[Figure]] = defaultdict(list)
        # Blocks under a heading go first, so that a summary elsewhere is known to repeat them.
        for block in sorted(blocks, key=lambda block: block.heading not in _SIDES):
            self._sort(block, blocks)
        bare = [figure for figure in self.stated[None] if not figure.label]
        if not self.stated["net"] and len(bare) == 1:  # on stationery, the label is part of the form
            self.stated["net"] = bare
        self.stated["net"] = self.stated["net"] or self._net_under_year_to_date()
        self._unsign_deductions()

    def _sort(self, block: Block, blocks: Sequence[Block]) -> None:
        side = _SIDES.get(block.heading) or self._unheaded_side(block, blocks)
        earlier = {each: _sum(lines) for each, lines in self.lines.items()}
        for figure in block.figures:
            role = figure.role
            if block.heading == "employer":
                role = _EMPLOYERS_OWN.get(role, role if role in _EMPLOYER else "aside")
            elif role == "total" and side and not _is_subtotal(figure, self.lines[side], earlier[side]):
                role = "gross" if side == "payment" else "total_deductions"
            is_deduction = role in _STATUTORY or (role == "pension_employee" and figure.minor > 0)
            if side and is_deduction and not figure.to_date and (role in _STATUTORY or not block.heading):
                side = "deduction"
            if figure.to_date:
                self.to_date[role].append(figure)
            elif side is None or role in _NEVER_LINES or not figure.label:
                self.stated[role].append(figure)
            else:
                self.lines["payment" if role == "expenses" and self.stated["net"] else side].append(figure)
            if role == "gross" and side and not block.heading:
                side = "deduction"

    def _unheaded_side(self, block: Block, blocks: Sequence[Block]) -> PaySide | None:
        """The side that a block's first lines are on, going by their labels. None for a summary."""
        roles = [figure.role for figure in block.figures if not figure.to_date]
        known = {figure.role for lines in self.lines.values() for figure in lines if figure.minor > 0}
        if block.heading not in (None, "summary") or not roles or known & set(roles) & {*_DEDUCTED, "salary"}:
            return None
        if roles[0] in _DEDUCTED:
            return "deduction"
        if self.lines["payment"]:
            return "deduction" if set(roles) & set(_STATUTORY) else None
        top = _top(block)
        is_beside_tax = any(_top(other) == top and other.figures[0].role in _STATUTORY for other in blocks)
        return "payment" if is_beside_tax or set(roles) & {*_PAID, *_STATUTORY, "other_pay"} else None

    def _net_under_year_to_date(self) -> list[Figure]:
        """Net pay often closes the last column, whatever that column's heading."""
        return self.to_date["net"][-1:]

    def _unsign_deductions(self) -> None:
        """Some payslips print every deduction with a minus. The net pay shows whether this one does."""
        deductions = self.lines["deduction"]
        paid = _sum(self.lines["payment"] or self.stated["gross"][:1])
        if _sum(deductions) < 0 and any(net.minor == paid + _sum(deductions) for net in self.stated["net"]):
            self.lines["deduction"] = [replace(figure, minor=-figure.minor) for figure in deductions]
            totals = self.stated["total_deductions"]
            totals[:] = [replace(figure, minor=abs(figure.minor)) for figure in totals]

    def payslip(self) -> Payslip:
        moved = [figure for figure in self.lines["deduction"] if figure.role in _NEVER_EARNED]
        payments = self.lines["payment"] + [replace(figure, minor=-figure.minor) for figure in moved]
        deductions = [figure for figure in self.lines["deduction"] if figure not in moved]
        parts = {role: [figure for figure in payments if figure.role == role] for role in _PAID}
        parts |= {role: [figure for figure in deductions if figure.role == role] for role in _DEDUCTED}
        parts["other_deductions"] = [figure for figure in deductions if figure.role not in _DEDUCTED]
        parts["pension_sacrifice"] = [
            replace(figure, minor=-figure.minor)
            for figure in payments
            if figure.role == "pension_sacrifice" or (figure.role == "pension_employee" and figure.minor < 0)
        ]
        parts |= {role: self.stated[role][:1] for role in ("taxable_pay", *_EMPLOYER)}
        parts |= {f"ytd_{name}": self.to_date[role][:1] for role, name in _TO_DATE.items()}
        expenses, given_up = _sum(parts["expenses"]), _sum([f for f in payments if f.minor < 0])
        # Gross pay may be stated before a sacrifice, or without untaxed expenses.
        ways = {_sum(payments) - a - b for a in (0, expenses) for b in (0, given_up, -_sum(moved))}
        parts["gross"] = self._disagreeing("gross", ways) or payments
        if moved and not self.lines["payment"]:
            parts["gross"] = self.stated["gross"][:1] + payments
        totals = self._disagreeing("total_deductions", {_sum(self.lines["deduction"])})
        totals = totals or self.stated["total_deductions"][:1]
        parts["total_deductions"] = [replace(total, minor=total.minor - _sum(moved)) for total in totals]
        due = _sum(parts["gross"]) - _sum(deductions)
        agreeing = [figure for figure in self.stated["net"] if figure.minor == due]
        parts["net"] = self._disagreeing("net", {due, due - expenses}) or (agreeing or self.stated["net"])[:1]
        found = {f"{name}_minor": figures for name, figures in parts.items() if figures}
        values: dict[str, Any] = {name: _sum(figures) for name, figures in found.items()}
        if _holds_the_sacrifice(parts):
            values["employer_pension_minor"] -= _sum(parts["pension_sacrifice"])
        sides: dict[PaySide, list[Figure]] = {"payment": payments, "deduction": deductions}
        if not self.lines["payment"]:
            sides["payment"] = []
        return Payslip(
            route="none",
            lines=tuple(PayLine(side, f.label, f.minor, f.place) for side in sides for f in sides[side]),
            places={name: figures[0].place for name, figures in found.items()},
            queries=(*self._doubts(parts), *_unknown_deductions(parts), *_maybe_both_shares(parts)),
            **values,
        )

    def _disagreeing(self, role: str, agreeable: set[int]) -> list[Figure]:
        return [figure for figure in self.stated[role] if figure.minor not in agreeable][:1]

    def _doubts(self, parts: dict[str, list[Figure]]) -> list[Query]:
        """What the sum from gross to net would not show."""
        doubts = []
        for role in ("tax", "ni", "net", *_EMPLOYER):
            figures, name = parts[role], f"{role}_minor"
            repeats = self.stated[role] if role != "net" else []
            if any(figure.is_one_of_many for figure in figures):
                message = (
                    f"{figures[0].label!r} has several amounts, and no heading says which is this period's."
                )
            elif figures and any(abs(figure.minor) != abs(_sum(figures)) for figure in repeats):
                message = f"{figures[0].label!r} is stated twice, with different amounts."
            else:
                continue
            message += " Check the figures against the page."
            doubts.append(Query("unclear-figure", message, Status.REVIEW, None, figures[0].place, (name,)))
        return doubts


def _holds_the_sacrifice(parts: dict[str, list[Figure]]) -> bool:
    return any(
        includes_sacrifice(figure.label) and figure.minor >= _sum(parts["pension_sacrifice"])
        for figure in parts["employer_pension"]
    )


def _maybe_both_shares(parts: dict[str, list[Figure]]) -> list[Query]:
    """The legal minimum is 5% and 3%, so an employer's 8 beside a sacrifice of 5 is likely to be both."""
    sacrifice = _sum(parts["pension_sacrifice"])
    return [
        Query(
            "unclear-figure",
            f"{figure.label!r} may include the salary sacrifice, which would then be posted twice. "
            "Accept it if not, or set the employer's own share.",
            Status.REVIEW,
            place=figure.place,
            fields=("employer_pension_minor",),
        )
        for figure in parts["employer_pension"]
        if sacrifice > 0 and abs(figure.minor - sacrifice * 8 // 5) <= _ROUNDING
        if not includes_sacrifice(figure.label)
    ]


def _unknown_deductions(parts: dict[str, list[Figure]]) -> list[Query]:
    """Tax or NI under a strange or misread label would add up just as well, and go to the wrong account."""
    is_missing = (
        not (parts["tax"] or parts["ni"])
        or (not parts["tax"] and _sum(parts["ytd_tax_paid"]))
        or (not parts["ni"] and _sum(parts["ytd_ni"]))
    )
    return [
        Query(
            "unknown-deduction",
            f"the deduction {figure.label!r} may be tax or NI. Accept it if not, or set the figures.",
            Status.REVIEW,
            place=figure.place,
            fields=("other_deductions_minor",),
        )
        for figure in parts["other_deductions"]
        if figure.minor and (is_missing or sounds_statutory(figure.label))
    ][:1]


def _sum(figures: Sequence[Figure]) -> int:
    return sum(figure.minor for figure in figures)


def _is_subtotal(total: Figure, lines: Sequence[Figure], earlier: int) -> bool:
    """Of one block of deductions, where another may hold more."""
    is_of_deductions = any(line.role in _DEDUCTED for line in lines)
    return is_of_deductions and not total.to_date and total.minor == _sum(lines) - earlier


def _top(block: Block) -> float | None:
    box = block.figures[0].place.box
    return box and box[1]
