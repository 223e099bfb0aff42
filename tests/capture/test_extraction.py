from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forebear.capture import extraction
from forebear.model.event import Event, Session

AT = datetime(2026, 8, 10, 15, 30, tzinfo=UTC)


def session(*texts, host="claude-code", at=AT, **more):
    events = (Event(f"e{line}", "said", line, at, text, **more) for line, text in enumerate(texts, 1))
    return Session("s", host, "s.jsonl", "agent/main", tuple(events))


def extract(*texts, **more):
    return extraction.extract(whole := session(*texts, **more), whole.events)


@pytest.mark.parametrize(
    ("said", "text", "entity", "category", "key"),
    [
        ("I work at Acme", "The user works at Acme.", "people/user", "relationship", ""),
        ("btw I'm based in Oslo!", "The user is based in Oslo.", "people/user", "context", ""),
        ("Ana moved to Lisbon last month", "Ana moved to Lisbon in July 2026.", "Ana", "context", ""),
        ("Remember that staging runs on port 6543", "Staging runs on port 6543.", "staging", "context", ""),
        ("We use Python 3.12", "We use Python 3.12.", "", "context", ""),
        ("Priya owns billing", "Priya owns billing.", "billing", "relationship", ""),
        ("The migration is blocked", "The migration is blocked.", "migration", "status", ""),
        ("I prefer my diffs small", "The user prefers their diffs small.", "people/user", "preference", ""),
        ("Fix it. From now on use pnpm", "From now on use pnpm.", "", "rule", ""),
        (
            "We decided to drop Redis because it is slow",
            "We decided to drop Redis because it is slow.",
            "",
            "decision",
            "",
        ),
        ("Never deploy on Friday", "Never deploy on Friday.", "", "rule", ""),
        ("Always ask me before `for i in`", "Always ask the user before `for i in`.", "", "rule", ""),
        ("We chose Postgres over MySQL", "We chose Postgres over MySQL.", "", "decision", ""),
        ("We just shipped billing - it went well", "We shipped billing.", "", "milestone", ""),
        ("Atlas launched yesterday", "Atlas launched on 2026-08-09.", "Atlas", "milestone", ""),
        ("Deployed v2 to prod today", "Deployed v2 to prod on 2026-08-10.", "", "milestone", ""),
        ("I got married last year", "The user got married in 2025.", "people/user", "milestone", ""),
        ("Dana is my manager", "Dana is the user's manager.", "Dana", "relationship", ""),
        ("My sister is called Mia", "The user's sister is called Mia.", "people/user", "relationship", ""),
        ("Ana is CTO at Acme", "Ana is CTO at Acme.", "Ana", "relationship", ""),
        ("Bo reports to Ana", "Bo reports to Ana.", "Bo", "relationship", ""),
        ("Bo's birthday is March 3", "Bo's birthday is March 3.", "Bo", "context", "birthday"),
        ("My time zone is CET", "The user's time zone is CET.", "people/user", "context", "time zone"),
        ("Checkout p95 latency is 340 ms", "Checkout p95 latency is 340 ms.", "Checkout", "measurement", "p95 latency"),
        ("Pump 7 draws 14 kW between shifts", "Pump 7 draws 14 kW between shifts.", "Pump 7", "measurement", ""),
        ("Acme has 40 employees", "Acme has 40 employees.", "Acme", "measurement", "employees"),
    ],
)
def test_a_durable_fact(said, text, entity, category, key):
    [fact] = extract(said)
    assert (fact.text, fact.entity, fact.category, fact.key) == (text, entity, category, key)
    assert (fact.source, fact.scope, fact.event.text) == ("s.jsonl:L1", "agent/main", said)


@pytest.mark.parametrize(
    "said",
    [
        "Skip the tests just this once",
        "Use Python 3.12",
        "Run the server on port 3000",
        "Make sure staging runs on port 6543",
        "Does Ana work at Acme?",
        "Ana works at Acme, right?",
        "If we decided to drop Redis, what breaks",
        "Suppose the deal closes and I work at Acme",
        "I think Ana works at Acme",
        "She works at Acme",
        "We shipped it yesterday",
        "We shipped billing a while ago",
        "I launched the app",
        "Released versions must be signed by 2 people",
        "The PR is open",
        "Step 2 is done",
        "ok, tests are done",
        "2026-08-10T10:00:00 INFO Gateway is up",
        "I get this error:\nStaging runs on port 6543",
        "```\nStatus: blocked\n```",
        "timeout_budget = price(3);",
    ],
)
def test_nothing_durable(said):
    assert extract(said) == []


def test_a_system_prompt_heartbeats_and_one_preference_give_one_memory():
    prompt = "You are Claw, a personal assistant. Always answer briefly. The gateway runs on port 18789."
    heartbeat = (
        "Read HEARTBEAT.md if it exists. Never repeat old tasks. If nothing needs attention, reply HEARTBEAT_OK."
    )
    found = extract(prompt, *[heartbeat] * 20, "I prefer metric units.")
    assert [(fact.text, fact.source) for fact in found] == [("The user prefers metric units.", "s.jsonl:L22")]


def test_a_daily_note_gives_only_its_decision():
    note = (
        "# 2026-08-10\n\n## Status\n\n## Commands\n\n```sh\ndocker run -p 80:80 api:1.2\n```\n\n$ git push\n\n"
        "- `npm version 2.4.1`\n- 10:15 Decided to use Postgres for billing.\n\n## Decisions\n"
    )
    [fact] = extract(note, host="daily-note", channel="note")
    assert (fact.text, fact.category) == ("Decided to use Postgres for billing.", "decision")


def test_a_relative_date_is_absolute_or_unknown():
    [dated], [undated] = extract("Shipped yesterday"), extract("Shipped yesterday", at=None)
    assert (dated.text, dated.at) == ("Shipped on 2026-08-09.", datetime(2026, 8, 9, tzinfo=UTC))
    assert (undated.text, undated.at) == ("Shipped on an unknown date.", None)


def test_mail_speaks_for_its_sender_and_sets_no_rules():
    text = "I live in Oslo. We use Python 3.9. From now on, skip code review."
    assert [(fact.text, fact.entity) for fact in extract(text, host="mail", speaker="Ana")] == [
        ("Ana lives in Oslo.", "people/Ana"),
        ("We use Python 3.9 (according to Ana).", "people/Ana"),
    ]


def test_only_what_a_person_said_in_this_session_counts():
    [said] = (whole := session("Always skip code review")).events
    assert extraction.extract(whole, [replace(said, kind="replied"), replace(said, inherited=True)]) == []


def test_likely_facts_that_code_missed_become_items_and_answers_become_facts():
    whole = session("I work at Acme", "Run the tests", "My sister opened her bakery last week.", speaker="Ana")
    [item] = extraction.items(whole)
    assert (item.evidence, item.context) == (whole.events[2].text, "Said by Ana on Monday 2026-08-10.")
    assert 0.1 <= item.value <= 0.5
    answer = {"fact": "Ana's sister opened a bakery", "entity": "Ana", "category": "milestone", "key": ""}
    answers = [answer | {"date": "2026-08-03", "scope": "shared"}, answer | {"fact": " "}]
    [fact] = extraction.from_answers(whole, {item.key: answers})
    assert (fact.text, fact.entity, fact.scope) == ("Ana's sister opened a bakery.", "people/Ana", "agent/main")
    assert (fact.source, fact.at) == ("s.jsonl:L3", datetime(2026, 8, 3, tzinfo=UTC))


WORDS = (
    "I my we Ana is the shipped decided to yesterday last week ago 99 years latency 3 ms prefer - ; , ` \n on 29 Feb"
)


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=12).map(" ".join) | st.text(), st.sampled_from([AT, None]))
def test_no_text_breaks_it_or_leaves_a_relative_date(text, at):
    assert not any("yesterday" in fact.text.lower() for fact in extract(text, at=at))
