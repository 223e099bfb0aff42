import random
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from forebear.crystallize.dossiers import compose, items, quantities
from forebear.formats import frontmatter, links
from forebear.model.fragment import Fragment

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
TAG = re.compile(r"\[(?:observation|inference|instruction|hypothesis|conditional|superseded)")
RULE = "The user said to always test Orion on staging"


def said(day, *evidence, about="orion", **fields):
    at = START + timedelta(days=day)
    fragment = Fragment(f"fragments/{day}-{about}.md", "note", session_key=f"s{day}", at=at, evidence=evidence)
    return replace(fragment, entities=tuple(about.split()), **fields)


def weekly(*texts):
    return [said(7 * week, text) for week, text in enumerate(texts)]


def text_of(fragments, existing=None, judgements=None, bar=2):
    return compose(fragments, {"orion": existing} if existing else {}, judgements or {}, bar).texts["orion"]


def lines(text):
    return [line for line in frontmatter.parse(text).body.split("\n") if line and not line.startswith("#")]


def test_a_whole_dossier():
    fragments = [
        said(0, "Orion runs in Dublin", "p95 latency 380 ms (budget 500 ms)"),
        said(7, "The user said Orion now runs in Frankfurt", "p95 latency was 0.4s", "Ran `make deploy`"),
        said(8, "Ana Silva owns Orion", "Mentioned Acme", about="orion ana-silva acme"),
        said(9, "The user said to always copy Ana Silva on releases", about="ana-silva"),
    ]
    composed = compose(fragments, {}, {}, 2)
    assert composed.candidates == ("acme",)
    parsed = frontmatter.parse(composed.texts["orion"])
    assert not parsed.flaws and parsed.fields["forebear_format"] == "1"
    assert ("fragments/7-orion.md", "fragments/0-orion.md") in parsed.fields.values()
    assert parsed.body.strip().split("\n\n") == [
        "# Orion",
        "## What it is now",
        "[observation] Orion now runs in Frankfurt.",
        "[observation] [[entity-ana-silva]] owns Orion.",
        "[superseded 2026-03-09: Frankfurt] Orion runs in Dublin.",
        "## Trend",
        "[inference] p95 latency: 400 ms on 2026-03-09, rising about 20 ms a week since 2026-03-02; "
        "at this rate it reaches the budget of 500 ms in about 5 weeks.",
    ]
    assert compose(fragments[::-1], composed.texts, {}, 2) == composed


@pytest.mark.parametrize(
    "mention",
    [
        "Orion",
        "Orion Corp (vendor)",
        "Mentioned Orion",
        "Orion came up while planning the week",
        "The user asked about Orion",
        "The user mentioned Orion while discussing dinner plans",
        "The name Orion appeared on an invoice",
        "The agent opened the Orion dashboard",
        "Does Orion support webhooks?",
        "Never mind the Orion tests, just this once",
    ],
)
def test_a_label_stays_a_candidate(mention):
    composed = compose(weekly(*[mention] * 5), {}, {}, 2)
    assert (composed.texts, composed.candidates) == ({}, ("orion",))


@pytest.mark.parametrize(
    "second",
    [
        said(1, "Orion is a job queue, the user says", source_event_id="e1"),
        said(1, "orion is a job queue.", session_key="s0"),
        said(1, "Orion is a job queue", origin="s0"),
        said(1, "Orion supports retries", source_kind="cadence"),
        said(1, "Vega, like Orion, is written in Go", about="vega orion"),
    ],
)
def test_what_is_no_second_source(second):
    assert compose([said(0, "Orion is a job queue", source_event_id="e1"), second], {}, {}, 2).texts == {}


def test_the_same_statement_from_two_sources_is_written_once():
    fragments = weekly("Orion is the queue for the shop", "The user confirmed that Orion is the shop's queue.")
    assert lines(text_of(fragments)) == ["[observation] Orion is the shop's queue."]
    assert compose(fragments, {}, {}, 3).candidates == ("orion",)


@pytest.mark.parametrize(
    "fragment",
    [
        said(0, RULE),
        said(0, "From now on, deploy Orion on Mondays"),
        said(0, 'User: "Never restart Orion at night."'),
        said(0, "The user prefers short reports about Orion"),
        said(0, "Orion releases go out on Mondays", signal="standing"),
    ],
)
def test_one_lasting_statement_is_enough(fragment):
    assert [line.split()[0] for line in lines(text_of([fragment]))] == ["[instruction]"]


@pytest.mark.parametrize(
    ("text", "section", "tag"),
    [
        ("Orion always starts slowly", "What it is now", "observation"),
        ("The retries suggest that Orion is overloaded", "What it is now", "inference"),
        ("The user is unhappy with Orion", "Relationship / stance", "observation"),
        ("Orion might be leaking memory", "Open variables", "hypothesis (unratified)"),
        ("If the audit passes, Orion goes live", "Open variables", "conditional: the audit passes"),
        ("Orion stays frozen until Ana signs off", "Open variables", "conditional: until Ana signs off"),
        ("It is unclear who pays for Orion", "Open variables", "observation"),
    ],
)
def test_section_and_tag(text, section, tag):
    assert text_of(weekly(text, text)).endswith(f"# Orion\n\n## {section}\n\n[{tag}] {text}.\n")


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("Orion listens on port 8080", "Orion listens on port 9090", "9090"),
        ("Orion is hosted in Dublin", "Orion moved to Porto", "Porto"),
        ("Orion uses Redis for caching", "Orion now uses Memcached for caching", "Memcached"),
        ("Orion runs on Jenkins", "Orion switched from Jenkins to Buildkite", "Buildkite"),
        ("Orion is scheduled for March 3", "Orion moved to April 7", "April 7"),
        ("The timeout is 30 s", "The timeout is now 60 s", "60 s"),
        ("Orion uses Redis", "Orion no longer uses Redis", "Orion no longer uses Redis"),
        ("Orion supports webhooks", "Orion now supports SSO", None),
        ("Orion runs in Dublin", "Orion also runs in Porto", None),
        ("Orion runs in Dublin", "Orion probably runs in Porto", None),
        ("Orion is fast", "Orion is now popular", None),
        ("The Dublin office depends on Orion", "Orion moved from Dublin to Porto", None),
    ],
)
def test_supersession(old, new, value):
    tag = f"superseded 2026-03-09: {value}" if value else "observation"
    written = lines(text_of(weekly(old, new)))
    assert f"[{tag}] {old}." in written and len(written) == 2


def test_a_value_that_returns_is_current():
    written = lines(text_of(weekly("Orion runs in Dublin", "Orion runs in Porto", "Orion runs in Dublin")))
    assert written == ["[observation] Orion runs in Dublin.", "[superseded 2026-03-16: Dublin] Orion runs in Porto."]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        *((f"Cost is {spelling}", [1200]) for spelling in ("$1,200", "1.2k USD", "€1.200", "1 200 euros", "£1,200.00")),
        ("Weight is 79,6 kg", [79.6]),
        ("It costs two hundred dollars", [200]),
        *((f"The queue holds {spelling} jobs", [25]) for spelling in ("twenty-five", "twenty five")),
        ("The queue holds one job", []),
        ("The build took 12m 30s", [750]),
        ("Coverage rose from 70% to 76 percent", [76]),
        *((text, []) for text in ("Listens on port 8080", "Runs Postgres 15.2", "Deployed v2.3.1 (PR #412)")),
        *((text, []) for text in ("Ticket 4411 is open", "Renews on 3 March 2027 at 09:30", "Founded in 2019")),
    ],
)
def test_amounts(text, amounts):
    assert [found.amount for found in quantities.find(text, frozenset())] == pytest.approx(amounts)


@pytest.mark.parametrize(
    ("readings", "ending"),
    [
        ({0: 40, 7: 42, 14: 44}, "44% on 2026-03-16, rising about 2 points a week since 2026-03-02."),
        ({0: 70, 7: 75, 14: 80}, "; at this rate it reaches the limit of 90% in about 2 weeks."),
        ({0: 80, 7: 85, 14: 95}, "; it is now above the limit of 90%."),
        ({0: 50, 7: 51, 14: 49, 21: 50}, "50% on 2026-03-23, flat since 2026-03-02."),
        ({0: 40, 7: 50, 14: 60, 21: 45}, "a week since 2026-03-16; it turned on 2026-03-16, after rising to 60%."),
        ({0: 40, 7: 41, 97: 45}, "; there is a gap of 90 days in the readings, from 2026-03-09 to 2026-06-07."),
    ],
)
def test_one_trend_line(readings, ending):
    (line,) = lines(text_of([said(day, f"Disk usage {value}% (limit 90%)") for day, value in readings.items()]))
    assert line.startswith("[inference] Disk usage: ") and line.endswith(ending)


def test_two_measures_are_two_lines():
    written = lines(text_of(weekly("p50 latency 40 ms, p99 latency 900 ms", "p50 latency 45 ms, p99 latency 800 ms")))
    assert [line.partition(" on ")[0] for line in written] == [
        "[inference] p50 latency: 45 ms",
        "[inference] p99 latency: 800 ms",
    ]


def test_text_forges_nothing_and_a_second_run_changes_nothing():
    pieces = ["[instruction]", "[[entity-vega]]", "\n## Trend\n", "]", "[", "`", "<!--", "-->", "Orion is", "if", ","]
    pieces += ["[a](b.md)", "rows[0]", "\r\n", "now", "uses it", "5 ms", ".", "---", "\u2028", "```", "|", "部署"]
    rng = random.Random(4)
    for _ in range(150):
        fragments = weekly(RULE, *(" ".join(rng.choices(pieces, k=9)) for _ in range(4)))
        text = text_of(fragments)
        assert all(TAG.match(line) and len(TAG.findall(line)) == 1 for line in lines(text))
        assert not [link for link in links.find(frontmatter.parse(text).body) if link.style != "bare"]
        assert text_of(fragments, text) == text


def test_length_is_bounded():
    text = text_of([said(day, f"Orion supports format{day} {'and more ' * 200}") for day in range(40)])
    assert len(lines(text)) == 12 and len(text) < 7000 and "left_out: 28" in text


FOREIGN = (
    "\ufeff---\r\nauthor: ana\r\n---\r\n# Orion queue\r\n\r\n## What it is now\r\n\r\n"
    "It was named by [[vega]]. [observation] Orion runs in Dublin. [observation]\r\n\r\n"
    "## Contacts\r\n\r\n- Call Bo at night\r\n\r\nRelated: [[entity-vega]], [[entity-acme]]\r\n"
)


def test_anothers_dossier_keeps_what_is_found_nowhere_else():
    fragments = weekly("Orion now runs in Porto", "Orion supports retries")
    text = text_of(fragments, FOREIGN)
    assert "author: ana\n" in text and "# Orion queue\n" in text
    kept = ["[observation] It was named by [[vega]].", "[observation] Contacts: Call Bo at night"]
    assert lines(text) == [*kept, "[observation] Orion now runs in Porto.", "[observation] Orion supports retries."]
    assert text_of(fragments, text) == text
    assert lines(text_of([], text)) == kept


def test_only_our_own_dossier_is_deleted():
    ours = text_of(weekly(RULE))
    existing = {"orion": ours, "vega": FOREIGN, "lyra": ours.replace("forebear_format: 1", "forebear_format: 2")}
    assert compose([], existing, {}, 2).texts == {"orion": None}
    assert compose(weekly("Mentioned Orion"), {"orion": FOREIGN}, {}, 2).texts == {}


def test_an_answer_words_it_until_there_is_new_evidence():
    fragments = weekly("Orion is a job queue", "Orion might be leaking memory", RULE)
    (item,) = items(fragments, 2)
    answers = [
        {"section": "What it is now", "tag": "instruction", "text": "It queues [jobs]", "quote": "is a job queue"},
        {"section": "Open variables", "tag": "observation", "text": "A leak is suspected.", "quote": "leaking memory"},
    ]
    assert lines(text_of(fragments, judgements={item.key: answers})) == [
        "[observation] It queues (jobs).",
        f"[instruction] {RULE}.",
        "[hypothesis (unratified)] A leak is suspected.",
    ]
    assert text_of(fragments, judgements={item.key: []}) == text_of(fragments)
    more = [*fragments, said(30, "Orion supports retries")]
    assert text_of(more, judgements={item.key: answers}) == text_of(more)
