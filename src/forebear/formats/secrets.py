"""Credentials in text: finding them, and hiding them."""

import re
from collections.abc import Sequence

from forebear.model.snapshot import Secret

MASK = "•"
REDACTED = "[redacted]"

_TOKENS = {
    "an AWS access key": r"(?:AKIA|ASIA)[0-9A-Z]{16}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abeprs]-[A-Za-z0-9-]{10,}|xapp-\d-[A-Za-z0-9-]{20,}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "an API key": r"sk-(?:ant-|proj-)[\w-]{20,}|sk-(?:[a-z0-9]{1,8}-){0,2}[A-Za-z0-9_]{20,}[\w-]*|gsk_\w{40,}",
    "a Google key": r"AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}",
    "a registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}",
    "a SendGrid key": r"SG\.[\w-]{20,}\.[\w-]{30,}",
    "a Telegram bot token": r"\d{8,10}:AA[\w-]{30,}",
    "a signed web token": r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
}
_TOKEN = re.compile(r"(?<![\w-])(?:" + "|".join(f"({form})" for form in _TOKENS.values()) + ")", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n)*"
    # Its headers have lines of their own, unless the key was pasted as one line.
    r"(?P<value>(?:(?:[\w-]++: .{0,1000}+\n\s*+){1,3}|[\w-]++: .{0,1000}?\s)?[A-Za-z0-9+/=]{16,}"
    r"(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,}|\s+\S{1,15}(?=\s+-----END))*)"
)
_VALUE = r"""[*`"' \t]{0,6}(?P<value>[^\s`"'\\，。；]{6,200})"""
_LABELLED = (
    ("a password in a URL", re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/]{3,200})@[\w\[]")),
    (
        "a webhook URL",
        re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]{30,})"),
    ),
    (
        "a password",
        re.compile(
            r"""(?:\bcurl\b[^\n|;]{0,300}? (?:-u ?|--user[ =])["']?[^\s:]{1,100}:|\bsshpass -p ?"""
            r"""|\b(?:mysql|mariadb)\w{0,10}\b[^\n|;]{0,300}? -p(?! )|\b(?:login|redis-cli)\b[^\n|;]{0,300}? -[pa] )"""
            r"""["']?(?P<value>[^\s`"']{6,200})"""
        ),
    ),
    ("an access token", re.compile(r"(?:Bearer|Authorization: Basic) +(?P<value>[\w.~+/=-]{16,})")),
    (
        "a password",
        re.compile(
            r"""(?:passw(?:or)?d|passphrase|_pass|_pwd|密码|パスワード)[*`"']{0,3}"""
            r"(?:(?: (?:for|of|to|on)(?: [\w.-]+){1,4})?(?: ?[:=：]| is:?| was| set to)"
            r"|[是为は]| (?=[`\"']|\S{0,60}[A-Za-z]\S{0,60}\d))" + _VALUE,
            re.IGNORECASE,
        ),
    ),
    (
        "a key or token",
        re.compile(
            r"""(?:secret|token|(?:api|access|secret|private|signing)[ _-]?key|密钥)[*`"']{0,3}"""
            r"(?: ?[:=：]| is:?|[是为]| (?=\S{0,60}\d\S{0,60}\d))" + _VALUE,
            re.IGNORECASE,
        ),
    ),
)
# Every form above holds one of these. Most text holds none, and one plain search is ten times quicker.
_ANY_HINT = re.compile(
    r"a[ks]ia|gh[pousr]_|github_|glpat|xox|xapp|k_|whsec|sk-|aiza|ya29|gocspx|npm_|pypi-|hf_|dckr|sg\.|:aa|eyj|key"
    r"|://|hooks|bearer|basic|pass|pwd|secret|token|密|パス|curl|mysql|mariadb|login|redis"
)
_PLACEHOLDER = re.compile(
    r"^[$<{\[(%/~.]|[<(\[{].*[>)\]}]$|\w\(|xxxx|\*\*\*|\.\.\.|…|•|^your|example|changeme|placeholder|redacted|://",
    re.IGNORECASE,
)
_NAME = re.compile(r"[A-Z]+\d?(?:_[A-Z0-9]+)+|[A-Za-z_]+\d?(?:[./-][A-Za-z_]+\d?)+(?::\d+)?|1Password|[\d.:/-]+")
_STOCK_PASSWORDS = {
    "pass",
    "password",
    "passwd",
    "pwd",
    "secret",
    "postgres",
    "root",
    "admin",
    "guest",
    "test",
    "token",
}


def find(text: str) -> list[Secret]:
    if not _ANY_HINT.search(text.lower()):
        return []
    text = text.replace("\xa0", " ")
    names = list(_TOKENS)
    found = [
        Secret(names[(match.lastindex or 1) - 1], *match.span(), shown=4)
        for match in _TOKEN.finditer(text)
        if not re.search(r"(?i)[-_]x{8,}$|^.{4}X+$|your[-_]", match[0])
    ]
    found += (Secret("a private key", *match.span("value")) for match in _PRIVATE_KEY.finditer(text))
    for what, pattern in _LABELLED:
        for match in pattern.finditer(text):
            value = match["value"].rstrip(".,;:)*")
            if not _PLACEHOLDER.search(match["value"].rstrip(".,;") or ".") and _is_credential(what, value):
                found.append(Secret(what, match.start("value"), match.start("value") + len(value)))
    distinct: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if not distinct or secret.start >= distinct[-1].end:
            distinct.append(secret)
    return distinct


def mask(text: str, found: Sequence[Secret] | None = None) -> str:
    """The text with every secret hidden, and every other character where it was."""
    pieces, done = [], 0
    for secret in find(text) if found is None else found:
        start = secret.start + secret.shown
        pieces += [text[done:start], re.sub(r"\S", MASK, text[start : secret.end])]
        done = secret.end
    return "".join([*pieces, text[done:]])


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many it had."""
    found = find(text)
    starts, ends = [0, *(secret.end for secret in found)], [*(secret.start for secret in found), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True)), len(found)


def _is_mixed(value: str) -> bool:
    return all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))


def _is_credential(what: str, value: str) -> bool:
    """Tells a credential from the word, variable or file name that more often follows such a label."""
    if what == "a password in a URL":
        return value.lower() not in _STOCK_PASSWORDS and not value.replace("_", "").isupper()
    if not value.isascii() or len(value) < (6 if what == "a password" else 12 if _is_mixed(value) else 16):
        return False
    if what == "a password" and re.fullmatch(r"\d+|[a-z]{3,}(?:-[a-z]{3,}){3,}", value):
        return True
    return bool(re.search(r"\d|[!@#$%^&+]", value)) and not _NAME.fullmatch(value)
