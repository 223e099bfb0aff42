"""What every Index promises."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from forebear.model.record import Filter, Record
from forebear.search.index import Update
from forebear.search.local import LocalIndex

MINE = Filter(("agent/main",), valid_at=100)


def record(name, text="drop anchor", **fields):
    return Record(name, fields.pop("kind", "note"), fields.pop("scope", "agent/main"), name, text, **fields)


@pytest.fixture
def index(tmp_path):
    index = LocalIndex(tmp_path / "index", "a model", nullcontext())
    with index.session():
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


def test_the_newest_come_first_each_once_and_obey_the_filter(index):
    index.update([Update("f", "1", [record("undated"), record("old", at=10), record("new", at=30)])])
    parts = [record("long", at=20), record("long", "its second part", at=20, part=1)]
    hidden = [record("other", scope="agent/qa", at=50), record("learned", entity="learned-00001", at=40)]
    index.update([Update("g", "1", [*parts, *hidden])])
    found = index.newest(replace(MINE, learned=False), 10)
    assert [(file, each.id) for file, each in found] == [("f", "new"), ("g", "long"), ("f", "old"), ("f", "undated")]
    assert [each.id for _, each in index.newest(MINE, 2)] == ["learned", "new"]


def test_a_start_is_completed_to_the_commonest_term_unless_it_is_one(index):
    assert index.completion("por") == ""
    index.update([Update("f", "1", [record(str(n), text) for n, text in enumerate(["port", "portal", "portal"])])])
    assert [index.completion(start) for start in ("por", "port", "porta", "x", ".*")] == [
        "portal",
        "port",
        "portal",
        "",
        "",
    ]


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
