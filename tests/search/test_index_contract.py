"""What every Index promises."""

from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace

import numpy as np
import pytest

from forebear.model.record import Filter, Record
from forebear.search.index import Update
from forebear.search.local import LocalIndex
from forebear.search.postgres import PostgresIndex

MINE = Filter(("agent/main",), valid_at=100)


def record(name, text="drop anchor", **fields):
    return Record(name, fields.pop("kind", "note"), fields.pop("scope", "agent/main"), name, text, **fields)


@pytest.fixture(params=["local", "postgres"])
def opened(request, tmp_path):
    """Opens a workspace's index as another process would."""
    database = request.getfixturevalue("database") if request.param == "postgres" else None
    with ExitStack() as stack:

        def open_local(workspace="one", model="a model"):
            return stack.enter_context(closing(LocalIndex(tmp_path / workspace, model, nullcontext())))

        def open_postgres(workspace="one", model="a model"):
            database.create(workspace)
            connection = stack.enter_context(database.lend(workspace))
            return PostgresIndex(lambda: connection, workspace, model, nullcontext())

        yield open_postgres if database else open_local


@pytest.fixture
def index(opened):
    with (index := opened()).session():
        yield index


def ids(index, keys, where=MINE):
    return sorted(brief.id for brief in index.briefs(keys, where))


def test_a_files_records_are_replaced_as_one(index):
    index.update([Update("f", "1", [record("a"), record("b")]), Update("g", "1", [record("c")])])
    index.update([Update("f", "2", [record("a", "hoist sail"), record("d")]), Update("g", None)])
    assert (index.stamps(), index.size()) == ({"f": "2"}, 2)
    assert ids(index, index.search(["anchor"], MINE, 10)) == ["d"]
    assert index.find(ids=["a", "b"]) == [("f", record("a", "hoist sail"))]


def test_a_threads_records_have_consecutive_keys_across_files(index):
    for number in range(3):
        index.update([Update(f"f{number}", "1", [record(f"t{number}", thread="s"), record(f"x{number}")])])
    keys = {brief.id: brief.key for brief in index.briefs(index.search(["anchor"], MINE, 10), MINE)}
    assert [keys["t1"] - keys["t0"], keys["t2"] - keys["t1"]] == [1, 1]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (MINE, "dated fact plain"),
        (replace(MINE, scopes=None), "dated fact other plain"),
        (replace(MINE, kinds=("fact",)), "fact"),
        (replace(MINE, entity="ana"), "fact"),
        (replace(MINE, valid_at=40), "dated ended fact plain"),
        (replace(MINE, since=10, undated=False), "dated"),
        (replace(MINE, until=10), "fact plain"),
        (replace(MINE, archived=True), "archived dated fact plain"),
    ],
)
def test_words_and_vectors_obey_one_filter(index, where, expected):
    records = [
        record("plain"),
        record("other", scope="agent/qa"),
        record("thread", scope="thread/1"),
        record("fact", kind="fact", entity="ana"),
        record("ended", ends=50),
        record("dated", at=20),
        record("archived", status="archived"),
    ]
    index.update([Update("f", "1", records)])
    texts, waiting = index.unembedded(100)
    vector = np.full(8, 8**-0.5, np.float32) / 2
    index.add_vectors(texts, np.tile(vector, (waiting, 1)))
    for keys in (index.postings(["anchor"], where, 10)[0].scores, index.nearest(vector, where, 10)):
        assert (ids(index, keys, where), len(keys)) == (expected.split(), len(expected.split()))
    assert sorted(each.id for each in index.every(where)) == expected.split()


def test_the_nearest_vector_is_found_among_thousands_and_follows_an_edit(index):
    index.update([Update("f", "1", [record(str(n), str(n)) for n in range(3000)])])
    texts, _ = index.unembedded(3000)
    vectors = np.random.default_rng(1).normal(size=(3000, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index.add_vectors(texts, vectors)
    key = list(texts)[1234]
    assert index.nearest(vectors[1234], MINE, 5)[0] == key
    assert index.cosines(vectors[1234], [key])[key] == pytest.approx(1, abs=0.01)
    index.update(
        [Update("f", "2", [record(str(n), "edited" if str(n) == texts[key] else str(n)) for n in range(3000)])]
    )
    assert index.unembedded(10) == ({key: "edited"}, 1)
