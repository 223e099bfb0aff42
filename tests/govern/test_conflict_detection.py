import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forebear.capture import snapshot
from forebear.govern import conflicts
from forebear.govern.conflicts import alignment, contrast, evidence, grammar, odds
from forebear.search.vectors import Vectors


def look(project, superseded=()):
    context = project.workspace._context
    seen = context.look()
    parsed = snapshot.parse(seen.sources, seen.settings, context.now(), context.progress)
    vectors = Vectors(context.private / "cache", context.embedder(seen.settings), context.progress)
    return parsed, conflicts.find(parsed, superseded, vectors, context.progress)


def clashes(project, superseded=()):
    return look(project, superseded)[1]


def reported(project):
    return [clash for clash in clashes(project) if clash.certainty != "doubtful"]


def between(project, one, other, **options):
    with project.workspace as workspace:
        workspace.remember(one, scope="agent/dev", **options)
        workspace.remember(other, scope="agent/ops", **options)
    return [clash.certainty for clash in clashes(project)]


def pairs(table):
    return pytest.mark.parametrize(("one", "other"), [line.strip().split(" | ") for line in table.strip().split("\n")])


@pairs("""
    The staging database listens on port 5432. | The staging database listens on port 6543.
    The API timeout is 30 seconds. | The API timeout is 2 minutes.
    Always squash commits before merging. | Never squash commits before merging.
    Dark mode is enabled by default. | Dark mode is disabled by default.
    The retry limit is eighteen. | The retry limit is 12.
    Tom lives in Lisbon. | Tom lives in Madrid.
    部署前必须运行测试 | 部署前不要运行测试
""")
def test_one_value_changed_or_a_plain_negation_is_certain(project, one, other):
    assert between(project, one, other) == ["certain"]


@pairs("""
    Logs are kept for 30 days. | Log retention is 90 days.
    Priya reports to Dan. | Priya's manager is Elena.
    Ida's dentist is Dr. Shah. | Ida's dentist is Dr. Lund.
    Ana is the tech lead for payments. | Ben is the tech lead for payments.
    Use pnpm to install dependencies. | Install dependencies with npm.
    Use tabs, not spaces. | Indent with spaces.
    Run migrations before deploying. | Run migrations after deploying.
    Maeve prefers phone calls to email. | Maeve would rather get an email than a phone call.
    Edda is subscribed to the Courier. | Edda cancelled her Courier subscription.
    The Kite patent application is awaiting a decision. | The Kite patent application was rejected.
    The Norbury lift is out of order. | The Norbury lift is running normally again.
    Zara takes sugar in her tea. | Zara drinks her tea without sugar.
    The harbour newsletter is sent with Postwing. | Inkdrop is the service that sends out the harbour newsletter.
    The loom's controller is running firmware 2.8. | Firmware 3.1 is what's installed on the loom's controller.
    The canteen soup contains nuts. | The canteen soup is nut-free.
    Yoga class is on Monday. | Yoga class is on Thursday.
    The API timeout is 30 seconds. It is longer for uploads. | The API timeout is 60 seconds.
""")
def test_a_reworded_disagreement_is_left_to_a_person(project, one, other):
    assert between(project, one, other) == ["likely"]


@pairs("""
    The staging database listens on port 5432. | The production database listens on port 6543.
    Use tabs in Makefiles. | Use spaces in Python files.
    Tom lives in Lisbon. | Tom lives in Portugal.
    Tom lives in Lisbon. | Tom's sister lives in Madrid.
    Tom used to live in Lisbon. | Tom lives in Madrid.
    On 3 March the port was 5432. | The port is 6543.
    Nina likes cats. | Nina doesn't like dogs.
    Nina speaks French. | Nina speaks German.
    Nina prefers tea. | Nina prefers quiet hotels.
    The API timeout is 60 seconds. | The API timeout is 1 minute.
    The choir had five tenors in 2020. | Eighteen tenors attend the choir.
    The retry limit is twenty-five. | The retry limit is 25.
    The batch size is two hundred and fifty. | The batch size is 250.
    The board meets Every Other week. | The board meets fortnightly.
    The shop opens at 9am. | The shop closes at 6pm.
    The library supports Python 3.11. | The library supports Python 3.12.
    The project uses Python 3. | The project uses Python 3.12.
    Never push to main. | Pushing to main is forbidden.
    Always run the tests before pushing. | Never push without running the tests.
    Ana lives in Leeds. | Ben lives in York.
    Ana's dentist is Dr. Shah. | Ben's dentist is Dr. Shah.
    The desk is 160 cm wide. | The desk is 80 cm deep.
    Keep pull requests small and focused. | Pull requests should be small and cover one thing.
    Ana trusts Ben. | Ben does not trust Ana.
    We merged PR 41. | We merged PR 42.
    Zara usually skips breakfast. | Zara eats breakfast on race days.
    Oskar has retired from Nordair. | Oskar no longer works for Nordair.
""")
def test_a_compatible_pair_is_no_finding(project, one, other):
    assert between(project, one, other) in ([], ["doubtful"])


@pairs("""
    Ana can swim. | Ana does not swim.
    A test is failing. | A test is not failing.
    It is cached. | It is not cached.
    The museum is open on Monday. | The museum is open on Tuesday.
    The ferry leaves at 9:00. | The ferry leaves at 11:00.
    Ana has a 2 TB disk. | Ana has a 4 TB disk.
    The office is in Berlin. | The office is in Kreuzberg.
""")
def test_what_could_be_read_as_compatible_is_never_certain(project, one, other):
    assert "certain" not in between(project, one, other)


def test_a_fact_is_about_its_entity(project):
    project.facts("projects/billing-eu", "The timeout is 30 seconds.", "The timeout is 45 seconds.")
    project.facts("projects/billing-us", "The timeout is 60 seconds.")

    [clash] = clashes(project)

    assert (clash.certainty, clash.why) == ("certain", "30 seconds against 45 seconds")


def test_many_facts_about_one_subject_are_no_rivals(project):
    said = ("is deployed on Fly", "is written in Go", "has 3 replicas", "listens on port 8080", "logs to Sentry")
    project.facts(
        "projects/heron", "Priya is the owner of the Heron API.", *(f"The Heron API {each}." for each in said)
    )

    assert reported(project) == []


@pytest.mark.meaning
def test_meaning_shows_that_two_wordings_are_one_frame(project):
    one, other = "The choir's tour begins on 5 March.", "The choir sets off on its tour on April 9."

    assert between(project, one, other) == ["likely"]


def test_facts_under_one_key_are_rivals_however_worded(project):
    assert between(project, "Ana rides a tandem.", "Ana gets about by scooter.", entity="Ana", key="ride") == ["likely"]


@pytest.mark.meaning
def test_meaning_tells_whether_two_preferences_are_one_choice(project):
    project.facts("people/ana", "Ana prefers tea.", "Ana prefers coffee.", "Ana prefers trains.")

    assert [(clash.certainty, clash.why) for clash in clashes(project)] == [("likely", "tea against coffee")]


def test_a_ticket_that_one_agent_holds_open_and_another_has_closed(project):
    body = "The export was profiled.\n\n- Findings:\n  - PAY-12 (slow\n    export) is still open\n  - PAY-14 is blocked"
    stale = project.note("export", "Notes on the export", body, type="project")
    project.note("closed", "PAY-12 closed after the index fix", agent="qa", type="project")
    project.note("other", "Once PAY-14 is fixed, tell Ana", agent="qa", type="project")

    [clash] = reported(project)

    assert (clash.one.ref, clash.one.line, clash.one.text) == (stale, 10, "PAY-12 (slow\n    export) is still open")
    assert clash.why == "PAY-12 still open against closed"
    assert clashes(project, superseded=[stale]) == []


@pytest.mark.parametrize("log", ["- 2026-03-01: PAY-12 is still open.", "## 3 March\n\nPAY-12 is still open."])
def test_a_dated_log_is_history(project, log):
    project.note("journal", "What happened to the export", log, type="project")
    project.note("closed", "PAY-12 closed after the index fix", agent="qa", type="project")

    assert clashes(project) == []


def test_a_renamed_name_that_another_note_relies_on(project):
    project.note("rename", "We renamed `APP_MODE` to `APP_TIER`", agent="ops", type="project")
    stale = project.note("default", "Set `APP_MODE` before running the seed script")
    project.note("aware", "Set `APP_MODE` only for old images", "Everything else reads `APP_TIER`.")

    [clash] = reported(project)

    assert (clash.one.ref, clash.why) == (stale, "APP_MODE was renamed to APP_TIER")


def test_a_description_against_its_own_body(project):
    ref = project.note("pool", "The connection pool size is 10", "The connection pool size is 25.\n\nSee the config.")

    [clash] = reported(project)

    assert {(s.ref, s.line, s.in_description) for s in (clash.one, clash.other)} == {(ref, 3, True), (ref, 7, False)}


def test_a_note_against_each_line_of_doctrine(project):
    project.write("AGENTS.md", "# Rules\n\n- Always sign release tags.\n\n## Never\n\n- Mock the database in tests.\n")
    project.note("habits", "Habits", "Never sign release tags. Always mock the database in tests.")

    places = {side.place for clash in reported(project) for side in (clash.one, clash.other) if side.ref == "AGENTS.md"}

    assert places == {"AGENTS.md:L3", "AGENTS.md:L7"}


def test_a_pair_of_notes_clashes_once(project):
    project.note("limits", "Limits", "The upload limit is 10 MB. The session timeout is 5 minutes.")
    project.note("sizes", "Sizes", "The upload limit is 25 MB. The session timeout is 9 minutes.", agent="ops")

    assert len(clashes(project)) == 1


def test_a_reversal_that_grammar_cannot_confirm_becomes_a_question(project):
    filler = " The team went over the plan together and wrote down what it means." * 7
    old = "Thumbnails come from the resize worker queue, which writes them beside the upload." + filler
    new = "Browsers scale images themselves since March, and the resize worker queue makes no thumbnails." + filler
    first = project.note("thumbs", "Where thumbnails come from", old, type="project", extra="created: 2026-01-05\n")
    second = project.note("resize", "The resize worker no longer makes thumbnails", new, agent="ops", type="project")

    seen, [clash] = look(project)
    item = conflicts.item(clash, seen)

    assert clash.certainty == "doubtful"
    assert item.key == clash.key
    assert clash.one.text in item.evidence and clash.other.text in item.evidence
    assert all(part in item.context for part in (first, second, "2026-01-05", "The team went over"))
    assert 0.5 <= item.value <= 2


WORDS = "the Ana's is not never in on to of , ; and 5 3.1.4 1.x v2 10:30 9pm 1st May 2026-03-01 $4k every day `a b` ("


@given(st.lists(st.sampled_from([*WORDS.split(), "use", "done", "prefers", "than", "٣", "ſix"]), max_size=24))
def test_no_sentence_breaks_the_grammar(words):
    half = len(words) // 2
    sentences = (" ".join(words[:half]), " ".join(["Ana", "is", *words[half:]]))
    claims = [grammar.claims(sentence) for sentence in sentences]
    if all(claims) and (aligned := alignment.align(sentences, claims)):
        assert aligned.why and evidence.of(aligned).keys() <= odds.WEIGHTS.keys()
    for one in claims[0]:
        for other in claims[1]:
            verdict = contrast.compare(one, other)
            assert verdict is None or 0 <= verdict.overlap <= 1


def test_long_unbroken_text_is_quick(project):
    for number, piece in enumerate(("a_", "A-1 open (", "renamed ", "1")):
        project.note(f"long-{number}", "Long", piece * 20_000 + ". " + piece * 60 + ".")
    started = time.process_time()

    assert reported(project) == []
    assert time.process_time() - started < 10
