"""Compiling a rule's words into checks.

A clause compiles only if each of its words is accounted for. One that is left over may be a condition, and a rule is
better unmeasured than misread.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from forebear.crystallize.rules import bans, commits, duties, moments
from forebear.crystallize.rules.setting import Setting
from forebear.crystallize.rules.terms import COMMAND, PATH, TERM, Terms
from forebear.formats import markdown
from forebear.model.rule import Check

_LONGEST_RULE, _LONGEST_CLAUSE = 3000, 400
_EXCEPTION = re.compile(
    r"(?:^|[.;—(,] )(?:unless|except|exception|the only exception|only (?:if|when|for|in|on)|(?:but|however) (?!not|never)"
    r"|optional|if (?:needed|necessary|possible|applicable|available|any)|ask (?:me|the user|first)|skip (?:this|it|for|if))"
    r"|\b(?:this once|this time|for now|today)\b"
)
_HEDGE = re.compile(r"\b(?:if|unless|except|when|only|optional\w*|where)\b")
_REASON = re.compile(
    r"(?: ,)? (?:because|since|so that|so(?= \w+ \w)|otherwise|or (?:else|ci|the build)|which|as (?:it|they|this|ci)"
    r"|, (?:it|they|this|that|ci)|to (?:avoid|prevent|keep|ensure)|even (?:if|when|for))\b[^|]*"
)
_ASIDE = re.compile(r"\( ([^()]*)\)")
_KEPT_ASIDE = re.compile(
    rf"(?:or|and|not|never|no|instead of|rather than|before|after|when|if|for|in|on|only|max|under)\b|.*\bonly $"
    rf"|(?:required|always|must|run|mandatory) (?:\w+ )?(?:before|after)|(?:{TERM} (?:, |and |or |/ )*)+(?:etc \W*)?$"
)
_CONTRAST = re.compile(
    r"(?P<good>.+?) (?:, )?(?:instead of|rather than|in place of|over|(?:and |but )?(?:not|never)) (?P<bad>.+)"
    r"|instead of (?P<bad2>.+?) , (?P<good2>.+)"
)
_ANY_MEANS = re.compile(
    r"(?:(?:always|please|we|you|must|should) )*use (?:(?!(?:in|for|on|when|if|to|with) )\S+ ){1,4}"
)
_JOINT = re.compile(r" (?:[;—]|, (?:and |but )?(?=(?:use|run|always|never|prefer) )|(?:and|but) (?=never |always )) ?")
_OWN_MOOD = re.compile(r"\b(?:never|no|not|avoid|always|instead|must|should)\b")


def read(words: str) -> tuple[Check, ...]:
    return compile_rule(markdown.without_bullet(words), Setting())


def compile_rule(text: str, setting: Setting) -> tuple[Check, ...]:
    terms = Terms()
    return compile_words(terms.words(text), terms, setting) if len(text) <= _LONGEST_RULE else ()


def compile_words(words: str, terms: Terms, setting: Setting) -> tuple[Check, ...]:
    if setting.is_conditional or _EXCEPTION.search(words):
        return ()
    found: list[Check | tuple[str, ...]] = []
    words = _ASIDE.sub(lambda aside: f", {aside[1]}," if _KEPT_ASIDE.match(aside[1]) else "", words)
    for sentence in filter(None, map(_tidy, words.split(" . "))):
        results = list(_sentence(sentence, terms, setting))
        if not results and len(sentence) < 60 and (lead := setting.under(sentence, terms)).when:
            setting = lead
        found += results
        setting = replace(setting, ban="")
    return tuple(dict.fromkeys(_with_alternatives(found, words)))


def _tidy(words: str) -> str:
    return " ".join(words.replace(" , ,", " ,").split()).strip(" .,:;—")


def _sentence(words: str, terms: Terms, setting: Setting) -> Iterator[Check | tuple[str, ...]]:
    """Checks, and the commands that a clause merely prefers. It is read whole, else by its label and its clauses."""
    if setting.is_conditional or words.endswith("?"):
        return
    if whole := _clause(re.sub("[:—]", ",", words), terms, setting):
        yield from whole
        return
    label, colon, rest = words.partition(" : ")
    if colon and not re.search(TERM, label) and (len(label.split()) <= 5 or setting.under(label, terms).when):
        is_symptom = re.search(r"\b(?:errors?|failures?|fails?|bad|wrong|good|example)\b", label)
        inner = setting.under(label, terms)
        if not is_symptom or inner.when != setting.when:
            yield from _sentence(rest, terms, inner)
        return
    clauses = _JOINT.split(words)
    if len(clauses) == 1 and colon:
        clauses = [label]
    for clause in filter(None, map(_tidy, clauses)) if clauses != [words] else ():
        results = _clause(clause.replace(":", ","), terms, setting) or _clause(
            clause.partition(" : ")[0], terms, setting
        )
        yield from results
        setting = replace(setting, ban="")
        if not results and not re.match(r"never|always", clause):
            if (inner := setting.under(clause, terms)).is_conditional:
                return
            setting = inner if inner.when else setting


def _clause(words: str, terms: Terms, setting: Setting) -> list[Check | tuple[str, ...]]:
    if len(words) > _LONGEST_CLAUSE:
        return []
    if setting.ban and not _OWN_MOOD.search(words):
        words = f"{setting.ban} {words}"
    when, rest = moments.take(words, terms)
    rest = _REASON.sub(" ", rest).strip()
    if found := commits.parse(rest, terms, setting.is_about_commits or "git commit" in when.before):
        return [*found]
    if found := bans.required(_REASON.sub("", words), terms):
        return [*found]
    when = when or setting.when
    if not _HEDGE.search(rest) and not (setting.is_partial and not when.files and not setting.files):
        verb = "read " * (setting.reads and bool(re.search(PATH, rest)))
        if found := duties.parse(verb + rest, when, terms, setting.files):
            return [*found]
    if "|" in rest and not when.is_loose:
        return []
    files = when.files or setting.files
    rest = _tidy(rest.replace("|", ""))
    results = _contrast(rest, terms, files) or bans.ban(rest, terms, files)
    if when.files:
        return [check for check in results if check.verb == "write"]
    return [*results] or ([preferred] if not when and (preferred := bans.preference(rest, terms)) else [])


def _contrast(words: str, terms: Terms, files: tuple[str, ...]) -> list[Check]:
    found = _CONTRAST.fullmatch(words)
    if not found:
        return []
    good, bad = _tidy(found["good"] or found["good2"]), found["bad"] or found["bad2"]
    if not re.search(TERM, good) and not _ANY_MEANS.fullmatch(good + " "):
        return []
    preferred = bans.preference(good, terms)
    if preferred and re.search(COMMAND, good + bad):
        checks = bans.ban(f"never run {bans.without_purpose(bad)}", terms)
        return [replace(check, instead=preferred) for check in checks if check.verb == "run"]
    return bans.ban(f"never use {bad}", terms, files) if _ANY_MEANS.fullmatch(good + " ") else []


def _with_alternatives(found: list[Check | tuple[str, ...]], words: str) -> list[Check]:
    """ "Never use npm. Use pnpm." is one rule."""
    checks = [result for result in found if isinstance(result, Check)]
    preferred = next((result for result in found if isinstance(result, tuple)), ())
    for index, check in enumerate(checks if preferred else ()):
        if (check.form, check.verb, check.instead) == ("never", "run", ()) and not {*preferred} & {*check.what}:
            return [*checks[:index], replace(check, instead=preferred), *checks[index + 1 :]]
    return checks or bans.rivals(preferred, words)
