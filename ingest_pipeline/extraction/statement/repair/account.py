"""The account number, which decides whose books a statement joins and which no arithmetic checks."""

from ingest_pipeline.extraction.statement.repair.looks import Scans, Spot, digits
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.statement import Statement

_FEWEST_DIGITS = 4


def doubts(scans: Scans, statement: Statement) -> list[Query]:
    account = digits(statement.account or "")
    spots = [
        Spot.of(line.page, [word])
        for line in scans.lines_outside_rows(statement)
        for word in line.words
        if len(digits(word.text)) >= _FEWEST_DIGITS and digits(word.text) in account
    ]
    readings = scans.look(spots)
    agreed = {digits(spot.text) for spot, second in readings.items() if digits(second) == digits(spot.text)}
    for spot, second in readings.items():
        # OCR miscounts a run of one digit, so only a reading of the same length is a rival.
        if digits(spot.text) not in agreed and len(digits(second)) == len(digits(spot.text)):
            message = (
                f"the account on the scan was read as {spot.text!r} and as {second!r}. "
                "Check it against the page, then accept it or send a clearer scan."
            )
            return [Query("unsure-account", message, Status.REVIEW, place=spot.place)]
    return []
