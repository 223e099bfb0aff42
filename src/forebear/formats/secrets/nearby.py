"""A credential in a sentence. Whatever the wording, it is the word near a label that is no word."""

import re
from collections.abc import Iterator

from forebear.formats.secrets import values
from forebear.formats.secrets.labels import Label
from forebear.model.snapshot import Secret

_WORDS_AFTER, _WORDS_BEFORE, _REACH = 10, 5, 600
_WORD = re.compile(r"[!-~•…]+")
_SENTENCE_END = re.compile(r"(?<!:)\n|[.;](?:\s|$)|。| \| ")
_PAIR = re.compile(
    r"""(?<![^\s(])[`"'*]*(?P<user>[\w.@+-]{2,60})[`"'*]*(?P<sign> / |[/:]| and | : )[`"'*]*"""
    r"""(?P<value>[^\s`"']{5,100}?)[`"'*.,;)]*(?=\s|$)"""
)
# After these, a word is the value or says something about it, as in "is required".
_LINK = re.compile(r"(?:\b(?:is|was|to|now|ist|est|es)|[:=：是为は])[ \t]*$")
_DESCRIBES = re.compile(r"(?:ed|ing|ly|ble|ive|ion|ons|ent|al|ors|ers)$")


def find(text: str, label: Label) -> Iterator[Secret]:
    if text[label.end : label.end + 1] in ("(", "/") or text[max(0, label.start - 1) : label.start] == "/":
        if label.kind != "password" or not label.is_word:  # a function or a path, unlike "user/password"
            return
    if label.kind == "maybe" and not label.is_word:
        return
    stop = _SENTENCE_END.search(text, label.end, label.end + _REACH)
    end = stop.start() if stop else min(len(text), label.end + _REACH)
    words = list(_WORD.finditer(text, label.end, end))[:_WORDS_AFTER]
    if label.kind == "login" or (label.kind == "password" and text[label.start - 1 : label.start] == "/"):
        yield from _pairs(text, label, words[-1].end() if words else label.end)
    for place, word in enumerate(words):
        start, value = _bare(word)
        is_linked = bool(_LINK.search(text, max(label.end, word.start() - 12), word.start()))
        is_last = place == len(words) - 1 or word[0][-1] == ","
        if _is_credential(value, label, is_linked) or (is_linked and _is_plain_value(word[0], value, label, is_last)):
            yield Secret(label.what, start, start + len(value))
    if label.is_word and label.kind in ("password", "key"):
        yield from _before(text, label)


def _before(text: str, label: Label) -> Iterator[Secret]:
    """As in "use X as the password"."""
    sentence = _SENTENCE_END.split(text[max(0, label.start - _REACH) : label.start])[-1]
    for word in list(_WORD.finditer(text, label.start - len(sentence), label.start))[-_WORDS_BEFORE:]:
        start, value = _bare(word)
        if re.match(r" (?:as|is|for) ", text[word.end() : word.end() + 5]) and _is_credential(value, label, False):
            yield Secret(label.what, start, start + len(value))


def _bare(word: re.Match[str]) -> tuple[int, str]:
    opened = word[0].lstrip("\"'`*(:")
    return word.end() - len(opened), opened.rstrip("\"'`*).,;:?")


def _is_credential(value: str, label: Label, is_linked: bool) -> bool:
    if len(value) < 4 or len(value) > 300:
        return False
    if value.isdigit():
        is_year = bool(re.fullmatch(r"20[23]\d", value))
        return is_linked and label.is_word and not is_year and (label.kind == "pin" or (label.kind == "password" and len(value) > 5))
    if label.kind == "pin" or (value.isalpha() and len(value) < 16) or re.search(r"""["'`]|=[^=]""", value):
        return False
    if values.HEX.fullmatch(value):  # it may be a commit, a digest or an id
        return is_linked and label.kind != "login" and len(value) >= 20 and values.is_random(value) and (
            label.kind != "maybe" or len(value) == 32
        )
    if label.kind in ("password", "phrase") and label.is_word:
        is_odd = values.is_password_like(value) and (is_linked or not values.is_name(value))
    else:
        is_odd = values.is_random(value) and len(value) >= (12 if is_linked else 20) and not re.search(r"[(){}\[\]<>,]", value)
        is_odd = is_odd or (label.kind == "key" and label.is_word and is_linked and len(value) >= 10 and values.is_password_like(value) and not values.is_name(value))
    return is_odd and not values.is_stand_in(value)


def _is_plain_value(written: str, value: str, label: Label, is_last: bool) -> bool:
    """Letters alone count if they are quoted, or end the sentence and are too long for a likely word."""
    if label.kind not in ("password", "phrase") or not label.is_word or not re.fullmatch(r"[A-Za-z-]{6,}!?", value):
        return False
    if written[0] in "\"'`":
        return not values.is_stand_in(value) and values.CREDENTIAL_WORDS.isdisjoint(values.parts(value)[-1:])
    is_long = value.count("-") >= 3 or (len(value) >= 12 and "-" not in value and not _DESCRIBES.search(value))
    return is_long and (is_last or len(value) >= 16 or "-" in value) and not values.is_stand_in(value)


def _pairs(text: str, label: Label, end: int) -> Iterator[Secret]:
    """A user's name and a password."""
    for pair in _PAIR.finditer(text, label.end, end):
        value, user = pair["value"], pair["user"]
        is_account = user.lower() in ("admin", "root") or "@" in user
        is_introduced = text[label.end : pair.start()].rstrip("* ").endswith(":") and pair.end() == end
        is_word = pair["sign"] != " and " and value.isalpha() and (is_account or (is_introduced and len(value) >= 12))
        is_odd = values.is_password_like(value) and (is_account or "/" not in value) and not values.HEX.fullmatch(value)
        if (is_word or is_odd) and not values.is_stand_in(value) and not value.startswith("//"):
            yield Secret("a password", *pair.span("value"))
