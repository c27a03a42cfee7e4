import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.formats.fbx.binary import BinaryDocument
from support.corpus import (
    case_file,
    corpus_clip,
    corpus_file,
    corpus_names,
    corpus_rig,
    need_module,
    need_program,
)
from support.fbx_files import Y_UP, write_as_text, write_fbx
from support.gltf_files import Parsed
from support.text_files import assert_same_poses, joint_positions

pytestmark = [pytest.mark.external, pytest.mark.filterwarnings("ignore:.*(6.1|carried|scale)")]

TARGETS = [*corpus_names("fbx/*.fbx"), "standard", "smplx", "bvh/lafan1_fall_getup.bvh"]
ASSIMP = Path(__file__).parents[2] / "support" / "assimp_export.py"
TAKE = "own", (0, 1), [0, 1], [[0, 0, 0], [1, 2, 3]]
IN_CENTIMETRES = {"up": "+y", "meters_per_unit": 0.01}
JOINT = {"Lcl Translation": [1, 2, 3], "Lcl Rotation": [10, 20, 30], "RotationActive": 1}
PIVOTED = JOINT | {
    "PreRotation": [0, 40, 90],
    "PostRotation": [30, 10, 5],
    "RotationPivot": [1, -2, 3],
    "RotationOffset": [0, 1, 2],
    "ScalingPivot": [2, 1, 0],
    "ScalingOffset": [3, 0, 1],
    "Lcl Scaling": [1.5] * 3,
}


@pytest.fixture(autouse=True)
def ufbx():
    need_module("ufbx")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.fbx"


@pytest.fixture
def character(tmp_path):
    return write_fbx(tmp_path / "hero.fbx", [JOINT] * 3, [TAKE, ("empty", (0, 1), [], [])])


def shaken(rig, frames=5, fps=30, name="shake"):
    poses = np.tile(rig.rest, (frames, 1, 1))
    poses[..., :3] += np.random.default_rng(0).normal(size=poses[..., :3].shape)
    poses[..., 3:] = Rotation.random(poses[..., 0].size, 0).as_quat().reshape(frames, -1, 4)
    return hr.Clip(rig, poses, fps, name=name)


def dance_on(target):
    dance = corpus_clip("bvh/cmudaz_60_10_salsa.bvh")[1:61:4]
    dance.name = "dance"
    return hr.retarget(dance, corpus_rig(target) if "/" in target else target)


def largest_error_m(clip, back, meters_per_unit):
    names = list(clip.rig.roles.values())
    ours = joint_positions(clip, names) * clip.rig.meters_per_unit
    return np.linalg.norm(joint_positions(back, names) * meters_per_unit - ours, axis=-1).max()


def through_assimp(fbx, glb):
    need_program("assimp")
    subprocess.run([sys.executable, "-S", ASSIMP, fbx, glb], check=True)
    return glb


@pytest.mark.parametrize("target", TARGETS)
def test_we_and_assimp_play_what_we_wrote(out, record_property, target):
    (clip := dance_on(target)).save(out)
    back = hr.load(out)
    assert (back.name, len(back), back.fps) == ("dance", len(clip), clip.fps)
    record_property("own_m", error := float(largest_error_m(clip, back, back.rig.meters_per_unit)))
    assert error < 1e-5
    glb = through_assimp(out, out.with_suffix(".glb"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        theirs = hr.load(glb, clip="dance", fps=clip.fps)
    record_property(
        "assimp_m", error := float(largest_error_m(clip, theirs, back.rig.meters_per_unit))
    )
    assert error < 1e-3


@pytest.mark.parametrize("as_text", [False, True])
def test_assimp_finds_all_vertices_in_a_binary_and_an_ascii_character(tmp_path, out, as_text):
    hero = corpus_file("fbx/biped_rocketbox_female.fbx")
    if as_text:  # no ASCII file of the corpus has a mesh
        hero = write_as_text(hero, tmp_path / "hero.fbx")
    (clip := hr.retarget(hr.load("standard")[:5], hero)).save(out)
    assert largest_error_m(clip, hr.load(out), clip.rig.meters_per_unit) < 1e-5
    points = []
    for path in (hero, out):
        file = Parsed(through_assimp(path, tmp_path / "seen.glb"))
        parts = [part for mesh in file.doc["meshes"] for part in mesh["primitives"]]
        points.append(np.vstack([file.accessor(part["attributes"]["POSITION"]) for part in parts]))
    np.testing.assert_array_equal(*points)


def test_a_root_bone_that_was_added_joins_the_character(out):
    (walk := hr.load("standard")[:20]).save(out)
    clip = hr.retarget(walk, rig := hr.load_rig(out), root_motion="smooth_root")
    assert len(clip.rig.names) == len(rig.names) + 1
    clip.save(out)
    found = joint_positions(hr.load(out), clip.rig.names)
    np.testing.assert_allclose(found, joint_positions(clip), atol=1e-3)


def flattened(record):
    return [
        (record.name, record.encoded),
        *(x for c in record.children or () for x in flattened(c)),
    ]


@pytest.mark.parametrize(
    "source",
    [
        lambda: corpus_file("fbx/kenney_character.fbx"),
        lambda: case_file("rigs/barbarian_ik_feet.fbx"),
    ],
)
def test_all_but_the_animation_is_kept_byte_for_byte(out, source):
    shaken(hr.load_rig(source())).save(out, drop_takes=True)
    kept = []
    for data in (source().read_bytes(), out.read_bytes()):
        document = BinaryDocument(out, hr.Limits(), int.from_bytes(data[23:27], "little"), data)
        objects = document.top.block("Objects").children
        kept.append([flattened(each) for each in objects if not each.name.startswith("Animation")])
    assert kept[0] == kept[1]
    assert any(name == "Vertices" for each in kept[1] for name, _ in each)


@pytest.mark.parametrize(
    "settings",
    [
        Y_UP,
        Y_UP | {"FrontAxisSign": -1},
        {"UpAxis": 2, "FrontAxis": 1, "CoordAxis": 0, "UnitScaleFactor": 2.54},
        {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "CoordAxis": 0},
    ],
)
def test_orientations_pivots_orders_and_handedness(out, settings):
    models = [PIVOTED | {"RotationOrder": order, "InheritType": order % 3} for order in range(7)]
    models += [models[3] | {"RotationActive": 0}, JOINT]
    clip = shaken(hr.load_rig(write_fbx(out, models, settings=settings)))
    clip.save(out)
    np.testing.assert_allclose(joint_positions(hr.load(out)), joint_positions(clip), atol=1e-3)


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (2, 29.97), (9, 120), (9, 12), (4, 0.5)])
def test_each_clip_keeps_its_frames_and_rate(character, out, frames, fps):
    own = hr.load(character)
    for rig in (own.rig, hr.Rig(own.rig.names, own.rig.parents, own.rig.rest, **IN_CENTIMETRES)):
        clips = [shaken(rig, frames, fps), shaken(rig, 3, 24)]
        hr.save_clips(clips, out)
        back = hr.load_clips(out)
        assert [clip.name for clip in back[:2]] == ["shake", "shake.001"]
        assert hr.load(out).name == "shake"
        for found, clip in zip(back, clips + [own] * (rig is own.rig), strict=True):
            assert found.fps == clip.fps
            assert_same_poses(found.poses, clip.poses)


def test_a_characters_takes_are_kept_unless_they_are_empty_or_dropped(character, out):
    clip = shaken(hr.load_rig(character), name="own")
    clip.save(out)
    assert [take.name for take in hr.load_clips(out)] == ["own.001", "own"]
    clip.save(out, drop_takes=True)
    assert [take.name for take in hr.load_clips(out)] == ["own"]
    assert out.read_text().count("AnimationCurve:") == 3 * 6


def test_the_command_drops_takes_and_skips_empty_ones(tmp_path, out):
    walk, source = hr.load("standard")[:5], tmp_path / "moves.fbx"
    hr.save_clips([hr.Clip(walk.rig, walk.rig.rest[None], 30, name="Take 001"), walk], source)
    hero = corpus_file("fbx/kenney_character.fbx")
    arguments = ["convert", source, "--all-clips", "--to", hero, "--drop-takes", "-o", out]
    assert main(list(map(str, arguments))) == 0
    assert [take.name for take in hr.load_clips(out)] == ["walk"]


def test_mixamos_take_is_named_after_its_file(tmp_path):
    path = write_fbx(tmp_path / "Salsa Dancing.fbx", [JOINT], [("mixamo.com", *TAKE[1:])])
    for clip in (None, "mixamo.com", "Salsa Dancing"):
        assert hr.load(path, clip=clip).name == "Salsa Dancing"


def test_names_stay_text(character, out):
    names = ['a"b', "c: {", "左 手", "; x", "A::B", "a\0\1Model", "\ud800", "&quot;"]
    expected = [*names[:5], "a__Model", "_", "_quot;"]
    rest = np.tile([0, 1.0, 0, 0, 0, 0, 1], (len(names), 1))
    for rig in (hr.load_rig(character), hr.Rig(names, np.arange(len(names)) - 1, rest)):
        with pytest.warns(hr.RetargetWarning, match="cannot hold the (take|bone) name"):
            hr.save_clips([shaken(rig, name=name) for name in names], out)
        back = hr.load_clips(out)
        assert [clip.name for clip in back[: len(names)]] == expected
    assert list(back[0].rig.names) == expected


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (lambda path: path.unlink(), "read again for saving.*no such file"),
        (lambda path: write_fbx(path, [PIVOTED] * 3), "has changed since"),
        (lambda path: path.write_text(path.read_text()[:600]), "read again for saving.*truncated"),
    ],
)
def test_a_character_that_changed_leaves_the_old_output_whole(character, out, change, pattern):
    clip = shaken(hr.load_rig(character))
    out.write_bytes(b"old")
    change(character)
    with pytest.raises(hr.FormatError, match=pattern):
        clip.save(out)
    assert out.read_bytes() == b"old"


@pytest.mark.parametrize(
    ("frames", "fps", "pattern"), [(0, 30, "a frame"), (3, 1e-12, "key times")]
)
def test_what_fbx_cannot_hold_is_refused(character, out, frames, fps, pattern):
    clip = shaken(hr.load_rig(character), fps=fps)[:frames]
    with pytest.raises(hr.FormatError, match=pattern):
        clip.save(out)


def test_an_old_version_gives_its_skeleton_and_a_warning(out):
    with pytest.warns(hr.RetargetWarning, match="version 6.1, which cannot be extended"):
        shaken(corpus_rig("fbx/humanik_6100_ascii.fbx")).save(out)


def test_a_dataset_depends_on_the_characters_bytes_only_if_they_go_into_it(tmp_path):
    hero = shutil.copyfile(corpus_file("fbx/kenney_character.fbx"), tmp_path / "hero.fbx")
    hr.load("standard")[:5].save(tmp_path / "in/walk.bvh")

    def written(format):
        hr.convert_dataset(tmp_path / "in", hero, tmp_path / format, format=format, jobs=1)
        return (tmp_path / format / f"walk.{format}").stat().st_mtime_ns

    before = written("bvh"), written("fbx")
    hero.write_bytes(hero.read_bytes() + b"\0")
    assert written("bvh") == before[0]
    assert written("fbx") != before[1]
