"""The server's half of an ingest. Anybody with a token may have written what arrives, so it is all sifted again."""

import re
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from forebear.capture.ingest import Ingest, Ingested
from forebear.capture.sifting import Sieve
from forebear.formats import secrets, transcripts
from forebear.formats.delivery import Sent
from forebear.formats.evidence import Entry
from forebear.formats.transcripts import daily_note, mail
from forebear.model import refs
from forebear.model.errors import Refused
from forebear.store.ledger import Source

_HOSTS = (*transcripts.READERS, mail.HOST, daily_note.HOST)
_MOST_NAME, _MOST_LINE = 500, 2**31


class Receiving(Ingest):
    def take(self, stretches: list[Sent]) -> tuple[Ingested, set[str]]:
        """What was new, and a name for each session that it was in."""
        sieves: dict[str, Sieve] = {}
        for sent in stretches:
            if sent.file not in sieves:
                name = refs.short_digest(sent.file, self._scope, length=16)
                source = self._touched[name] = self._ledger.sources.get(name) or Source(name, sent.file)
                sieves[sent.file] = Sieve(source, self._scope, self._policy, self._ledger.owners)
            if sifted := sieves[sent.file].sift(sent.draft, is_whole=False):
                sifted.stretch.origin = sifted.stretch.origin or sent.origin
                self._add(sifted, sent.draft)
        self._write()
        return self._done, {refs.short_digest(*owner, length=8) for owner in self._sessions}


def checked(sent: Sent) -> Sent:
    """Redacted, and fit to be stored. What no client would send is refused."""
    draft = sent.draft
    if draft.host not in _HOSTS or not {*draft.outcomes.values()} <= {"", "failed", "rejected"}:
        raise Refused("A stretch names a host or an outcome that this server does not know. Upgrade the server.")
    clean = replace(
        draft,
        key=_name(draft.key),
        agent=_name(draft.agent),
        folder=_label(draft.folder),
        launched_in=_label(draft.launched_in),
        id_space=_name(draft.id_space),
        entries=list(map(_entry, draft.entries)),
        outcomes={_name(call): outcome for call, outcome in draft.outcomes.items()},
    )
    return Sent(refs.join(".", _label(sent.file)), clean, _name(sent.origin))


def _entry(entry: Entry) -> Entry:
    try:
        if entry.at:
            datetime.fromisoformat(entry.at).timestamp()
    except (ValueError, OverflowError, OSError):
        raise Refused("An event's `at` must be an ISO time, or empty.") from None
    if not 0 <= entry.line < _MOST_LINE:
        raise Refused("An event's `line` must be the number of a line.")
    return replace(
        entry,
        id=_name(entry.id),
        call=_name(entry.call),
        text="" if entry.kind in ("read", "interrupted") else secrets.redact(_storable(entry.text))[0],
        inherited=False,
        **{name: _label(getattr(entry, name)) for name in ("path", "tool", "speaker", "role")},  # type: ignore[arg-type]
    )


def _label(text: str) -> str:
    return _redacted(text[: 10 * _MOST_NAME])


@lru_cache(maxsize=1024)
def _redacted(label: str) -> str:
    return _name(secrets.redact(label)[0])


def _name(text: str) -> str:
    """A long one is cut so that it stays unlike the others."""
    name = re.sub(r"[\x00-\x1f]", " ", _storable(text))
    return name if len(name) <= _MOST_NAME else f"{name[:_MOST_NAME]}-{refs.short_digest(name)}"


def _storable(text: str) -> str:
    return text.replace("\0", " ").encode(errors="replace").decode()
