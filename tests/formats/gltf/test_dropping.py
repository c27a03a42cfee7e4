import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_rig
from support.gltf_files import Parsed
from support.gltf_rules import check_rules

pytestmark = pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")


def mesh_data(file):
    parts = [part for mesh in file.doc["meshes"] for part in mesh["primitives"]]
    tables = [table for part in parts for table in (part["attributes"], *part.get("targets", ()))]
    accessors = [index for table in tables for index in table.values()]
    accessors += [part["indices"] for part in parts]
    accessors += [skin["inverseBindMatrices"] for skin in file.doc["skins"]]
    return [file.accessor(index).tobytes() for index in accessors]


@pytest.mark.parametrize("name", ["kaykit_mage", "robotexpressive_clips", "cesiumman_walk"])
def test_dropped_takes_leave_the_file_and_the_mesh_stays(tmp_path, name):
    clip = hr.retarget(hr.load("standard")[:5], corpus_rig(f"gltf/{name}.glb"))
    clip.save(whole := tmp_path / "whole.glb")
    clip.save(lean := tmp_path / "lean.glb", drop_takes=True)
    check_rules(lean)
    (back,) = hr.load_clips(lean)
    np.testing.assert_array_equal(back.poses, hr.load(whole).poses)
    assert mesh_data(Parsed(lean)) == mesh_data(Parsed(whole))
    assert len(Parsed(lean).doc["accessors"]) < len(Parsed(whole).doc["accessors"])
    assert lean.stat().st_size < whole.stat().st_size
