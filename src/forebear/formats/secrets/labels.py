"""Names that announce a credential, and the value that any language's syntax binds to one."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from forebear.formats.secrets import values
from forebear.model.snapshot import Secret

Kind = Literal["password", "key", "pin", "phrase", "login", "maybe"]
"""`maybe` is a name that often means something else, so its value must look like a credential by itself."""

_FOREIGN: dict[str, Kind] = {
    **dict.fromkeys(("passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "hasło"), "password"),
    **dict.fromkeys(("lösenord", "пароль", "密码", "密碼", "口令", "パスワード", "비밀번호"), "password"),
    **dict.fromkeys(("密钥", "令牌", "トークン", "токен"), "key"),
}
_STEM = re.compile(
    "p(?:ass|wd?|sk|in|at|epper|hrase)|secret|token|key|cred|auth|log(?:ged |-| )?in|sign(?:-| )in|salt|sig|sessi|sessid|cookie"
    f"|mnemonic|code|{'|'.join(_FOREIGN)}"
)
_NAME_END = re.compile(r"[a-z0-9_]*(?:[.-][a-z0-9_]+)*")
_PASSWORD = re.compile(
    r"\w*(?:passw(?:or)?d|passphrase|passcode)|(?:db|pg|ssh|root|admin|user|store|key|require|smtp|bind)p(?:ass|wd?)"
    r"|masterauth|psk"
)
_KEY = re.compile(r"\w*(?:secret|token)|(?:api|access|secret|private|auth|app|master|account|license)key")
_SHORT_PASSWORDS = {"pass", "pwd", "pw"}
_MAYBE = {"key", "keys", "auth", "authorization", "salt", "pepper", "sig", "pat", "cookie", "secrets", "tokens"}
_MAYBE |= {"passwords", "sessionid", "jsessionid", "phpsessid"}
_LOGINS = {"login", "logins", "signin", "creds", "credential", "credentials"}
_SECRET_KEYS = set(
    """access account admin api app application auth client consumer crypto decryption deploy enc encryption hmac jwt
    licence license master preshared private recovery role secret service shared signing subscription unseal webhook
    """.split()
)
_OPEN_KEYS = {"public", "pub", "publishable", "cache", "idempotency", "primary", "foreign", "page", "site", "host"}
# After a label, these make it the name of something about the credential.
_ABOUT = set(
    """algorithm arn at count dir endpoint env expiry field file fingerprint header id ids label len length limit name
    path policy prefix ref regex sha ttl type uri url version""".split()
)
_CLOSE = r"""(?:\\?["'`*\]]){0,4}(?: ?\([\w .,/-]{1,30}\)\**)?"""
_TYPE = r"(?:[ \t]*:[ \t]*&?[\w.<>\[\]|?' ]{1,30}?(?=[ \t]=)| (?:string|text)(?= =)|\[\d*\])?"
_BINDING = re.compile(
    rf"""(?P<tag>(?: [\w:]+="[^"\n]{{0,60}}")*>\s{{0,40}}(?:<!\[CDATA\[)?(?=[^<\n]{{1,300}}\s*(?:</|\]\]>)))"""
    rf"""|{_CLOSE}(?:,?\s{{1,40}}\\?["']?(?:[vV]alue|default)\\?["']?[ \t]*[:=]|</\w+>\s{{0,40}}<(?:string|value)>(?P<inner>))[ \t]*"""
    rf"""|{_CLOSE}{_TYPE}[ \t]*(?:(?P<arrow>=>|:=|\?=|<-|->|→|===?|:-(?=\S+\}}))|(?P<equals>[=＝])|(?P<colon>[:：](?!:)))(?:\*\*(?=\s))?"""
    r"""(?P<block>[ \t]*(?:[|>][+-]?)?\r?\n\s{0,40}(?:```\w*\n)?(?=\S+[ \t]*(?:\r?\n|$)))?[ \t]*"""
    rf"""|(?P<call>\\?["']\)?(?:,| \|\|| \?\?| or) ?|\(| (?:\|\||\?\?) )(?=\\?["'])"""
    rf"""|{_CLOSE}(?P<cell>[ \t]*\|[ \t]*)(?=\S+[ \t]*\|)"""
    r"""|(?P<space>[ \t]+)"""
)
_VALUE = re.compile(
    r"""(?:\*\*|[bruN@](?=["']))?(?:(?P<quote>\\?["'`]|\"\"\"|''')(?P<quoted>(?!["'`])(?:\\.|[^\n]){1,4000}?)(?P=quote)"""
    r"""|[“‘「](?P<curly>[^\n”’」]{1,200})|["']?(?P<bare>(?:(?!\\[n"]|</|\]\]>|&\w+=|;[\w ]+=)[^\s"'`，。；]){1,4000}))"""
)
_LINE_END = re.compile(r"[ \t]*(?:$|\r?\n|\\n|#|//|[\"'`](?!\w))")
_WORDS = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?=[ \t]*(?:$|\r?\n|\.(?:\s|$)))")
_GRAMMAR = re.compile(r"(?i)\b(?:the|a|an|is|are|be|to|of|in|on|for|and|or|not|no|with|from|must|via|your?|see|ask)\b")


class Label(NamedTuple):
    kind: Kind
    start: int
    end: int
    is_word: bool
    """Whether a sentence could have it, unlike DB_PASSWORD or --token."""

    @property
    def what(self) -> str:
        return "a key or token" if self.kind in ("key", "maybe") else "a password"


def find(text: str, lower: str) -> Iterator[Label]:
    end = 0
    for stem in _STEM.finditer(lower):
        if stem.start() < end:
            continue
        if stem[0] in _FOREIGN:
            yield Label(_FOREIGN[stem[0]], *stem.span(), True)
            continue
        start, end = stem.start(), _NAME_END.match(lower, stem.end()).end()  # type: ignore[union-attr]
        while start and stem.start() - start < 60 and (lower[start - 1] in "abcdefghijklmnopqrstuvwxyz0123456789_.-"):
            start -= 1
        name = text[start:end]
        if len(name) < 100 and (kind := _kind(values.parts(name), lower[max(0, start - 16) : start].split()[-1:])):
            yield Label(kind, start, end, name.replace(" ", "").isalpha() and name[1:].islower())


def _kind(parts: list[str], word_before: list[str]) -> Kind | None:
    if parts in (["log", "in"], ["logged", "in"], ["sign", "in"]):
        return "login"
    for place in reversed(range(len(parts))):
        part, before, after = parts[place], parts[place - 1 : place] if place else word_before, parts[place + 1 :]
        if not (kind := _kind_of_part(part, "".join(before).strip("*`\"'("), is_alone=not place)):
            continue
        if _ABOUT.intersection(after) or _OPEN_KEYS.intersection(before):
            return None
        is_last = all(each.isdigit() or each in ("prod", "production", "staging", "dev", "base") for each in after)
        return kind if is_last else "maybe" if kind not in ("pin", "login") else None
    return None


def _kind_of_part(part: str, before: str, is_alone: bool) -> Kind | None:
    if part in ("passphrase", "mnemonic") or (part == "phrase" and before in ("seed", "recovery", "secret", "pass")):
        return "phrase"
    if _PASSWORD.fullmatch(part) or (part in _SHORT_PASSWORDS and not (is_alone and part == "pass")):
        return "password"
    if _KEY.fullmatch(part) or (part == "key" and before in _SECRET_KEYS):
        return "key"
    if part == "pin" or (part == "code" and before in ("access", "recovery", "backup", "door", "unlock", "alarm")):
        return "pin"
    if part in _LOGINS:
        return "login"
    return "maybe" if part in _MAYBE or part == "pass" else None


def assigned(text: str, label: Label) -> list[Secret]:
    """The value that syntax binds to the label, if that is a credential."""
    if not (binding := _BINDING.match(text, label.end)):
        return []
    is_phrase = label.kind == "phrase" or (label.kind == "password" and not binding["space"])
    if is_phrase and (words := _WORDS.match(text, binding.end())) and not _GRAMMAR.search(words[0]):
        if label.kind == "phrase" and not binding["space"] or not label.is_word or _is_in_fours(words[0]):
            return [Secret(label.what, *words.span())]
    if not (match := _VALUE.match(text, binding.end())):
        return []
    group = "quoted" if match["quoted"] else "curly" if match["curly"] else "bare"
    value = _without_punctuation(match[group]) if group == "bare" else match[group]
    if value and _is_credential(text, label, binding, match, value):
        return [Secret(label.what, match.start(group), match.start(group) + len(value))]
    return []


def _is_in_fours(words: str) -> bool:
    """As an app password is."""
    return all(len(word) == 4 for word in words.split())


def _without_punctuation(value: str) -> str:
    while value and (value[-1] in ".,;:\\" or _closes_nothing(value)):
        value = value[:-1]
    return value.removesuffix("**")


def _closes_nothing(value: str) -> bool:
    return value[-1] in ")]}" and "([{"[")]}".index(value[-1])] not in value


def _is_credential(text: str, label: Label, binding: re.Match[str], match: re.Match[str], value: str) -> bool:
    is_literal = not match["bare"] or binding["tag"] is not None or binding["inner"] is not None
    if len(value) < 4 or values.is_stand_in(value, is_literal and match["quote"] != "`"):
        return False
    name = text[label.start : label.end].lower()
    if label.kind == "pin":
        return bool(re.fullmatch(r"\d{4,8}|\w{4,5}(?:-\w{4,5})+", value) and re.search(r"\d", value)) and (
            not binding["space"] or text[label.start : label.end] == "PIN"
        )
    if label.kind in ("maybe", "login"):
        if name == "pass" and not binding["space"] and text[label.start : label.end] != "PASS":
            return values.is_password_like(value) or (is_literal and value.isalpha() and len(value) > 7)
        is_digest = values.HEX.fullmatch(value) and (len(value) < 32 or len(value) == 40) and name == "key"
        return len(value) >= 16 and values.is_random(value) and not is_digest and not binding["space"]
    if label.kind == "key" and (len(value) < 6 or (value.isdigit() and len(value) < 12)):
        return False
    if " " in value or not value.isascii():
        return _is_free_text_credential(value, label, is_literal and not binding["call"] and not binding["space"])
    if binding["space"]:
        return _follows_without_a_sign(text, label, match, value)
    if values.is_random(value):
        return True
    is_setting = bool(binding["equals"]) and binding[0] == "="
    is_password = label.kind != "key"
    if binding["call"] or binding["cell"] or binding["block"] or match["quote"] == "`":
        is_defined = name.startswith("set") or text[label.start : label.end].isupper()
        if binding["call"] and is_defined and not values.is_name(value):
            return text[max(0, label.start - 2) : label.start].strip("\"'") not in ("[", " ", "")
        return values.is_password_like(value) or (is_password and value.isalpha() and len(value) >= 12 and _is_no_code(value))
    if is_literal:
        return is_password or not values.is_name(value) or values.is_password_like(value) or not label.is_word
    if _names_a_variable(value) and not (is_setting and text[label.start : label.end].isupper()):
        return False
    if is_setting and match["bare"][-1] not in ",)":
        return is_password or not label.is_word or len(value) >= 8
    if values.is_password_like(value):
        return True
    # A word is the value only if it is all there is. Otherwise a sentence or an expression goes on.
    is_all = match["bare"] == value and bool(_LINE_END.match(text, match.end()))
    if label.is_word and not is_password:
        return is_all and len(value) >= 12 and not values.is_name(value)
    return is_all and len(value) >= 6


def _names_a_variable(value: str) -> bool:
    if re.fullmatch(r"[!&*@:]?[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)+!?", value):
        return not re.search(r"\d\d|\d[A-Za-z]{2}", value)
    return values.is_name(value) and "-" not in value and values.parts(value)[-1] in values.CREDENTIAL_WORDS | {"str"}


def _is_no_code(value: str) -> bool:
    return not _names_a_variable(value)


def _is_free_text_credential(value: str, label: Label, is_literal: bool) -> bool:
    """With spaces or in another script, it is more often a message about the credential."""
    if label.kind == "key" and label.is_word:
        return False
    if " " not in value:
        return bool(re.search(r"\d", value) or is_literal) and not re.search("[\u2e80-\ud7ff—–→]", value)
    is_message = _GRAMMAR.search(value) or _STEM.search(value.lower()) or re.search(r"[,;:=(){}]|^ | $", value)
    return is_literal and not is_message


def _follows_without_a_sign(text: str, label: Label, match: re.Match[str], value: str) -> bool:
    """As after a flag, in SQL, a Dockerfile or a .netrc. In a sentence, `nearby` decides."""
    before, name = text[max(0, label.start - 80) : label.start], text[label.start : label.end]
    if value[0] == "-" or name.startswith("--no-") or "stdin" in name:
        return False
    if match["quoted"] and match["quote"] != "`":
        return not label.is_word or label.kind != "key"
    is_last = bool(_LINE_END.match(text, match.end()))
    if name[0] == "-":
        return values.is_password_like(value) or len(value) >= 8 or (is_last and len(value) >= 6)
    if re.search(r"(?:\b(?:ENV|ARG|set|setx|setenv|define)(?: -\w+)? +|\b(?:login|user) \S+\s+)$", before):
        return (not label.is_word or "machine " in before) and is_last
    is_first = not before.rpartition("\n")[2].strip()
    return is_first and is_last and not label.is_word and not name.isupper() and len(value) >= 8 and "." not in name
