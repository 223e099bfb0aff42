"""Having the machine's scheduler run `tend` every hour."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field

from forebear.model.errors import ForebearError, Refused, Unreadable
from forebear.store.lock import Lock
from forebear.workspace.context import Context

_RECORD, _SCRIPT, _LOG = "schedule.json", "schedule.sh", "schedule.log"
_FOLDERS = (
    "HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "OPENCLAW_STATE_DIR",
    "HF_HOME",
    "HF_HUB_CACHE",
    "XDG_CACHE_HOME",
)
_WORDS = ("FOREBEAR_EMBEDDINGS", "CLAUDE_CODE_PROJECT_DIR_NAME", "HF_HUB_OFFLINE")


@dataclass(frozen=True, slots=True)
class Schedule:
    scheduler: str
    project: str
    log: str
    files: dict[str, str] = field(default_factory=dict)
    """What is written, by path. Cron's line is under `crontab`."""


def installed(context: Context) -> str | None:
    """Which scheduler tends this workspace. None after a rename too, since the job still names the old folder."""
    known = _recorded(context)
    if known is None or known.project != _project(context):
        return None
    return known.scheduler if all(os.path.exists(file) for file in known.files if file != "crontab") else None


def install(context: Context, scheduler: str | None, dry_run: bool) -> Schedule:
    from forebear.formats import schedules
    from forebear.store.schedulers import SCHEDULERS

    # -P keeps the current folder off Python's path, where a project's own `forebear` could be.
    tend = [sys.executable, "-P", "-m", "forebear", "-C", _project(context), "tend"]
    script = str(context.private / _SCRIPT)
    schedules.require_writable([script, *tend])
    chosen = _chosen(context, scheduler, tend, must_work=not dry_run)
    entries = SCHEDULERS[chosen].entries(_name(context), ["/bin/sh", script, *tend])
    content = schedules.script(_variables(context), str(context.private), _LOG)
    schedule = Schedule(chosen, _project(context), str(context.private / _LOG), entries | {script: content})
    if not dry_run:
        _require_importable(context)
        with _lock(context):
            context.store.save(f"{context.store.private}/{_SCRIPT}", os.fsencode(content))
            SCHEDULERS[chosen].install(_name(context), entries)
            try:
                _remove_all(context, but=chosen)
            finally:
                context.save(_RECORD, schedule)
    return schedule


def remove(context: Context) -> list[str]:
    """Returns the schedulers that had the job. The log stays."""
    with _lock(context):
        removed = _remove_all(context)
        for name in (_RECORD, _SCRIPT):
            context.store.remove(f"{context.store.private}/{name}")
    return removed


def _remove_all(context: Context, but: str = "") -> list[str]:
    """Every scheduler is asked, since the record may be lost. Only one that is known to have the job must answer."""
    from forebear.store.schedulers import SCHEDULERS

    known, removed = _recorded(context), []
    for name, scheduler in SCHEDULERS.items():
        try:
            if name != but and scheduler.remove(_name(context)):
                removed.append(name)
        except ForebearError:
            if known and known.scheduler == name:
                raise
    return removed


def _chosen(context: Context, wanted: str | None, tend: list[str], must_work: bool) -> str:
    from forebear.store.schedulers import SCHEDULERS

    if wanted and wanted not in SCHEDULERS:
        raise Refused(f"There is no scheduler {wanted}. Choose from: {', '.join(SCHEDULERS)}.")
    if wanted and not must_work:
        return wanted
    known = _recorded(context)
    names = [wanted] if wanted else sorted(SCHEDULERS, key=lambda name: not known or name != known.scheduler)
    if found := next((name for name in names if SCHEDULERS[name].is_available()), None):
        return found
    raise Refused(
        f"Found no working {wanted or 'launchd, systemd or cron'} for this user. "
        f"Have something else run this every hour: {shlex.join(tend)}"
    )


def _variables(context: Context) -> dict[str, str]:
    """Only those that locate state, and nothing that depends on the current folder."""
    given = {name: value for name, value in os.environ.items() if value}
    folders = {name: os.path.abspath(os.path.expanduser(given[name])) for name in _FOLDERS if name in given}
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath
    words = {name: given[name] for name in _WORDS if name in given}
    return {"FOREBEAR_HOME": str(context.home), **folders, **words, "PATH": path}


def _require_importable(context: Context) -> None:
    with suppress(OSError):
        probe = [sys.executable, "-P", "-c", "import forebear"]
        if subprocess.run(probe, env=_variables(context), cwd=context.private, capture_output=True).returncode == 0:
            return
    raise Refused(f"{sys.executable} cannot import Forebear without this shell's variables. Install it with pip first.")


def _recorded(context: Context) -> Schedule | None:
    with suppress(Unreadable):  # installing or removing writes it anew
        if (known := context.load(_RECORD, Schedule, Schedule("", "", ""))).scheduler:
            return known
    return None


def _name(context: Context) -> str:
    """The private folder is one for all worktrees, and keeps its name when the project is renamed."""
    return f"forebear-{context.private.name}"


def _project(context: Context) -> str:
    """The worktrees of a bare repository have no main checkout."""
    return str(context.main if (context.main / ".git").exists() else context.root)


def _lock(context: Context) -> Lock:
    """All workspaces share one crontab."""
    return Lock(context.home / "schedule.lock")
