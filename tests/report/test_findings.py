"""Planted faults are found at the right role, frame and size, and clean results have none."""

import re

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.corpus import corpus_clip, corpus_rig
from support.faults import bent, copy_of, joints, moved, turned, twisted, walk_pair

SOURCES = [
    "bvh/cmu_12_01_walk.bvh",
    "bvh/cmudaz_11_01_kick.bvh",
    "bvh/cmudaz_60_10_salsa.bvh",
    "bvh/humanik_cartwheel.bvh",
    "bvh/lafan1_fall_getup.bvh",
    "bvh/mocopi_jump.bvh",
    "bvh/neuron_freya.bvh",
    "bvh/rokoko_dance.bvh",
    "smpl/smpl_asap_walk.npz",
]
TARGETS = [
    "bvh/cmu_12_01_walk.bvh",
    "bvh/mocopi_jump.bvh",
    "bvh/neuron_freya.bvh",
    "gltf/mesh2motion_male.glb",
    "gltf/readyplayerme_tpose.glb",
]


# The skin holds one foot's joints off the floor.
SHORTFALLS_CM = {
    ("bvh/cmudaz_11_01_kick.bvh", "gltf/mesh2motion_male.glb"): {"floating": 5.5},
}


@pytest.fixture(params=["built-in", "corpus"])
def pair(request):
    if request.param == "built-in":
        return walk_pair()
    source = corpus_clip("bvh/cmu_12_01_walk.bvh")[1:]
    return source, hr.retarget(source, corpus_rig("gltf/readyplayerme_tpose.glb"))


def findings(source, result):
    """They must not depend on the result's info."""
    found, blind = (hr.evaluate(source, copy_of(result, keep_info=k)).findings for k in (1, 0))
    found = tuple(finding for finding in found if finding.kind != "reach")  # only info has these
    assert [(f.kind, f.role, f.spans) for f in found] == [(f.kind, f.role, f.spans) for f in blind]
    return found


def only_finding(source, result):
    (finding,) = findings(source, result)
    return finding


def longest_stance(source, side):
    (toe,) = joints(source, f"{side}_toe")
    lag = round(source.fps / 15)
    speed = np.linalg.norm(toe[lag:] - toe[:-lag], axis=1) * 15 * source.rig.meters_per_unit
    edges = np.flatnonzero(np.diff(speed < 0.06, prepend=False, append=False)).reshape(-1, 2)
    return edges[np.diff(edges).argmax()] + lag // 2


def test_a_clean_result_has_no_findings(backend, pair):
    assert findings(*pair) == ()
    assert hr.evaluate(*pair).verdict.startswith("No faults")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", SOURCES)
def test_clean_results_on_real_rigs_have_no_findings(name, target):
    source = corpus_clip(name)
    found = findings(source, hr.retarget(source, corpus_rig(target)))
    known = SHORTFALLS_CM.get((name, target), {})
    found = [each for each in found if each.origin == "result"]
    assert [each.message for each in found if each.size >= known.get(each.kind, 0)] == []


@pytest.mark.parametrize(
    "options",
    [
        {"modes": {"*": "absolute"}},
        {"modes": {"*": "character_delta"}},
        {"root_motion": "in_place"},
        {"fingers": False},
    ],
)
def test_what_the_options_asked_for_is_no_fault(options):
    source, _ = walk_pair()
    assert hr.evaluate(source, hr.retarget(source, "smplx", **options)).findings == ()


def test_an_unequal_spine_may_be_absolute_too():
    source, target = corpus_clip("smpl/smpl_asap_walk.npz"), corpus_rig("bvh/mocopi_jump.bvh")
    report = hr.evaluate(source, hr.retarget(source, target, modes={"*": "absolute"}))
    assert max(report.real_error[f"spine{level}"].max() for level in range(3)) < 5


@pytest.mark.parametrize("mode", ["absolute", "character_delta"])
def test_the_mode_is_read_from_the_motion(mode):
    source, _ = walk_pair()
    result = copy_of(hr.retarget(source, "smplx", modes={"*": mode}), keep_info=False)
    roles = hr.evaluate(source, result).to_dict()["roles"]
    assert {roles[role]["mode"] for role in ("left_clavicle", "left_thumb_proximal")} == {mode}
    assert roles["left_clavicle"]["real_error"]["max"] < 0.01


@pytest.mark.parametrize("height", [-0.4, 0.06, 1.5])
def test_a_source_whose_floor_is_elsewhere(height):
    source = moved(walk_pair()[0], [0, height, 0])
    grounded = hr.retarget(source, "smplx")
    assert findings(source, grounded) == ()
    kept = findings(source, hr.retarget(source, "smplx", cleanup=hr.Cleanup(ground=False)))
    assert [(f.kind, f.origin) for f in kept] == [("support", "source")] * (abs(height) > 0.1)
    assert only_finding(source, moved(grounded, [0, 0.1, 0])).size == pytest.approx(10, abs=1)


def test_an_elbow_off_by_twenty_degrees_for_ten_frames(backend, pair):
    source, result = pair
    faulty = bent(result, "left_lower_arm", "left_hand", slice(40, 50), 20)
    finding = only_finding(source, faulty)
    assert (finding.kind, finding.role, finding.spans) == ("pose", "left_lower_arm", ((40, 50),))
    assert 40 <= finding.frame < 50
    assert finding.size == pytest.approx(20, abs=0.5)
    assert (
        "left_lower_arm is off by up to 20° in frames 40 to 49"
        in hr.evaluate(source, faulty).verdict
    )


@pytest.mark.parametrize(
    ("role", "end", "slack"),
    [
        ("spine1", "spine2", 3),
        ("neck", "head", 3),
        ("right_clavicle", "right_upper_arm", 0.5),
        ("right_upper_arm", "right_lower_arm", 0.5),
        ("left_upper_leg", "left_lower_leg", 6),
        ("left_lower_leg", "left_foot", 6),
        ("right_foot", "right_toe", 3),
    ],
)
def test_a_fault_in_any_role_is_laid_at_that_role(pair, role, end, slack):
    source, result = pair
    found = findings(source, bent(result, role, end, slice(60, 65), 25))
    (finding,) = [finding for finding in found if finding.kind == "pose"]
    assert (finding.role, finding.spans) == (role, ((60, 65),))
    assert finding.size == pytest.approx(25, abs=slack)


def test_a_finger_and_its_elbow_are_two_faults():
    source, result = walk_pair()
    faulty = bent(result, "left_lower_arm", "left_hand", slice(10, 20), 20)
    faulty = bent(faulty, "left_ring_proximal", "left_ring_intermediate", slice(90, 93), 40)
    assert [(f.role, f.spans, round(f.size)) for f in findings(source, faulty)] == [
        ("left_ring_proximal", ((90, 93),), 40),
        ("left_lower_arm", ((10, 20),), 20),
    ]


@pytest.mark.parametrize("frames", [slice(63, 64), slice(64, 80)])
def test_a_flipped_wrist(backend, pair, frames):
    source, result = pair
    faulty = twisted(result, "right_hand", "right_lower_arm", frames, 180)
    finding = only_finding(source, faulty)
    assert (finding.kind, finding.role, finding.frame) == ("flip", "right_hand", frames.start)
    assert finding.spans == ((frames.start, frames.stop + 1),)
    assert finding.size == pytest.approx(180, abs=1)
    assert hr.evaluate(source, faulty).to_dict()["clip"]["flips"] == 2


def test_a_jump_that_the_source_makes_too_is_no_flip():
    source = twisted(walk_pair()[0], "right_hand", "right_lower_arm", slice(64, 80), 180)
    assert findings(source, hr.retarget(source, "smplx")) == ()


def test_a_wrist_that_is_always_backward_is_twisted():
    source, result = walk_pair()
    finding = only_finding(source, twisted(result, "left_hand", "left_lower_arm", slice(None), 180))
    assert (finding.kind, finding.role, finding.spans) == ("pose", "left_hand", ((0, 241),))
    assert "twisted by up to 180°" in finding.message


def test_a_sliding_foot(backend, pair):
    source, result = pair
    start, stop = longest_stance(source, "left")
    shift = np.zeros((len(result), 3))
    shift[:, 0] = np.interp(
        range(len(result)),
        [start, stop, stop + 0.1 * source.fps, stop + 0.3 * source.fps],
        [0, 0.07, 0.07, 0],
    )
    finding = only_finding(source, moved(result, shift, "left_upper_leg"))
    assert (finding.kind, finding.role) == ("slide", "left_foot")
    assert finding.spans[0][0] <= start + 2 < stop - 2 <= finding.spans[0][1]
    assert finding.spans[0][0] <= finding.frame < finding.spans[0][1]
    assert finding.size == pytest.approx(7, abs=2)


@pytest.mark.parametrize(("kind", "meters"), [("floating", 0.1), ("penetration", -0.1)])
def test_a_body_off_the_floor(backend, pair, kind, meters):
    source, result = pair
    faulty = moved(result, [0, meters, 0])
    finding = only_finding(source, faulty)
    assert (finding.kind, finding.role) == (kind, "hips")
    # A skin already holds the joints of the feet a little above the source's.
    lifted = hr.evaluate(source, result).to_dict()["clip"]["floating_cm"]["mean"]
    size = pytest.approx(abs(100 * meters + lifted), abs=1.5)
    assert finding.size == size
    assert hr.evaluate(source, faulty).to_dict()["clip"][f"{kind}_cm"]["mean"] == size


def test_a_body_that_hovers_for_a_while():
    source, result = walk_pair()
    lift = np.interp(range(len(result)), [99, 100, 149, 150], [0, 0.08, 0.08, 0])
    finding = only_finding(source, moved(result, lift[:, None] * [0, 1, 0]))
    assert (finding.kind, finding.spans) == ("floating", ((100, 150),))
    assert finding.size == pytest.approx(8, abs=0.5)


def test_a_path_that_strays():
    source, result = walk_pair()
    stray = np.linspace(0, 1.5, len(result))[:, None] * [1, 0, 0]
    (finding,) = [f for f in findings(source, moved(result, stray)) if f.kind == "drift"]
    assert finding.frame == 240
    assert finding.size == pytest.approx(150, abs=1)


def test_jitter_is_added_jerk(backend):
    source, result = walk_pair()
    shake = 0.004 * (-1) ** np.arange(len(result))
    faulty = moved(result, shake[:, None] * [0, 1, 0])
    assert only_finding(source, faulty).kind == "jerk"
    # Standing still, one of the nine points has a third difference of eight times the amplitude.
    source, result = (copy_of(clip, clip.poses[[0] * len(clip)]) for clip in (source, result))
    report = hr.evaluate(source, moved(result, shake[:, None] * [0, 1, 0]))
    added = report.to_dict()["clip"]["added_jerk_m_s3"]["p95"]
    assert added == pytest.approx(8 * 0.004 * source.fps**3 / 3, rel=1e-3)


def test_a_body_that_faces_the_wrong_way_is_one_fault_of_pose():
    source, result = walk_pair()
    found = findings(source, turned(result, "hips", slice(None), 90, [0, 1, 0]))
    assert [(f.role, round(f.size)) for f in found if f.kind == "pose"] == [("hips", 90)]


def test_the_classic_clavicle_goes_wrong_after_the_turn_and_a_mode_mends_it():
    source, _ = walk_pair()
    modes = {"left_clavicle": "character_delta"}
    found = hr.evaluate(
        source, hr.retarget(source, "smplx", preset="classic", modes=modes)
    ).findings
    (finding,) = [finding for finding in found if finding.kind == "pose"]
    assert finding.role == "right_clavicle"
    assert finding.spans[0][0] > 60


@pytest.mark.parametrize("parts", [["toe"], ["toe", "foot"], ["hand"], ["clavicle"]])
@pytest.mark.parametrize("lacking", ["source", "target"])
def test_a_rig_that_lacks_roles_is_not_at_fault(parts, lacking):
    source, result = walk_pair()
    rigs = {"source": source.rig, "target": result.rig}
    unmapped = {f"{side}_{part}": None for side in ("left", "right") for part in parts}
    rigs[lacking] = rigs[lacking].with_roles(unmapped)
    source = hr.Clip(rigs["source"], source.poses, source.fps)
    assert hr.evaluate(source, hr.retarget(source, rigs["target"])).findings == ()


@pytest.mark.parametrize("junk", [3, "x", [float("nan")], None])
def test_another_tools_info_is_passed_over(junk):
    source, result = walk_pair()
    blind, odd = (copy_of(result, keep_info=False) for _ in range(2))
    odd.info = dict.fromkeys(["modes", "hip_scale", "sole_tilt", "root_motion", "preset"], junk)
    assert hr.evaluate(source, odd).to_dict() == hr.evaluate(source, blind).to_dict()


def test_a_grounded_result_may_not_hover_at_the_height_of_the_sources_floor():
    source = moved(walk_pair()[0], [0, 0.1, 0])
    hovering = moved(hr.retarget(source, "standard_body"), [0, 0.1, 0])
    hovering.info["grounded"] = True
    (finding,) = hr.evaluate(source, hovering).findings
    assert (finding.kind, round(finding.size)) == ("floating", 10)


@pytest.mark.parametrize("name", ["bvh/bandai_dash.bvh", "bvh/makehuman_walk.bvh"])
def test_a_body_that_hovers_with_no_foot_ever_planted(name):
    source = corpus_clip(name)
    result = hr.retarget(source, "standard_body")
    assert "No foot is ever planted" in hr.evaluate(source, result).verdict
    finding = only_finding(source, moved(result, [0, 0.1, 0]))
    assert (finding.kind, finding.size) == ("floating", pytest.approx(10, abs=2))


def test_the_verdict_gives_the_height_of_a_body_left_on_a_raised_floor():
    source = moved(walk_pair()[0], [0, 0.1, 0])
    assert "height 0" not in hr.evaluate(source, hr.retarget(source, "standard_body")).verdict
    raised = hr.evaluate(source, hr.retarget(source, "standard_body", cleanup=False)).verdict
    assert float(re.search(r"stands (.*) cm above height 0", raised)[1]) == pytest.approx(10, abs=1)


def _stout():
    return standard_rig(Proportions(thigh=0.52, shin=0.3, hip_width=0.4, shoulder_width=0.28))


@pytest.mark.parametrize("switch", ["feet", "supports", "collisions"])
def test_the_record_is_what_a_pass_changed(switch, backend):
    clip, off = hr.load("standard")[:100], dict.fromkeys(vars(hr.Cleanup()), False)
    before, after = (
        hr.retarget(clip, _stout(), cleanup=hr.Cleanup(**off | {switch: on}))
        for on in (False, True)
    )
    turns = quaternions.multiply(quaternions.inverse(before.poses[..., 3:]), after.poses[..., 3:])
    changed = np.degrees(quaternions.angle(turns)).max(axis=0)
    assert before.info["bent"] == {}
    assert changed.max() > 1
    for role in after.rig.roles:
        recorded = after.info["bent"].get(role, {}).get(switch, 0)
        assert recorded == pytest.approx(changed[after.rig.index(role)], abs=0.11), role


def test_the_report_tells_what_the_clean_up_bent(tmp_path):
    clip = hr.load("standard")
    result = hr.retarget(clip, _stout())
    words = f"{result.info['bent']['left_lower_leg']['feet']:.0f}° (feet)"
    result.save(tmp_path / "result.npz")
    for same in (result, hr.load(tmp_path / "result.npz")):
        report = hr.evaluate(clip, same)
        intended = report.to_dict()["roles"]["left_lower_leg"]["intended"]
        assert intended.startswith("the clean-up bent this by")
        assert words in intended
        assert "The clean-up bent" in str(report)
    bare = hr.evaluate(clip, hr.Clip(result.rig, result.poses, result.fps))
    assert [finding for finding in bare.findings if finding.kind == "pose"] == []
    assert "clean-up bent" not in str(hr.evaluate(clip, hr.retarget(clip, _stout(), cleanup=False)))


@pytest.mark.parametrize(
    "junk", [7, {"left_foot": 3}, {"left_foot": {"feet": "x"}}, {1: {"<b>": 9}}]
)
def test_a_damaged_record_is_ignored(junk):
    clip = hr.load("standard")[:30]
    result = hr.retarget(clip, "smpl")
    result.info["bent"] = junk
    assert "clean-up bent" not in str(hr.evaluate(clip, result))
