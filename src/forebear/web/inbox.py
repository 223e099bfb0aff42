"""Settling proposals. A write redirects to the next one, and says in the URL what it did, so that it can be undone."""

from collections import Counter
from contextlib import suppress

from starlette.responses import Response

from forebear.model.cooldown import Answer
from forebear.model.errors import ForebearError, NotFound, Refused, Stale
from forebear.model.finding import Proposal
from forebear.web import editing
from forebear.web.visit import PAGE_SIZE, Visit
from forebear.workspace.desk.inbox import Preview
from forebear.workspace.reviewing import Choice

_PASSAGES = 4


def show(visit: Visit) -> Response:
    inbox = visit.desk.inbox
    if "id" not in visit.named:
        inbox.check_if_old()
    listed, kinds = _listed(visit), Counter(each.finding.kind for each in inbox.waiting().values())
    ids = [each.id for each in listed]
    chosen = visit.named.get("id") or next((each.id for each in visit.leaf(listed).items), None)
    if chosen is None:
        return visit.page("inbox_empty.html", kinds=kinds)
    preview, at = inbox.preview(chosen, _choice(visit)), ids.index(chosen) if chosen in ids else -1
    return visit.page(
        "inbox.html",
        preview=preview,
        passages=[inbox.passage(quote) for quote in preview.proposal.finding.evidence[:_PASSAGES]],
        can_edit=bool(_fields(visit, preview)),
        leaf=visit.leaf(listed, max(0, at) // PAGE_SIZE + 1),
        place=at + 1,
        total=len(ids),
        previous=ids[at - 1] if at > 0 else None,
        following=ids[at + 1] if at + 1 < len(ids) else None,
        kinds=kinds,
    )


def settle(visit: Visit) -> Response:
    return _settle(visit, visit.text("answer"), {})


def show_edit(visit: Visit) -> Response:
    preview = _ready(visit)
    return visit.page("edit.html", preview=preview, fields=_fields(visit, preview), problem=None)


def edit(visit: Visit) -> Response:
    """What was typed is shown again whatever goes wrong, so that it is not lost."""
    plain, problem = _ready(visit), None
    fields = _fields(visit, plain)
    edited = editing.edited(fields, visit.values)
    try:
        if plain.basis != visit.text("seen"):
            raise Stale("A file that this proposal writes", "Look at it again.")
        if visit.text("answer") == "accept":
            return _settle(visit, "accept", edited)
    except ForebearError as error:
        problem = error
    preview = visit.desk.inbox.preview(plain.proposal.id, _choice(visit), edited)
    problem = problem or preview.problem
    status = 409 if isinstance(problem, Stale) else 400 if problem else 200
    return visit.page("edit.html", status, preview=plain if problem else preview, fields=fields, problem=problem)


def show_batch(visit: Visit) -> Response:
    previews = _previews(visit)
    return visit.page("batch.html", previews=previews) if previews else visit.go_to("/inbox")


def settle_batch(visit: Visit) -> Response:
    """Every diff is compared with what was shown before the first is applied, since each may move the next."""
    inbox, answer, done = visit.desk.inbox, visit.text("answer"), []
    previews = _previews(visit)
    if answer == "accept":
        previews = [each for each in previews if each.change and each.basis == visit.text(f"seen:{each.proposal.id}")]
    if not previews:
        raise Stale("Each of these proposals", "Look at them again.")
    for proposal in (each.proposal.id for each in previews):
        with suppress(Stale, NotFound):  # an earlier one has settled it, or removed its notes
            if answer == "accept":
                done.append(inbox.accept(proposal, Choice(visit.person), {}, "").id)
            else:
                done.append(inbox.decide(proposal, _answer(visit), visit.text("why")))
    left = len(set(visit.values.getlist("id"))) - len(done)
    return visit.go_to("/inbox", did=answer, what=done, left=left)


def undo(visit: Visit) -> Response:
    desk, what = visit.desk, visit.values.getlist("what")
    if visit.text("did") in ("defer", "reject"):
        desk.inbox.take_back(what)
        return visit.go_to("/inbox", did="reopen")
    try:
        done = [desk.workspace.undo(change, by=visit.person).id for change in reversed(what)]
    finally:
        desk.inbox.check()
    return visit.go_to("/history" if visit.text("from") == "history" else "/inbox", did="undo", what=done)


def check(visit: Visit) -> Response:
    visit.desk.inbox.check()
    return visit.go_to("/inbox", did="check")


def _settle(visit: Visit, answer: str, edited: dict[str, str]) -> Response:
    inbox, chosen = visit.desk.inbox, visit.named["id"]
    ids = [each.id for each in _listed(visit)]
    if answer == "accept":
        if not visit.text("seen"):
            raise Refused("Look at the change before you accept it.")
        done = inbox.accept(chosen, _choice(visit), edited, visit.text("seen")).id
    else:
        done = inbox.decide(chosen, _answer(visit), visit.text("why"))
    later = (each for each in (ids[ids.index(chosen) :] if chosen in ids else ()) if each in inbox.waiting())
    return visit.go_to("/".join(["/inbox", *list(later)[:1]]), kind=visit.text("kind"), did=answer, what=done)


def _answer(visit: Visit) -> Answer:
    if visit.text("answer") not in ("defer", "reject"):
        raise Refused("The answer must be accept, defer or reject.")
    return "defer" if visit.text("answer") == "defer" else "never" if visit.text("forever") else "reject"


def _choice(visit: Visit) -> Choice:
    return Choice(visit.person, *(visit.text(name) or None for name in ("to", "type", "when")))


def _listed(visit: Visit) -> list[Proposal]:
    return [each for each in visit.desk.inbox.waiting().values() if visit.text("kind") in ("", each.finding.kind)]


def _ready(visit: Visit) -> Preview:
    preview = visit.desk.inbox.preview(visit.named["id"], _choice(visit))
    if preview.change is None:
        raise preview.problem or Refused("Pick one of its options first, and then edit it.")
    return preview


def _fields(visit: Visit, preview: Preview) -> list[editing.Field]:
    return editing.fields(preview.change, visit.desk.private) if preview.change else []


def _previews(visit: Visit) -> list[Preview]:
    inbox, ids = visit.desk.inbox, dict.fromkeys(visit.values.getlist("id")[:PAGE_SIZE])
    return [inbox.preview(each, Choice(visit.person)) for each in ids if each in inbox.waiting()]
