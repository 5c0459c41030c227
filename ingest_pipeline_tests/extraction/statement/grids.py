"""Made-up exports, written as text."""

import csv

from ingest_pipeline.extraction.statement.interpret import interpret
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.reading.grid import Grid


def read_all(text, route="csv", **hints):
    lines = [line.strip() for line in text.strip().splitlines()]
    cells = list(csv.reader(lines, delimiter=";" if ";" in text else ","))
    return interpret(Grid(route, lambda: enumerate(cells, 1)), Hints(**hints))


def read(text, **hints):
    (statement,) = read_all(text, **hints)
    return statement


def amounts(statement):
    return [row.amount_minor for row in statement.rows]


def balances(statement):
    return [row.balance_minor for row in statement.rows]


def days(statement):
    return [row.date and row.date.isoformat() for row in statement.rows]


def codes(statement):
    return [query.code for query in statement.queries]
