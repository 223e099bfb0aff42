"""Who is asking, and whether they may. It is settled before a body is read."""

import asyncio
import os
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

import anyio
from starlette.requests import Request

from forebear.model.errors import BadSetting
from forebear.server.refusals import TooOften
from forebear.server.tokens import Token, Tokens
from forebear.store.postgres.database import Database

T = TypeVar("T")

GATE_THREADS, WORK_THREADS = 4, 12
CONNECTIONS = GATE_THREADS + WORK_THREADS
"""No thread holds two, so none ever waits for one. Further requests wait for a thread, holding nothing."""
_WRITERS = 2
_COUNT = """
INSERT INTO rates VALUES (%s, %s, floor(extract(epoch FROM now()) / 60), 1) ON CONFLICT (workspace, token) DO UPDATE
SET minute = greatest(rates.minute, excluded.minute),
requests = CASE WHEN excluded.minute > rates.minute THEN 1 ELSE rates.requests + 1 END
RETURNING requests, 60 - floor(extract(second FROM now()))::integer
"""


class Gate:
    def __init__(self, database: Database) -> None:
        stated = os.environ.get("FOREBEAR_RATE_LIMIT", "").strip() or "6000"
        if not (stated.isascii() and stated.isdigit() and len(stated) < 10):
            raise BadSetting("FOREBEAR_RATE_LIMIT must be a whole number of requests a minute, or 0 for no limit.")
        self.most_a_minute, self._database = int(stated), database
        self._threads = anyio.CapacityLimiter(GATE_THREADS)
        self._writers = WeakValueDictionary[str, asyncio.Semaphore]()

    async def admit(self, request: Request) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        return await self.admit_by(request, lambda: Tokens(self._database).verify(secret))

    async def admit_by(self, request: Request, find: Callable[[], Token]) -> Token:
        def identify() -> Token:
            token: Token = find()
            request.state.token = token
            self._count(token)
            return token

        return await self.run(identify)

    async def run(self, work: Callable[[], T]) -> T:
        """For quick queries, which then never wait behind slow requests."""
        return await anyio.to_thread.run_sync(work, limiter=self._threads)

    def writers(self, workspace: str) -> asyncio.Semaphore:
        """A workspace's writes go one at a time anyway. Waiting here leaves the threads to everybody else."""
        return self._writers.setdefault(workspace, asyncio.Semaphore(_WRITERS))

    def _count(self, token: Token) -> None:
        if not self.most_a_minute:
            return
        with self._database.lend(token.workspace) as connection:
            [(requests, seconds)] = connection.execute(_COUNT, (token.workspace, token.id))
        if requests > self.most_a_minute:
            message = f"A token can make {self.most_a_minute:,} requests a minute. Try again in {seconds} s."
            raise TooOften(message, seconds)


def is_from_another_site(request: Request) -> bool:
    """Only browsers send an Origin."""
    origin = request.headers.get("origin")
    return origin is not None and origin.lower().partition("://")[2] != request.headers.get("host", "").lower()
