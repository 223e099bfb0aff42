"""Reading a request, within its limits."""

import json
import re

from starlette.requests import ClientDisconnect, Request

from forebear.model.errors import Refused
from forebear.server.calls import MOST_BULK_BYTES
from forebear.server.refusals import TooLarge

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_DEEPEST = 64


async def read(request: Request, most: int) -> bytes:
    """What is over the limit is read and dropped, for a while, since many clients cannot listen until they are done."""
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) <= most:
                chunks.append(chunk)
            elif size > 2 * MOST_BULK_BYTES:
                break
    except ClientDisconnect:
        raise Refused("The request was cut short.") from None
    if size > most:
        raise TooLarge(f"This route takes at most {most / 2**20:g} MiB, so nothing was done. Send it in smaller parts.")
    return b"".join(chunks)


def parse(body: bytes, *, carries_files: bool) -> object:
    """A file may hold anything, and so may its name."""
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        raise Refused("The body is not valid JSON in UTF-8.") from None
    if not carries_files:
        refuse_oddities(value)
    return value


def refuse_oddities(value: object, depth: int = 0) -> None:
    if depth > _DEEPEST:
        raise Refused(f"The request is nested more than {_DEEPEST} deep.")
    if isinstance(value, str) and _NOT_TEXT.search(value):
        raise Refused("The request holds a NUL or half of a surrogate pair, which is not text.")
    if isinstance(value, int) and abs(value) >= 2**63:
        raise Refused("The request holds a whole number of more than 63 bits.")
    if isinstance(value, float) and value - value != 0:
        raise Refused("The request holds a number that is not finite.")
    if isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            refuse_oddities(part, depth + 1)
