"""tests/released holds the hashes themselves. These tests hold what may and may not change them."""

from dataclasses import dataclass, fields

import pytest

import humanoid_retarget as hr
from humanoid_retarget.dataset.schema import retargeting_to_json, target_hash
from humanoid_retarget.model.origins import Shape
from humanoid_retarget.model.rig import assemble, description_of, skeleton_of
from humanoid_retarget.retargeting.retargeter import RetargetOptions


def stored(**options):
    return retargeting_to_json(dict.fromkeys(RetargetOptions.__annotations__) | options)


@pytest.mark.parametrize("switch", fields(hr.Cleanup), ids=lambda field: field.name)
def test_each_switch_of_the_cleanup_is_in_the_schema(switch):
    changed = hr.Cleanup(**{switch.name: not switch.default})
    assert stored(cleanup=changed) != stored(cleanup=hr.Cleanup()) == stored(cleanup=True)


@pytest.mark.parametrize("keyword", RetargetOptions.__annotations__)
def test_each_keyword_of_the_retargeter_is_in_the_schema(keyword):
    assert stored(**{keyword: "other"}) != stored()


def test_a_field_or_keyword_that_the_schema_does_not_name_changes_nothing():
    @dataclass(frozen=True, kw_only=True)
    class LaterCleanup(hr.Cleanup):
        later: bool = False

    @dataclass(frozen=True)
    class LaterShape(Shape):
        later: int = 1

    def hash_with(origin):
        rig = hr.load_rig("smpl")
        return target_hash(assemble(skeleton_of(rig), description_of(rig), "smpl", origin), "npz")

    for switches in ({}, {"feet": False}):
        later = stored(cleanup=LaterCleanup(**switches), later=1)
        assert later == stored(cleanup=hr.Cleanup(**switches))
    assert hash_with(LaterShape((1.0,))) == hash_with(Shape((1.0,))) != hash_with(Shape((2.0,)))
