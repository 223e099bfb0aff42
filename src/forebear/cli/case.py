"""forebear case ...: the owner's side of decision cases. Only an application opens one."""

import json
from contextlib import suppress
from typing import Any

import click

from forebear.cli.session import Session, command
from forebear.cli.terminal import say
from forebear.formats.records import to_plain
from forebear.model.case import CLOSES, Trace, Verdict
from forebear.model.errors import Refused
from forebear.model.wording import count, shorten

case_argument = click.argument("case_id", metavar="ID")
by_option = click.option("--by", metavar="NAME", help="The owner. By default, git's user.name.")
limit_option = click.option("--limit", default=50, type=click.IntRange(1), show_default=True)


def _filters(function: Any) -> Any:
    for name in ("pattern", "family", "asset", "condition"):
        function = click.option(f"--{name}", default="", metavar="NAME")(function)
    return function


@click.group()
def case() -> None:
    """See, close, replay and learn from decision cases."""


@command
@_filters
@click.option("--footprint", default="", metavar="NAME", help="An asset, shared resource or crew that it would touch.")
@click.option("--open", is_flag=True, help="Only open cards.")
@limit_option
def cases(session: Session, **options: Any) -> None:
    """List cases, newest first."""
    found = session.workspace.decisions.cases(**options)
    if session.as_json:
        session.emit(cases=list(map(_as_json, found)))
        return
    for trace in found:
        say(
            f"{trace.id}  {trace.at:%Y-%m-%d %H:%M}  {trace.observed.condition}  {_state(trace)}", wrap=False, bold=True
        )
        say(shorten(trace.action.preferred or trace.verdict.why, 110), indent=2)
    if not found:
        say("There are no such cases. An application opens them through `Workspace.decisions`.")


@command
@case_argument
def show(session: Session, case_id: str) -> None:
    """Show one case's trace."""
    trace = session.workspace.decisions.trace(case_id)
    if session.as_json:
        session.emit(_as_json(trace))
        return
    about, closure = trace.observed, trace.closure
    say(f"{trace.id}  {about.condition}  {_state(trace)}", wrap=False, bold=True)
    labels = {key: getattr(about, key) for key in ("pattern", "version", "detector", "asset", "epoch", "family")}
    rows = [
        ("At", f"{trace.at:%Y-%m-%d %H:%M}; " + ", ".join(f"{key} {value}" for key, value in labels.items() if value)),
        *(("Proposed" if each == trace.action.preferred else "Considered", each) for each in trace.action.candidates),
        ("Why", trace.verdict.why),
        *((row.tier.capitalize(), f"{row.id}: {shorten(row.text, 200)}") for row in trace.context.rows),
        *(
            (
                "Gate",
                f"{gate.id} ({'hard' if gate.hard else 'soft'}): {_reading(gate.value, gate.threshold)}"
                + ", fired" * gate.fired,
            )
            for gate in trace.policy.gates
        ),
        *(("Overruled", f"the bank said: {each.bank_says}") for each in trace.context.disagreements),
        *(("Note", each) for each in trace.policy.seams),
        ("Error", trace.error or ""),
        ("Accepted", f"{trace.approval.at:%Y-%m-%d} by {trace.approval.by}" if trace.approval else ""),
        ("Closed", f"{closure.at:%Y-%m-%d} {closure.shift} {closure.verification} {closure.reason}" if closure else ""),
        ("Doctrine", trace.policy.lock),
    ]
    for label, value in rows:
        if value:
            say(f"{label:<12}{' '.join(value.split())}", indent=2, wrap=False)


@command
@case_argument
@click.argument("status", type=click.Choice(CLOSES, case_sensitive=False))
@click.option("--verification", default="", metavar="ID", help="The reading or record that shows the result.")
@click.option("--reason", default="", metavar="TEXT", help="Why it is rejected.")
@click.option("--shift", default="", metavar="NAME")
@by_option
def close(session: Session, case_id: str, status: str, by: str | None, **details: str) -> None:
    """Close a card."""
    closure = session.workspace.decisions.close(case_id, status, by=by or session.person, **details)
    if session.as_json:
        session.emit(to_plain(closure) | {"outcome": closure.outcome})
        return
    needed = {"rejected": " It had no --reason.", "expired": ""}.get(closure.status, " It had no --verification.")
    say(f"Closed {closure.case} as {closure.status}." + f" Its outcome is null.{needed}" * (not closure.outcome))


@command
@case_argument
@by_option
def accept(session: Session, case_id: str, by: str | None) -> None:
    """Take a card up, so that no later case supersedes it."""
    session.workspace.decisions.accept(case_id, by=by or session.person)
    session.emit(accepted=case_id) if session.as_json else say(
        f"Accepted {case_id}. Close it when its result is known."
    )


@command
@case_argument
@by_option
def explore(session: Session, case_id: str, by: str | None) -> None:
    """Let a withheld case through its soft gates, to learn what they miss."""
    verdict = session.workspace.decisions.explore(case_id, by=by or session.person)
    session.emit(verdict) if session.as_json else say(f"{case_id} is now the exploratory card {verdict.case}.")


@command
@case_argument
@click.argument("view", type=click.Choice(("promote", "dismiss")))
@by_option
def judge(session: Session, case_id: str, view: str, by: str | None) -> None:
    """Say whether a withheld case was worth having. It makes no card."""
    session.workspace.decisions.judge(case_id, worthwhile=view == "promote", by=by or session.person)
    session.emit(judged=case_id) if session.as_json else say(f"Noted for the scorecard: {view} {case_id}.")


@command
@click.argument("case_id", metavar="[ID]", required=False)
@click.option("--threshold", "stated", multiple=True, metavar="GATE=NUMBER", help="Try this for a soft gate.")
def replay(session: Session, case_id: str | None, stated: tuple[str, ...]) -> None:
    """Decide a case again from its trace. Without ID, list the cases that --threshold would have changed."""
    decisions, thresholds = session.workspace.decisions, dict(map(_threshold, stated))
    if case_id:
        trace = decisions.trace(case_id)
        if unmet := thresholds.keys() - {gate.id for gate in trace.policy.gates}:
            raise Refused(f"Case {trace.id} met no gate {min(unmet)}. `forebear case show` lists its gates.")
        verdict, recorded = decisions.replay(case_id, thresholds=thresholds), trace.verdict
        words = f"Recorded: {_verdict(recorded)}. Replayed: {_verdict(verdict)}."
        session.emit(recorded=recorded, verdict=verdict) if session.as_json else say(words)
        return
    if not thresholds:
        raise Refused("Give a case's id, or --threshold GATE=NUMBER.")
    changed = decisions.what_if(thresholds)
    if session.as_json:
        session.emit(changed=changed)
        return
    for each in changed:
        say(f"{each.case}  {each.at:%Y-%m-%d}  {_verdict(each.recorded)} becomes {_verdict(each.verdict)}", wrap=False)
    say(f"It would have changed {count(len(changed), 'case')}, each taken by itself.", bold=True)


@command
@_filters
def proof(session: Session, **where: str) -> None:
    """Count the independent verified closes."""
    found = session.workspace.decisions.proof(**where)
    session.emit(proof=found) if session.as_json else say(f"Proof: {count(found, 'independent verified close')}.")


@command
@click.option("--gate", default="", metavar="ID")
@limit_option
def blocked(session: Session, gate: str, limit: int) -> None:
    """List the blocked candidates, and what became of each."""
    found = session.workspace.decisions.opportunities(gate=gate, limit=limit)
    if session.as_json:
        session.emit(opportunities=found)
        return
    for each in found:
        say(f"{each.case}  {each.condition}  {each.outcome}", wrap=False, bold=True)
        say(
            f"{each.gate} ({each.gate_class}), {_reading(each.value, each.threshold)}: {shorten(each.candidate, 80)}", 2
        )
    if not found:
        say("Nothing has been blocked.")


@command
def scorecard(session: Session) -> None:
    """Show how each soft gate and each pattern has done."""
    card = session.workspace.decisions.scorecard()
    if session.as_json:
        session.emit(card)
        return
    for gate in card.gates:
        say(f"Gate {gate.gate}, at {gate.threshold:g}", bold=True)
        precision = "unknown" if gate.precision is None else f"{gate.precision:.0%}"
        known = f"{gate.right:,} right and {count(gate.misses, 'miss', 'misses')}"
        passed = f"{gate.wrongly_passed:,} passed and turned down"
        say(f"blocked {gate.blocked:,}; precision {precision} ({known}); {passed}", 2)
        if gate.proposed is not None:
            say(
                f"{gate.proposed:g} would have got {gate.gain:,} more right; see `{session.command('review')}`",
                indent=2,
            )
    for each in card.patterns:
        rate = (
            "no known outcome" if each.closure_rate is None else f"{each.closure_rate:.0%} of known outcomes verified"
        )
        say(f"Pattern {each.pattern}: proof {each.proof:,}", bold=True)
        beside = f"{each.blocked:,} blocked, {each.exploratory:,} exploratory, {each.quarantined:,} quarantined"
        say(f"{count(each.cards, 'card')}, {rate}; {beside}", indent=2)
    if not card.patterns:
        say("There are no cases yet.")


@command
@click.option("--pattern", metavar="NAME")
@click.option("--asset", metavar="NAME")
@click.option("--earlier", metavar="VALUE", help="Only this version or epoch. By default, all earlier ones.")
@by_option
def rekey(session: Session, by: str | None, **what: str | None) -> None:
    """State that memory from an earlier version or epoch still applies."""
    done = session.workspace.decisions.rekey(by=by or session.person, **what)
    if session.as_json:
        session.emit(rekeys=done)
    for each in () if session.as_json else done:
        earlier = ", ".join(value or "(none)" for value in each.earlier)
        say(f"Memory of {each.name} from {each.dimension} {earlier} applies to {each.present} too.")


@command
@click.argument("pattern")
def playbook(session: Session, pattern: str) -> None:
    """Show a pattern's bullets, and how often each was helpful or harmful."""
    bullets = session.workspace.decisions.playbook(pattern)
    if session.as_json:
        session.emit(bullets=bullets)
        return
    for each in bullets:
        say(f"{each.id}  {each.status}  helpful {each.helpful:,}, harmful {each.harmful:,}", wrap=False, bold=True)
        say(each.text, indent=2)
    if not bullets:
        say(f"{pattern} has no bullets. `{session.command('case', 'suggest')}` proposes one.")


@command
@click.argument("kind")
@click.argument("name")
@click.argument("value", required=False)
@click.option("--why", required=True, metavar="TEXT")
@click.option("--remove", is_flag=True, help="Take it out or, for a bullet, retire it.")
def suggest(session: Session, kind: str, name: str, value: str | None, why: str, remove: bool) -> None:
    """Propose a threshold, bullet, recipe, pattern, tag, model or prompt. Give a number or a table as JSON."""
    stated: object = value
    if value and kind.lower() in ("threshold", "pattern", "model"):
        with suppress(ValueError, RecursionError):
            stated = json.loads(value)
    proposal = session.workspace.decisions.suggest(kind, name, stated, why=why, remove=remove)
    if session.as_json:
        session.emit(proposal=proposal)
        return
    say(f"Proposed as {proposal}. Nothing changes until it is accepted in `{session.command('review')}`.")


def _as_json(trace: Trace) -> dict[str, Any]:
    plain: dict[str, Any] = to_plain(trace)
    return plain | {"outcome": trace.outcome}


def _state(trace: Trace) -> str:
    if trace.closure:
        is_null = not trace.outcome and trace.closure.status not in ("expired", "superseded")
        return f"closed as {trace.closure.status}" + " (null outcome)" * is_null
    return ("accepted card" if trace.approval else "open card") if trace.is_card else _verdict(trace.verdict)


def _verdict(verdict: Verdict) -> str:
    return verdict.status + f" ({verdict.gate})" * bool(verdict.gate)


def _reading(value: float | None, threshold: float) -> str:
    return "no value" if value is None else f"{value:.4g} against {threshold:g}"


def _threshold(stated: str) -> tuple[str, float]:
    gate, _, number = stated.rpartition("=")
    try:
        return gate or stated, float(number if gate else "")
    except ValueError:
        raise Refused(f"{stated} is not GATE=NUMBER.") from None


case.add_command(cases, "list")
for each_command in (show, close, accept, explore, judge, replay, proof, blocked, scorecard, rekey, playbook, suggest):
    case.add_command(each_command)
