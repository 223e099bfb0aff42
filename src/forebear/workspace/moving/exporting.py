"""Writing an export to a folder."""

import os
import shutil
from datetime import UTC, datetime, time
from pathlib import Path

from forebear.model.errors import Refused, WriteFailed
from forebear.model.moving import Exported
from forebear.store.batch import Batch
from forebear.store.disk import cause
from forebear.workspace.context import Context
from forebear.workspace.moving.packing import File, Packer


def export_to(context: Context, folder: str | os.PathLike[str]) -> Exported:
    target = Path(os.path.realpath(folder))
    try:
        _refuse_unfit(context, target, str(folder))
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        with context.store.lock():  # so that it shows one moment
            Batch.finish_interrupted(context.store)
            files = _write_all(target, packer := Packer(context))
    except OSError as error:
        raise WriteFailed(f"Cannot write {error.filename or folder}: {cause(error)}. Nothing was exported.") from None
    warnings = packer.warnings
    if context.settings().hindsight_url:
        warnings.append("What the Hindsight server holds stays there, and is not in the export.")
    skipped = tuple(dict.fromkeys(packer.skipped))
    return Exported(str(target), files, len(packer.history), packer.outside, packer.redacted, skipped, tuple(warnings))


def _refuse_unfit(context: Context, target: Path, name: str) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Refused(f"{name} is not an empty folder. Name a new one.")
    notes = (context.root / surface.ref for surface in context.layout(context.settings()).surfaces)
    if inside := next(filter(target.is_relative_to, (context.root, context.main, context.private, *notes)), None):
        raise Refused(f"{name} is inside {inside}, where every memory would be found twice. Name a folder outside it.")


def _write_all(target: Path, packer: Packer) -> int:
    try:
        return len([_write(target, file) for file in packer.files()])
    except BaseException:
        for path in list(target.iterdir()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _write(target: Path, file: File) -> Path:
    (path := target / file.path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as opened:
        opened.write(file.data)
    if file.day:
        os.utime(path, (noon := datetime.combine(file.day, time(12), UTC).timestamp(), noon))
    return path
