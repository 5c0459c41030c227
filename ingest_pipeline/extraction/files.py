"""From a file to the documents in it. The content chooses the reader; the name never does."""

import zipfile
import zlib
from pathlib import Path

from ingest_pipeline.extraction.formats import FORMATS
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.reading import limits
from ingest_pipeline.reading.errors import Unreadable, damaged
from ingest_pipeline.reading.source import Source

_SEND_AN_EXPORT = "Send the bank's export as CSV, a workbook, OFX, QIF, CAMT.053 or MT940."


def extract_file(path: Path, hints: Hints) -> list[Extraction]:
    """At least one Extraction. A bad file gives one that says why, never an exception."""
    source, route = Source(path), "none"
    try:
        limits.require_within(source.size, limits.MAX_FILE_BYTES, "bytes")
        chosen = next((known for known in FORMATS if known.recognises(source)), None)
        if chosen is None:
            raise _unknown(source)
        route = chosen.route
        found = chosen.read(source, hints)
        if found:
            return found
        problem = Unreadable(
            "no-statement",
            f"the file holds no bank rows with a date and an amount. {_SEND_AN_EXPORT}",
        )
    except Unreadable as error:
        problem = error
    except (zipfile.BadZipFile, zlib.error, EOFError):
        problem = damaged("this workbook, document or archive is cut short or damaged")
    except OSError as error:
        problem = Unreadable("cannot-open", f"the file cannot be opened ({error.strerror}). Send it again.")
    except Exception as error:  # one file, however odd, must not hold up the rest
        problem = Unreadable("reader-failed", f"reading stopped ({type(error).__name__}). {_SEND_AN_EXPORT}")
    return [unreadable(problem.code, str(problem), route)]


def _unknown(source: Source) -> Unreadable:
    if source.size < 4 or source.head.isspace():
        return Unreadable("empty-file", "the file is empty. Download it again, and send that copy.")
    if source.members:
        return Unreadable("unknown-format", "the file is a zip archive. Unpack it and send the files inside.")
    kind = "not a PDF, a PNG, JPEG or TIFF image, a workbook or text"
    return Unreadable("unknown-format", f"the file is {kind}. {_SEND_AN_EXPORT}")
