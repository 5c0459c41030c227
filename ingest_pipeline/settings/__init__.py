"""The settings, typed. A mistake in them is refused by name, never ignored."""

import difflib
import hashlib
import re
from calendar import monthrange
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import count, pairwise
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from ingest_pipeline.model.chart import FIRST_FREE_CODE, UK_CHART, Account, AccountType
from ingest_pipeline.model.extraction import DateOrder, Spending
from ingest_pipeline.model.period import Span, month_of, month_span, today
from ingest_pipeline.platforms import Platform, clearing_account, with_own

KEY_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"

Key = Annotated[str, StringConstraints(pattern=KEY_PATTERN)]
Currency = Annotated[str, StringConstraints(pattern="^[A-Za-z]{3}$", to_upper=True)]
Text = Annotated[str, StringConstraints(pattern=r"\S")]


def _day_of_year(text: str) -> str:
    if not _is_date(f"2000-{text}"):
        raise ValueError('write the month and day as MM-DD, such as "03-31"')
    return text


def _month(text: str) -> str:
    if not (_is_date(f"{text}-01") and text.startswith(("19", "20"))):
        raise ValueError('write the month as YYYY-MM, such as "2015-01"')
    return text


def _endpoint(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", text):
        raise ValueError('write it like "http://127.0.0.1:8080/v1", and put any key in INGEST_MODEL_KEY')
    return text


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Company(_Section):
    name: str = ""
    other_names: tuple[Text, ...] = ()  # that it trades under, or used to
    vat_number: str | None = None
    currency: Currency = "GBP"
    year_end: Annotated[str, AfterValidator(_day_of_year)] = "03-31"
    keep_years: Annotated[int, Field(ge=6, le=100)] = 6
    vat_scheme: Text = "standard"  # any other is refused by the VAT report
    date_order: DateOrder = "day-first"
    first_month: Annotated[str, AfterValidator(_month)] = "2015-01"


class AccountSettings(_Section):
    type: AccountType | None = None
    name: str | None = None
    code: str | None = None
    in_vat_return: bool | None = None
    identifiers: tuple[Text, ...] = ()
    spending: Spending | None = None
    date_order: DateOrder | None = None


class Provider(_Section):
    sales_vat_rate: Annotated[float, Field(ge=0, le=100)] | None = None
    fee_vat: Literal["exempt", "standard", "reverse_charge"] | None = None


class Rule(_Section):
    match: Text
    account: str
    direction: Literal["in", "out"] | None = None
    vat: Literal["reverse_charge", "blocked"] | None = None  # for the purchase invoices that it places


class ExchangeRate(_Section):
    currency: Currency
    month: Annotated[str, AfterValidator(_month)]
    rate: Annotated[Decimal, Field(gt=0)]  # how many of that currency make one of the company's
    source: Text


class Xero(_Section):
    journal_lines: Annotated[int, Field(ge=10)] = 300
    tax_rates: dict[str, Text] = {}  # from our name for a rate to the one in the user's Xero


class ModelSettings(_Section):
    url: Annotated[str, AfterValidator(_endpoint)]
    name: Text
    timeout_seconds: Annotated[float, Field(gt=0, le=3600)] = 120


class Settings(_Section):
    company: Company = Field(default_factory=Company)
    accounts: dict[Key, AccountSettings] = {}
    providers: dict[Key, Provider] = {}
    rules: tuple[Rule, ...] = ()
    xero: Xero = Field(default_factory=Xero)
    exchange_rates: tuple[ExchangeRate, ...] = ()
    model: ModelSettings | None = None
    profiles: str = ""  # from `own_profiles`, never from the file

    @cached_property
    def platforms(self) -> dict[str, Platform]:
        return with_own(self.profiles)

    @cached_property
    def chart(self) -> dict[str, Account]:
        return chart_with(self.accounts, self.platforms)

    @cached_property
    def statement_accounts(self) -> dict[str, AccountSettings]:
        return {key: given for key, given in self.accounts.items() if self.chart[key].has_statements}

    @model_validator(mode="after")
    def _rules_name_categories(self) -> Self:
        _ = self.chart
        for number, rule in enumerate(self.rules, 1):
            if problem := self.category_problem(rule.account):
                raise ValueError(f"rule {number}: {problem}")
        return self

    def category_problem(self, key: str) -> str | None:
        """Why a bank line cannot be posted against this account, if it cannot."""
        if key not in self.chart:
            return f"there is no account {key!r}.{suggestion(key, self.chart)} Add it as [accounts.{key}]"
        if self.chart[key].has_statements:
            return f"{key!r} is posted from its own statements. Use 'transfers' for money moved to or from it"
        return None

    def days_of(self, month: str) -> Span:
        """The first and the current month also take whatever is dated beyond them, so nothing is stranded."""
        start, end = month_span(month)
        return Span(
            date.min if month == self.company.first_month else start,
            date.max if month == month_of(today()) else end,
        )

    def year_holding(self, day: date) -> Span:
        """The accounting year."""
        month, last = map(int, self.company.year_end.split("-"))
        ends = (
            date(year, month, min(last, monthrange(year, month)[1]))
            for year in range(day.year - 1, day.year + 2)
        )
        return next(Span(before + timedelta(1), end) for before, end in pairwise(ends) if day <= end)

    def keep_until(self, period: str) -> str:
        """For a document of this month or year: counted from the end of its accounting year."""
        last_day = month_span(period if "-" in period else f"{period}-12").end
        year_end = self.year_holding(last_day).end
        return self.year_holding(
            year_end.replace(year_end.year + self.company.keep_years, day=1)
        ).end.isoformat()

    def fingerprint(self, *sections: str) -> str:
        return hashlib.sha256(repr([getattr(self, name) for name in sections]).encode()).hexdigest()[:16]


def chart_with(accounts: dict[str, AccountSettings], platforms: dict[str, Platform]) -> dict[str, Account]:
    """The standard chart, each platform's clearing account, and the books' own changes and additions."""
    clearing = [
        Account(clearing_account(key), "asset", platform.code, f"{platform.name} clearing", is_control=True)
        for key, platform in platforms.items()
    ]
    if len({account.code for account in clearing}) < len(clearing):
        raise ValueError('two platforms share a code. Give each profile its own, such as code = "1191"')
    chart = {account.key: account for account in (*UK_CHART, *clearing)}
    taken = {account.code for account in chart.values()} | {given.code for given in accounts.values()}
    for key, given in accounts.items():
        standard = chart.get(key)
        kind = given.type or (standard.type if standard else None)
        if kind is None:
            raise ValueError(f'[accounts.{key}] needs a type, such as type = "expense"')
        free_codes = (str(code) for code in count(FIRST_FREE_CODE[kind]) if str(code) not in taken)
        code = given.code or (standard.code if standard else next(free_codes))
        taken.add(code)
        name = standard.name if standard else re.sub("[-_]", " ", key).capitalize()
        usual = standard or Account(key, kind, code, name)
        in_vat_return = usual.in_vat_return if given.in_vat_return is None else given.in_vat_return
        chart[key] = replace(
            usual, type=kind, code=code, name=given.name or name, in_vat_return=in_vat_return
        )
    return chart


def suggestion(word: str, choices: Iterable[str]) -> str:
    near = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""
