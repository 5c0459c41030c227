"""Preview and commit an import session.

A preview is the commit itself, rolled back, so that the two can never disagree.
"""

from collections.abc import Iterator, Mapping

from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.sessions import Conflict, Resolution, Session, SessionStatus
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages import posted_journal, validated_rows
from ingest_pipeline.stages.answers import Answering
from ingest_pipeline.storage import acceptances, batches, queries, sessions, workings
from ingest_pipeline.storage.database import Connection

# The answer that each resolution gives to each query that posting can raise about a repeat.
_ANSWERS: dict[str, dict[Resolution, str]] = {
    "possible-duplicate": {"skip": "same", "mark_duplicate": "same", "force_import": "different"},
    "statements-disagree": {"skip": "leave-out", "mark_duplicate": "leave-out", "force_import": "post"},
    "possible-correction": {"skip": "set-aside", "mark_duplicate": "set-aside", "force_import": "different"},
}


def release(
    connection: Connection, settings: Settings, session: Session
) -> list[tuple[Conflict, Question | None]]:
    """Validate the session's document again and post what passes. The caller commits, or rolls back."""
    posted_journal.post(connection, settings)
    before = {question.id for question, _ in queries.stored(connection)}
    sessions.change(connection, session.id, SessionStatus.COMPLETED, is_released=True)
    validated_rows.judge_again(connection, settings, session.sha256)
    posted_journal.post(connection, settings)
    asked = (q for q, _ in queries.stored(connection) if q.code in _ANSWERS and q.id not in before)
    doubtful = [(Conflict(id=q.id, message=q.message, is_certain=False), q) for q in asked]
    return [*doubtful, *((conflict, None) for conflict in _repeats(connection, session))]


def _repeats(connection: Connection, session: Session) -> Iterator[Conflict]:
    for batch in batches.in_file(connection, session.sha256):
        acceptance = acceptances.of_batch(connection, batch.id)
        if acceptance and (positions := workings.duplicates_in(connection, acceptance.id)):
            extraction = batches.load(connection, batch.id, batch.reading_sha256)
            for position in positions:
                place, description = extraction.at(position)
                message = ", ".join(filter(None, [str(place), f'"{description}" is already in the books.']))
                yield Conflict(id=f"{batch.part}-{position}", message=message, is_certain=True)


def commit(answering: Answering, session_id: str, resolutions: Mapping[str, Resolution]) -> Session:
    connection, session = answering.connection, sessions.get(answering.connection, session_id)
    if session.is_released:
        return session
    if not session.awaits_commit:
        raise Refused(f"This import is {session.status}, so it cannot be committed.")
    conflicts = {
        conflict.id: question for conflict, question in release(connection, answering.settings, session)
    }
    _require_settled(connection, session)
    if unknown := resolutions.keys() - conflicts.keys():
        raise BadInput(f"{min(unknown)!r} is not a conflict of this import. Fetch its preview again.")
    for conflict_id, question in conflicts.items():
        resolution = resolutions.get(conflict_id)
        if question and resolution:
            _resolve(answering, session, question, resolution)
        elif question:
            raise Refused(
                f"Resolve {conflict_id} as skip, force_import or mark_duplicate: {question.message}"
            )
        elif resolution == "force_import":
            raise Refused(f"{conflict_id} is proved to repeat what is posted, and cannot be posted twice.")
    if resolutions:  # in the same transaction, so that a crash cannot leave them unposted
        validated_rows.judge_again(connection, answering.settings, session.sha256)
        posted_journal.post(connection, answering.settings)
    return sessions.get(connection, session.id)


def _require_settled(connection: Connection, session: Session) -> None:
    states = {batch.state for batch in batches.in_file(connection, session.sha256)}
    if held := states & {Status.REVIEW.value, Status.BLOCKED.value}:
        raise Refused(f"{session.filename} is {min(held)}. Settle its queries first: no resolution can.")
    if not states or not states <= set(batches.SETTLED):
        raise Refused(f"{session.filename} has to be read again. Reprocess it, and check its preview.")


def _resolve(answering: Answering, session: Session, question: Question, resolution: Resolution) -> None:
    answer = _ANSWERS[question.code][resolution]
    if answer != "set-aside":
        return answering.query(question, answer)
    # The query is about whichever of the pair arrived later, and that may be the one already posted.
    pair = question.subjects[0].split("=")
    for batch in batches.in_file(answering.connection, session.sha256):
        if batch.id == question.batch_id or batch.subject in pair:
            answering.document(batch, answer)
    return None
