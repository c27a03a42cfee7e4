import re

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.skeleton.cache import remembered
from humanoid_retarget.skeleton.hierarchy import Skeleton, unique_names

REST = np.tile([0.0, 1, 0, 0, 0, 0, 1], (3, 1))


def with_value(bone, columns, value):
    rest = REST.copy()
    rest[bone, columns] = value
    return rest


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parents": [-1, 2, 1]}, "cycle through bone"),
        ({"parents": [-1, 0, 2]}, "cycle through bone 'c'"),
        ({"parents": [-1, 0, 3]}, "parent of bone 'c' is 3"),
        ({"parents": [-2, 0, 1]}, "parent of bone 'a' is -2"),
        ({"parents": [-1, 0]}, "one integer for each of the 3 bones"),
        ({"parents": [-1, 0, 0.5]}, "dtype float64"),
        ({"names": ["a", "b", "a"]}, "Bones 0 and 2 are both named 'a'"),
        ({"names": ["a", "b", 3]}, "name of bone 2"),
        ({"names": "abc"}, "sequence with a string for each bone"),
        ({"names": []}, "at least one bone"),
        ({"rest": REST[:, :3]}, "shape (3, 7), but has shape (3, 3)"),
        ({"rest": with_value(1, 0, np.nan)}, "rest of bone 'b'"),
        ({"rest": with_value(2, 6, 0)}, "rest of bone 'c'"),
        ({"tips": {"cc": (0, 1, 0)}}, "Did you mean 'c'?"),
        ({"tips": {"c": (0, np.inf, 0)}}, "tip of bone 'c'"),
        ({"tips": np.zeros((2, 3))}, "tips must be numbers of shape (3, 3)"),
    ],
)
def test_bad_input_is_named(changes, message):
    arguments = {"names": ["a", "b", "c"], "parents": [-1, 0, 1], "rest": REST} | changes
    with pytest.raises(hr.RetargetError, match=re.escape(message)):
        hr.Rig(**arguments)


def test_bones_keep_their_order_and_are_walked_parents_first():
    skeleton = Skeleton(np.array(["tip", "root", "middle"]), [2, -1, 1], REST)
    assert repr(skeleton.names) == "('tip', 'root', 'middle')"
    assert skeleton.order.tolist() == [1, 2, 0]
    assert skeleton.ancestors(0) == [2, 1]


def test_rotations_are_normalised():
    assert (Skeleton(["a", "b", "c"], [-1, 0, 1], with_value(1, 6, 4)).rest == REST).all()


def test_the_shape_ignores_only_a_lone_roots_offset():
    def shape(parents, bone):
        return Skeleton(["a", "b", "c"], parents, with_value(bone, 0, 5)).shape

    plain = Skeleton(["a", "b", "c"], [-1, 0, 1], REST).shape
    assert shape([-1, 0, 1], 0) == plain != shape([-1, 0, 1], 1)
    assert shape([-1, -1, 1], 0) != Skeleton(["a", "b", "c"], [-1, -1, 1], REST).shape


def test_a_chain_of_4096_bones_needs_no_recursion():
    rig = hr.Rig(map(str, range(4096)), np.arange(4096) - 1, np.tile(REST[0], (4096, 1)))
    assert rig.world(rig.rest)[-1, 1] == 4096


def test_repeated_names_gain_the_first_free_number():
    assert unique_names(["a", "a", "a.001", "a"]) == ["a", "a.002", "a.001", "a.003"]


def test_equal_skeletons_share_what_is_remembered_and_others_do_not():
    @remembered
    def token(skeleton):
        return object()

    def skeleton(root, child):
        return Skeleton(["a", "b"], [-1, 0], [[x, 0, 0, 0, 0, 0, 1] for x in (root, child)])

    assert token(skeleton(0, 1)) is token(skeleton(0, 1))
    assert token(skeleton(0, 1)) is not token(skeleton(5, 1))
    assert token(skeleton(0, 1).shape) is token(skeleton(5, 1).shape)
    assert token(skeleton(0, 1).shape) is not token(skeleton(0, 2).shape)
