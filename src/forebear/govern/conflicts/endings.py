"""One claim says that a thing is over, halted or awaited, and the other that it goes on or has come about."""

from forebear.govern.conflicts import difference
from forebear.govern.conflicts.difference import Rest, Verdict, said
from forebear.govern.conflicts.grammar import Claim, Term
from forebear.govern.conflicts.lexicon import roots, words
from forebear.govern.conflicts.stances import ENDED, GOING, HALTED, REACHED, UPHOLDING, WAITING

_NO_THING = UPHOLDING | GOING | REACHED
_STANCES = ENDED | HALTED | WAITING | REACHED | UPHOLDING
_IN_TIMETABLES = roots("depart expire end close")
_ALSO_NOUNS = words("leave close end lift fire bar drop separate")
_LEAST_OVERLAP = 0.5


def ended(first: Rest, second: Rest, shared: int) -> Verdict | None:
    for one, other in ((first, second), (second, first)):
        cues = _awaited(one, other) or _over(one, other) or _halted(one, other) or _come_about(one, other)
        if not cues or not _share_a_thing(one, other.claim):
            continue
        over, going = (rest.without([*cues, *rest.among(_NO_THING), *rest.having("verb")]) for rest in (one, other))
        if not (difference.is_explained(over, going) or _are_other_things(over, going)):
            overlap = difference.overlap(shared, over, going)
            is_sure = overlap >= _LEAST_OVERLAP and not (over.is_for_another_time or going.is_for_another_time)
            why = f"{said(cues)} against {said(other.terms[:3]) or 'going on'}"
            return Verdict(why, "likely" if is_sure else "doubtful", "wording", overlap, shared)
    return None


def _awaited(one: Rest, other: Rest) -> list[Term]:
    is_open = not (other.among(WAITING) or any(t.token.word.endswith("ed") for t in one.among(REACHED)))
    return _predicated(one, WAITING) if _predicated(other, REACHED) and is_open else []


def _over(one: Rest, other: Rest) -> list[Term]:
    """Two endings undo each other, as in "withdrew his resignation"."""
    ends = [term for term in one.among(ENDED) if _is_an_event(term, one.claim)]
    agrees = other.among(ENDED | HALTED) or any(term.token.root == "done" for term in other.terms)
    return ends if len(ends) % 2 and not agrees else []


def _halted(one: Rest, other: Rest) -> list[Term]:
    goes_on = other.among(GOING) or other.claim.verb in GOING or other.claim.says("again", "back") or not other.terms
    return _predicated(one, HALTED) if goes_on and not (other.among(ENDED | HALTED) or one.claim.is_rule) else []


def _come_about(one: Rest, other: Rest) -> list[Term]:
    if one.claim.is_rule or not _is_under_way(other):
        return []
    is_perfect = one.claim.says("has", "have") and not (one.having("subject") or other.having("subject"))
    results = [*one.among(REACHED), *(one.having("verb") if is_perfect else ())]
    participles = [term for term in results if term.token.word.endswith(("ed", "en"))]
    return participles[:1] or [term for term in one.terms if term.token.root == "done"]


def _predicated(rest: Rest, stances: frozenset[str]) -> list[Term]:
    return [term for term in rest.among(stances) if term.role != "subject"]


def _is_under_way(rest: Rest) -> bool:
    """As in "is being built", "is still sore" or "is in transit"."""
    claim = rest.claim
    if rest.among(REACHED | ENDED) or not claim.says("is", "are"):
        return False
    if claim.says("being", "still") or any(term.token.word.endswith("ing") for term in claim.having("verb")):
        return True
    return claim.verb == "be" and not rest.names and any(t.link in ("in", "under") for t in rest.having("object"))


def _is_an_event(term: Term, claim: Claim) -> bool:
    """Unlike a habit ("drops duplicates") or a command ("close the file")."""
    word, is_last = term.token.word, term is claim.terms[-1]
    if term.role in ("subject", "condition") or (claim.is_rule and term.role == "verb"):
        return False
    if term.lemma in _IN_TIMETABLES and any(each.token.kind for each in claim.terms if each is not term):
        return False
    if word in _ALSO_NOUNS:
        return term.role == "verb" or term.link == "to"
    if word in ("off", "gone"):
        return is_last or claim.verb == "take"
    return not word.endswith("s") and (term.role != "qualifier" or word.endswith("ed") or is_last)


def _share_a_thing(rest: Rest, rival: Claim) -> bool:
    """Two claims about one person need more in common than the name."""
    claim = rest.claim
    shared = [term for term in claim.terms if term not in rest.terms]
    objects = [term for term in claim.having("object") if not term.link and term.lemma not in _STANCES]
    if objects and not any(term in shared for term in objects):
        return False
    if claim.says("the") or rival.says("again", "back") or (rival.verb == "work" and len(rest.terms) == 1):
        return True
    return any(t.role != "subject" or not (t.token.is_name or t.token.word == claim.words[0]) for t in shared)


def _are_other_things(over: Rest, going: Rest) -> bool:
    kinds = {term.token.kind for term in over.terms} & {term.token.kind for term in going.terms}
    return (
        any(kinds)
        or all(any(not term.link for term in rest.having("object")) for rest in (over, going))
        or all(rest.names for rest in (over, going))
        or all(rest.is_for_one_case for rest in (over, going))
    )
