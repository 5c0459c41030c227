"""The company's own payslips are posted. Another employer's are only recorded."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ingest_pipeline.accounting.names import is_same_name, name_key, words_of
from ingest_pipeline.accounting.papers import Placement, Worked, netted, once_each
from ingest_pipeline.accounting.trade.sides import is_company
from ingest_pipeline.model.claims import Claim
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.payslip import DEDUCTIONS, Payslip
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.workings import UnpostedRow
from ingest_pipeline.settings import Company, Settings

OWN, PERSONAL = "payroll:", "personal:"

_ALIKE = 70
_MOST_MISREAD = 2  # characters of an NI number


def employer_subject(slip: Payslip) -> str:
    """What an answer about whose payslip it is also holds for."""
    return f"employer:{name_key(slip.employer)}" if slip.employer else f"employee:{name_key(_whose(slip))}"


def place_payslip(slip: Payslip, settings: Settings, decided: Decisions) -> Placement:
    company = settings.company
    wanted = {"pay_date": slip.pay_date, "employee": _whose(slip)}
    if missing := tuple(name for name, value in wanted.items() if not value):
        message = f"the payslip does not show its {' or '.join(missing).replace('_', ' ')}. Set that."
        return Placement(queries=(Query("missing-detail", message, fields=missing),))
    side = decided.value(Topic.SIDE, employer_subject(slip)) or _side(slip.employer, company)
    if side is None:
        message = (
            f"it is from {slip.employer or 'an unnamed employer'} to {_whose(slip)}. Say whether it is "
            "the company's own payslip, to be posted, or another employer's, to be recorded only."
        )
        return Placement(queries=(Query("whose-payslip", message, Status.REVIEW),))
    if side != "own":
        return Placement(PERSONAL + name_key(slip.employer))
    if company.currency != "GBP":
        message = f"a UK payslip is in GBP, and these books are in {company.currency}. Set it aside."
        return Placement(queries=(Query("currency", message, check="V8"),))
    return Placement(OWN, account="net_pay")


def _side(employer: str | None, company: Company) -> str | None:
    """A name that is like the company's may be the company, misread or shortened."""
    if is_company(employer, company):
        return "own"
    known = [name_key(name) for name in (company.name, *company.other_names) if name]
    is_unlike = all(fuzz.partial_ratio(name_key(employer), name) < _ALIKE for name in known)
    return "another" if name_key(employer) and known and is_unlike else None


def work_out(scope: str, papers: Sequence[Paper[Payslip]], _: Settings, decided: Decisions) -> Worked:
    worked = Worked()
    for series in by_employee(papers, worked, decided):
        worked.questions += _gaps(series, decided)
        for paper in series:
            if scope == OWN and (entry := _entry(paper)).lines:
                worked.entries.append(entry)
                worked.claims += [_claim(paper)] if paper.document.total_minor else []
            else:
                worked.unposted.append(UnpostedRow(paper.span.start, paper.acceptance_id, 0, "excluded"))
    return worked


def by_employee(
    papers: Sequence[Paper[Payslip]], worked: Worked, decided: Decisions
) -> list[list[Paper[Payslip]]]:
    """Each person's payslips, once each, in the order they were paid."""
    people: list[list[Paper[Payslip]]] = []
    for paper in sorted(papers, key=lambda paper: not (paper.document.ni_number and paper.document.employee)):
        theirs = next((each for each in people if _is_same_person(each[0].document, paper.document)), None)
        if theirs is None:
            people.append(theirs := [])
        theirs.append(paper)
    return [
        sorted(
            once_each(
                theirs,
                worked,
                decided,
                identity=lambda slip: slip.pay_date,
                figures=lambda slip: tuple(map(slip.sum_of, ("gross_minor", *DEDUCTIONS))),
                told=lambda slip: (
                    f"a payslip of {_whose(slip)} for net pay of {format_minor(slip.total_minor)}"
                ),
                merit=lambda slip: slip.sum_of("employer_ni_minor", "employer_pension_minor"),
            ),
            key=lambda paper: (paper.span.start, paper.document.sum_of("ytd_gross_minor", "ytd_ni_minor")),
        )
        for theirs in people
    ]


def _whose(slip: Payslip) -> str | None:
    return slip.employee or slip.ni_number


def _is_same_person(one: Payslip, other: Payslip) -> bool:
    if not (one.ni_number and other.ni_number):
        return is_same_name(one.employee, other.employee)
    if one.ni_number == other.ni_number:  # a stand-in number may be shared by people with no name in common
        names = [set(words_of(slip.employee)) for slip in (one, other)]
        return not all(names) or bool(names[0] & names[1]) or is_same_name(one.employee, other.employee)
    is_close = Levenshtein.distance(one.ni_number, other.ni_number) <= _MOST_MISREAD
    return is_close and is_same_name(one.employee, other.employee)


def _entry(paper: Paper[Payslip]) -> Entry:
    """A sacrifice is already out of the gross. It is the employer's contribution, and never a deduction."""
    slip = paper.document
    employers_pension = slip.sum_of("employer_pension_minor", "pension_sacrifice_minor")
    lines = [
        ("wages", slip.sum_of("gross_minor")),
        ("employer_ni", slip.sum_of("employer_ni_minor")),
        ("employer_pension", employers_pension),
        ("paye", -slip.sum_of("tax_minor", "ni_minor", "student_loan_minor", "employer_ni_minor")),
        ("pension", -employers_pension - slip.sum_of("pension_employee_minor")),
        ("payroll_deductions", -slip.sum_of("other_deductions_minor")),
        ("net_pay", -slip.total_minor),
    ]
    unshown = ["NI"] if slip.employer_ni_minor is None else []
    if slip.employer_pension_minor is None and (slip.pension_employee_minor or slip.pension_sacrifice_minor):
        unshown.append("pension")
    basis = "the company's own payslip"
    if unshown:
        basis += f"; it does not show the employer's {' or '.join(unshown)}, so that cost is not posted"
    return Entry(paper.span.start, f"Pay: {_whose(slip)}", netted(lines), paper.acceptance_id, 0, basis)


def _claim(paper: Paper[Payslip]) -> Claim:
    name, day = _whose(paper.document) or "", paper.span.start
    return Claim(
        party=OWN,
        key=paper.subject,
        kind="pay",
        date=day,
        amount_minor=-paper.document.total_minor,
        account="net_pay",
        name=name,
        reference="",
        acceptance_id=paper.acceptance_id,
        label=f"{'-'.join(words_of(name))}-{day}",
    )


def _gaps(series: Sequence[Paper[Payslip]], decided: Decisions) -> Iterator[Question]:
    """Each payslip proves itself, so it is posted even when the one before it is missing."""
    for before, paper in pairwise(series):
        found = _unaccounted(before.document, paper.document)
        code = "missing-payslip" if all(amount > 0 for amount in found.values()) else "year-to-date-falls"
        if not found or decided.value(Topic.NOTED, f"{code}:{paper.subject}"):
            continue
        amounts = ", ".join(f"{what} {format_minor(amount)}" for what, amount in found.items())
        between = f"{spell(before.span.start)} and {spell(paper.span.start)}"
        if code == "missing-payslip":
            message = (
                f"a payslip of {_whose(paper.document)} is missing between {between}: the year-to-date "
                f"figures hold {amounts} that no payslip shows. Send it."
            )
        else:
            message = (
                f"the year-to-date figures of {_whose(paper.document)} do not follow on between {between}: "
                f"they are out by {amounts}. Check whether a payslip was reissued."
            )
        yield paper.question(code, message, "noted")


def _unaccounted(before: Payslip, slip: Payslip) -> dict[str, int]:
    """How far each year-to-date figure is from the last one plus this period's."""
    gross, sacrifice, expenses = map(
        slip.sum_of, ("gross_minor", "pension_sacrifice_minor", "expenses_minor")
    )
    # Payrolls differ on whether the year's gross is before a sacrifice, and whether it has expenses in it.
    grosses = [gross + a - b for a in (0, sacrifice) for b in (0, expenses)]
    taxable = [] if slip.taxable_pay_minor is None else [slip.taxable_pay_minor]
    steps = {
        "gross pay": ("ytd_gross_minor", grosses + taxable),
        "taxable pay": ("ytd_taxable_pay_minor", taxable),
        "tax": ("ytd_tax_paid_minor", [slip.sum_of("tax_minor")]),
        "NI": ("ytd_ni_minor", [slip.sum_of("ni_minor")]),
    }
    found = {}
    for what, (name, ways) in steps.items():
        last, now = getattr(before, name) if before.tax_year == slip.tax_year else 0, getattr(slip, name)
        if ways and last is not None and now is not None and now - last not in ways:
            found[what] = now - last - ways[0]
    return found
