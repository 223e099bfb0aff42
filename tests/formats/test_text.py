import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forebear.formats import text
from forebear.model.errors import NotText

FORMS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
lines = st.lists(st.tuples(st.text("ab é語\u2028", min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\r"])))


@pytest.mark.parametrize(("bom", "encoding"), [*FORMS, (b"", "utf-16-le"), (b"", "utf-16-be"), (b"", "cp1252")])
def test_every_form_reads_alike(bom, encoding):
    assert text.decode(bom + "café — one\r\ntwo\r\n".encode(encoding)) == "café — one\ntwo\n"


@given(lines, st.sampled_from(FORMS), st.booleans())
def test_an_insertion_leaves_every_other_byte(pairs, form, ends_bare):
    bom, encoding = form
    raw = "".join(line + end for line, end in pairs) + "last" * ends_bare
    data = bom + raw.encode(encoding)
    assert text.encode(text.decode(data), data) == data
    edited = text.encode("NEW\n" + text.decode(data), data)
    assert edited.startswith(bom + "NEW".encode(encoding))
    assert edited.endswith(raw.encode(encoding))


def test_stray_bytes_survive_an_edit():
    data = "é é\n".encode() + b"cut \xe2\n"
    assert text.encode(text.decode(data) + "more\n", data) == data + b"more\n"


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "日本語のメモです".encode("shift-jis"), b"\0" * 50])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(NotText):
        text.decode(data)


@given(st.binary(max_size=40))
def test_any_bytes_are_refused_or_round_trip(data):
    try:
        decoded = text.decode(data)
    except NotText:
        return
    assert text.encode(decoded, data) == data


def test_revert_refuses_an_overlap():
    assert text.revert(b"a\nb\n", b"a\nB\n", b"a\nB edited\n") is None
    assert text.revert(b"a\nb\nc\n", b"a\nc\n", b"z\na\nc\nd\n") == b"z\na\nb\nc\nd\n"
