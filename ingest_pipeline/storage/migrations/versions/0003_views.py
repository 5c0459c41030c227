"""Views for dashboards and SQL clients. docs/postgresql.md describes their columns."""

from alembic import op

revision = "0003"
down_revision = "0002"

_PAY_FIGURES = (
    "gross", "salary", "bonus", "rsu_vest", "expenses", "pension_sacrifice", "taxable_pay", "tax", "ni",
    "student_loan", "pension_employee", "other_deductions", "net", "employer_ni", "employer_pension",
    "ytd_gross", "ytd_taxable_pay", "ytd_tax_paid", "ytd_ni",
)  # fmt: skip

_SPELLINGS = {
    "sqlite": {
        "json": "{}",
        "field": "json_extract(fields, '$.{}')",
        "month": "date({}, 'start of month')",
        "next month": "date({}, '+1 month')",
        "tax year": "CAST(strftime('%Y', {}, '-5 days', '-3 months') AS INTEGER)",
    },
    "postgresql": {
        "json": "CAST({} AS jsonb)",
        "field": "(fields ->> '{}')",
        "month": "CAST(date_trunc('month', CAST({} AS timestamp)) AS date)",
        "next month": "CAST({} + interval '1 month' AS date)",
        "tax year": "CAST(extract(year FROM {} - 5 - interval '3 months') AS INTEGER)",
    },
}

_BALANCES = """
    SELECT account, CAST(sum(amount_minor) AS BIGINT) AS amount_minor
    FROM lines GROUP BY account HAVING sum(amount_minor) <> 0"""

_READERS = """
    SELECT b.sha256, d.original_filename AS filename, b.part + 1 AS part, b.kind, b.route, b.state,
        b.account, b.start AS start_date, b."end" AS end_date, b.rows_read
    FROM batches b JOIN documents d ON d.sha256 = b.sha256 WHERE b.state <> 'replaced'"""

_OPEN_QUERIES = """
    SELECT code, message, "end" AS date FROM queries
    UNION ALL
    SELECT 'unexplained-payee', payee || ': in suspense', max(date)
    FROM undocumented WHERE account = 'suspense' GROUP BY payee"""


def upgrade() -> None:
    spelling = _SPELLINGS[op.get_bind().dialect.name]
    views = {
        "payslips": _payslips(spelling),
        "balances": _BALANCES,
        "monthly_balances": _monthly_balances(spelling),
        "completeness": _completeness(spelling),
        "open_queries": _OPEN_QUERIES,
        "readers": _READERS,
    }
    for name, query in views.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _payslips(spelling: dict[str, str]) -> str:
    """Posting decides which are repeats, so one counts once it is posted, or recorded without an entry."""
    field = spelling["field"].format
    figures = ", ".join(f"CAST({field(f'{name}_minor')} AS BIGINT) AS {name}_minor" for name in _PAY_FIGURES)
    # One NUL would make PostgreSQL refuse the whole view.
    fields = spelling["json"].format(r"replace(r.fields, '\u0000', '\ufffd')")
    return f"""
    WITH slips AS MATERIALIZED (
        SELECT a.sha256, a.scope, a.start, {spelling["tax year"].format("a.start")} AS began,
            {fields} AS fields
        FROM acceptances a JOIN batches b ON b.id = a.batch_id JOIN readings r ON r.batch_id = b.id
        WHERE b.kind = 'payslip' AND NOT a.withdrawn AND (
            EXISTS (SELECT 1 FROM unposted_rows u WHERE u.acceptance_id = a.id AND u.fate = 'excluded')
            OR EXISTS (
                SELECT 1 FROM entries e WHERE e.acceptance_id = a.id AND e.reverses_id IS NULL
                AND NOT EXISTS (SELECT 1 FROM entries undoing WHERE undoing.reverses_id = e.id))))
    SELECT sha256, start AS pay_date, {spelling["month"].format("start")} AS month,
        CAST(began AS TEXT) || '/' || substr(CAST(began + 1 AS TEXT), 3) AS tax_year,
        {field("employer")} AS employer, {field("employee")} AS employee, {field("tax_code")} AS tax_code,
        scope = 'payroll:' AS is_own, {figures}
    FROM slips"""


def _monthly_balances(spelling: dict[str, str]) -> str:
    month = spelling["month"].format("CASE WHEN e.open_from > e.date THEN e.open_from ELSE e.date END")
    return f"""
    SELECT account, month, moved_minor,
        CAST(sum(moved_minor) OVER (PARTITION BY account ORDER BY month) AS BIGINT) AS balance_minor
    FROM (
        SELECT l.account, {month} AS month, CAST(sum(l.amount_minor) AS BIGINT) AS moved_minor
        FROM lines l JOIN entries e ON e.id = l.entry_id GROUP BY 1, 2) AS moved"""


def _completeness(spelling: dict[str, str]) -> str:
    month = spelling["month"].format
    return f"""
    WITH RECURSIVE statements AS (
        SELECT account, state, {month("start")} AS first_month, {month('"end"')} AS last_month FROM batches
        WHERE kind = 'statement' AND account IS NOT NULL AND state NOT IN ('replaced', 'set-aside')),
    months (month) AS (
        SELECT min(first_month) FROM statements
        UNION ALL
        SELECT {spelling["next month"].format("month")} FROM months
        WHERE month < (SELECT max(last_month) FROM statements)),
    counted AS (
        SELECT a.account, m.month, count(CASE WHEN s.state = 'ready' THEN 1 END) AS accepted,
            count(CASE WHEN s.state <> 'ready' THEN 1 END) AS held
        FROM (SELECT DISTINCT account FROM statements) AS a CROSS JOIN months m
        LEFT JOIN statements s ON s.account = a.account AND m.month BETWEEN s.first_month AND s.last_month
        GROUP BY a.account, m.month)
    SELECT account, month, accepted, held,
        CASE WHEN held > 0 THEN 'held' WHEN accepted > 0 THEN 'accepted' ELSE 'missing' END AS state
    FROM counted"""
