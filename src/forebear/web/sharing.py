"""The findings as one page that needs nothing else: no script, no other file, and no server."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from forebear.model.errors import Refused, WriteFailed
from forebear.model.finding import KINDS, Finding
from forebear.model.report import Report
from forebear.store.disk import cause
from forebear.web import rendering
from forebear.workspace import Workspace, times


def write(file: Path, workspace: Workspace, report: Report, findings: Sequence[Finding]) -> None:
    if file.suffix.lower() not in (".html", ".htm") and file.is_file():
        raise Refused(f"{file} exists and is not a web page, so it is left as it is. Name an .html file.")
    style = (Path(__file__).with_name("static") / "desk.css").read_text(encoding="utf-8")
    page = rendering.render(
        "report.html",
        project=workspace.root.name,
        now=times.now(),
        report=report,
        groups={kind: group for kind in KINDS if (group := [each for each in findings if each.kind == kind])},
        total=len(findings),
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    try:
        file.write_text(rendering.without_home(page), encoding="utf-8", newline="\n")
    except OSError as error:
        raise WriteFailed(f"Cannot write {file}: {cause(error)}.") from None
