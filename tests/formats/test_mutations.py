"""A damaged file either loads to finite poses or raises the package's own error."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import humanoid_retarget as hr
from support.ml import walk

pytestmark = pytest.mark.filterwarnings("error", "ignore::humanoid_retarget.RetargetWarning")

FILES = {"amass": "take.npz", "smpl": "take.smpl", "humanml3d": "take.npy"}
EXTRA_KEYS = ["body_pose", "global_orient", "left_hand_pose", "transl", "fps", "expression"]
EXTENTS = st.sampled_from([0, 1, 2, 3, 4, 22, 45, 63, 69, 72, 263])
ANY_ARRAY = arrays.arrays(
    st.sampled_from(["f2", "f4", ">f8", "i1", "u8", "?", "c8", "S6", "U6", "M8[s]"]),
    st.lists(EXTENTS, max_size=3).map(tuple).filter(lambda shape: np.prod(shape) < 2000),
)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mutations")
    for format, name in FILES.items():
        walk("smplx")[:24:6].save(folder / name, format=format)
    return {name: (folder / name, (folder / name).read_bytes()) for name in FILES.values()}


def check(path):
    try:
        clip = hr.load(path, limits=hr.Limits(max_bytes=1 << 24))
    except hr.RetargetError as error:
        message = str(error)
    else:
        assert np.isfinite(clip.poses).all()
        assert np.isfinite(clip.rig.reference).all()
        return
    assert path.name in message


@pytest.mark.parametrize("name", FILES.values())
@settings(max_examples=150)
@given(data=st.data())
def test_changed_bytes(originals, name, data):
    path, content = originals[name][0], bytearray(originals[name][1])
    places = st.integers(0, len(content) - 1)
    for place, byte in data.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=8)):
        content[place] = byte
    path.write_bytes(content[: data.draw(st.none() | places)])
    check(path)


@pytest.mark.parametrize("name", [FILES["amass"], FILES["smpl"]])
@settings(max_examples=120)
@given(data=st.data())
def test_changed_arrays(originals, name, data):
    path, content = originals[name]
    entries = dict(np.load(io.BytesIO(content)))
    if data.draw(st.booleans()):
        entries.pop("poses", None)
    keys = st.sampled_from([*entries, *EXTRA_KEYS])
    entries.update(data.draw(st.dictionaries(keys, st.none() | ANY_ARRAY, max_size=3)))
    with open(path, "wb") as file:
        np.savez(file, **{key: array for key, array in entries.items() if array is not None})
    check(path)


@settings(max_examples=120)
@given(
    ANY_ARRAY
    | arrays.arrays(
        st.sampled_from(["f2", "f4", "f8", "i8"]), st.sampled_from([(3, 263), (3, 22, 3)])
    )
)
def test_any_npy(originals, array):
    path = originals[FILES["humanml3d"]][0]
    np.save(path, array)
    check(path)
