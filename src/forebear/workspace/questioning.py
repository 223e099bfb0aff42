"""Listing Questions, taking answers, and asking the answerer that the user has configured."""

from collections.abc import Iterable

from forebear.capture import extraction
from forebear.crystallize import dossiers, doubts, forms, rules
from forebear.decisions import mental_models
from forebear.govern import conflicts
from forebear.judge import asking, validation
from forebear.judge.answerer import answerer_for
from forebear.judge.answers import Answers
from forebear.judge.questions import pose
from forebear.model.errors import BadSetting, NotFound
from forebear.model.question import Form, Item, Question
from forebear.workspace import checking, learning, measuring
from forebear.workspace.context import Context
from forebear.workspace.deciding import banks

_KNOWN_LESSONS = 40


def open_questions(context: Context) -> list[Question]:
    """The most valuable first."""
    study = learning.look(context)
    lines, answers = [line for line in study.lines.rules if line.slug not in study.lines.read_by], study.answers
    utterances, moments, facts = (
        doubts.Utterances(),
        doubts.Moments(study.lines.rules, study.lines.reaches),
        list[Item](),
    )
    has_sessions = False
    for session in learning.sessions(context):
        utterances.add(session)
        moments.add(session)
        facts += extraction.items(session)
        has_sessions = True

    utterances.add_reported(study.waiting)

    def posed(form: Form, items: Iterable[Item], preamble: str = "") -> list[Question]:
        answered = answers.of(form.kind)
        return pose(form, [item for item in items if item.key not in answered], preamble)

    known = "".join(f"\n- {node.rule}" for node in study.tracker.signals[:_KNOWN_LESSONS])
    found = [
        *posed(
            forms.LESSON,
            utterances.items(answers.of(forms.LESSON.kind)),
            known and f"Where an item shows one of these lessons, which are known already, use its words:{known}",
        ),
        *posed(forms.SAME, doubts.pairs(study.lines.rules, study.sameness.doubts)),
        *posed(forms.CHECK, doubts.unchecked(lines * has_sessions), "The forms:\n- " + "\n- ".join(rules.FORMS)),
        *posed(conflicts.FORM, [each.doubt for each in checking.check_with_disputes(context)[1] if each.doubt]),
        *posed(mental_models.FORM, banks.to_word(context)),
        *posed(forms.FOLLOWED, moments.items()),
        *posed(extraction.FORM, sorted(facts, key=lambda item: -item.value)),
        *posed(dossiers.FORM, dossiers.items(study.fragments, max(1, study.settings.min_evidence))),
    ]
    found.sort(key=lambda question: -question.value)
    answers.offer(found)
    return found


def find(context: Context, question_id: str) -> Question:
    listed = Answers(context.store).find(question_id)
    if found := listed or next((each for each in open_questions(context) if each.id == question_id), None):
        return found
    raise NotFound(f"There is no Question {question_id}. `forebear questions` lists them.")


def answer(context: Context, question_id: str, given: object, by: str) -> None:
    question = find(context, question_id)
    value = validation.parsed(question, given) if isinstance(given, str) else given
    if question.kind == forms.CHECK.kind:
        for entries in validation.validated(question, value).values():
            for entry in entries:
                measuring.checks_of(entry["check"])
    Answers(context.store).record(question, value, by, context.now())
    if question.kind == extraction.FORM.kind:
        learning.observe(context)


def ask(context: Context) -> asking.Asked:
    settings = context.settings()
    if (answerer := answerer_for(settings)) is None:
        raise BadSetting(
            f"No answerer is configured, so nothing was asked. Set `answerer` in {context.home / 'config.toml'}, "
            "or have an agent use `forebear questions --json` and `forebear answer`."
        )
    store = context.store
    asked = asking.ask(
        open_questions(context), answerer, Answers(store), store, settings, context.now, context.progress
    )
    if asked.answered:
        learning.observe(context)
    return asked
