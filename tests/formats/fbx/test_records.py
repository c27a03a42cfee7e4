"""Our own parser of FBX records: whatever it is given, it writes it back or raises FormatError."""

import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import humanoid_retarget as hr
from humanoid_retarget.formats.fbx.binary import MAGIC, BinaryDocument
from humanoid_retarget.formats.fbx.document import Long
from humanoid_retarget.formats.fbx.takes import NewTakes, names_of_takes, remove_takes
from humanoid_retarget.formats.fbx.textual import TextDocument
from support.corpus import corpus_file

PLACE = Path("x.fbx")
ENCODINGS = [7400, 7500, "text"]


def parsed(encoding, data, **limits):
    if encoding == "text":
        return TextDocument(PLACE, hr.Limits(**limits), data)
    return BinaryDocument(PLACE, hr.Limits(**limits), encoding, data)


def with_a_take(document):
    takes = NewTakes(document, 1000, PLACE)
    takes.add("take", 3, 30.0, [(Long(7), "T", np.eye(3))])
    takes.finish(set_rate=True)
    return b"".join(document.pieces())


@pytest.mark.parametrize("name", ["kenney_character", "humanik_7400_binary"])
def test_a_binary_file_comes_back_byte_for_byte(name):
    data = corpus_file(f"fbx/{name}.fbx").read_bytes()
    (version,) = struct.unpack_from("<I", data, len(MAGIC))
    assert b"".join(parsed(version, data).pieces()) == data


def test_text_keeps_its_values_whatever_they_hold():
    text = b'; FBX\r\nA: "x;{y: }", 1, ; B: 2\r\n -2 {\r\nContent: ,\r\n "abc"\r\nFlag: Y }\r\nC:{}'
    document = parsed("text", b"".join(parsed("text", text).pieces()))
    first, last = document.top.children
    assert document.values(first) == [b"x;{y: }", 1, -2]
    assert [document.values(each) for each in first.children] == [[b"abc"], [b"Y"]]
    assert (last.name, last.children) == ("C", [])


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("limit", [{"max_depth": 2}, {"max_bytes": 1000}])
def test_limits_are_obeyed(encoding, limit):
    data = with_a_take(parsed(encoding, b""))
    with pytest.raises(hr.FormatError, match=next(iter(limit))):
        parsed(encoding, data, **limit)


def test_endless_nesting_is_refused_whatever_the_limit():
    with pytest.raises(hr.FormatError, match="nest"):
        parsed("text", b"A: {" * 5000 + b"}" * 5000, max_depth=10**6)


@pytest.mark.parametrize("encoding", ENCODINGS)
@settings(max_examples=200)
@given(data=st.data())
def test_changed_bytes(encoding, data):
    content = bytearray(with_a_take(parsed(encoding, b"")))
    places = st.integers(0, len(content) - 1)
    bytes_ = st.integers(0, 255) | st.sampled_from(b'{}":;,\0\nLS')
    for place, byte in data.draw(st.lists(st.tuples(places, bytes_), max_size=6)):
        content[place] = byte
    try:
        document = parsed(encoding, bytes(content[: data.draw(st.none() | places)]))
        remove_takes(document, only_empty=data.draw(st.booleans()))
        names_of_takes(document)
        written = with_a_take(document)
    except hr.FormatError as error:
        place = error.place
    else:
        place = str(PLACE)
        assert written
    assert place == str(PLACE)
