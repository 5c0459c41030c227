"""Seeded damage to a file, done to its bytes or to a part inside its container."""

import io
import re
import zipfile
from collections.abc import Callable
from random import Random

from ingest_pipeline_tests.extraction.tables import zipped

Damage = Callable[[bytes, Random], bytes]

# What parsers treat specially, and figures at the edge of what a type holds.
_AWKWARD = [
    *(bytes([sign]) for sign in b"\0\t\n\r \"&'(),-./:;<>\\^|"),
    *(text.encode() for text in ("£", "²", "٣", "\ufeff", "\u2028", "e9", "NaN", "0000", "9" * 5, "9" * 25)),
]
_STREAM = re.compile(rb"(?<=\bstream\n).+?(?=endstream)", re.DOTALL)
_INSIDE = 0.75  # the share of damage that gets past a container


def _flip(data: bytes, chance: Random) -> bytes:
    at = chance.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]


def _delete(data: bytes, chance: Random) -> bytes:
    at = chance.randrange(len(data))
    return data[:at] + data[at + chance.choice([1, 1, 2, 8, 40]) :]


def _insert(data: bytes, chance: Random) -> bytes:
    at = chance.randrange(len(data))
    return data[:at] + chance.choice([*_AWKWARD, chance.randbytes(1), chance.randbytes(4)]) + data[at:]


def _truncate(data: bytes, chance: Random) -> bytes:
    return data[: chance.randrange(len(data))]


def _change_digit(data: bytes, chance: Random) -> bytes:
    at = chance.choice([found.start() for found in re.finditer(rb"\d", data)] or [0])
    return data[:at] + bytes([chance.choice(b"0123456789".replace(data[at : at + 1], b""))]) + data[at + 1 :]


def _move_line(data: bytes, chance: Random) -> bytes:
    """Lose, repeat or swap. In markup, a line also ends with each row of a table."""
    lines = re.split(rb"(?<=\n)|(?<=</row>)|(?<=tr>)|(?<=-row>)", data)
    one, other = chance.randrange(len(lines)), chance.randrange(len(lines))
    if chance.random() < 1 / 3:
        lines[one], lines[other] = lines[other], lines[one]
    else:
        lines[one] *= chance.choice([0, 2])
    return b"".join(lines)


def anywhere(data: bytes, chance: Random) -> bytes:
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        step = chance.choice([_flip, _delete, _insert, _change_digit, _move_line] * 2 + [_truncate])
        data = data and step(data, chance)
    return data


def in_zip(data: bytes, chance: Random) -> bytes:
    if chance.random() > _INSIDE:
        return anywhere(data, chance)
    with zipfile.ZipFile(io.BytesIO(data)) as container:
        members = {name: container.read(name) for name in container.namelist()}
    weights = [12 if re.search(r"(sheet\d|document|content)\.xml$", name) else 1 for name in members]
    [name] = chance.choices(list(members), weights)
    return zipped(members | {name: anywhere(members[name], chance)})


def in_pdf(data: bytes, chance: Random) -> bytes:
    """Of one whose streams are not compressed. PDFium finds the objects again when their offsets move."""
    if chance.random() > _INSIDE:
        return anywhere(data, chance)
    stream = chance.choice(list(_STREAM.finditer(data)))
    return data[: stream.start()] + anywhere(stream[0], chance) + data[stream.end() :]
