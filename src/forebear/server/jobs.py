"""Asking for work in the background. A job holds only its workspace's name, and does all of its kind that waits."""

from typing import Literal

from forebear.server.calls import Call

Job = Literal["ingest", "embed", "tend"]


def defer(call: Call, job: Job) -> None:
    """Inside a write, the job commits with it, and starts only after it."""
    call.workspace._context.lease.connection().execute("SELECT defer_job(%s)", (job,))
