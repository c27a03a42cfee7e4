import tracemalloc

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from support.corpus import corpus_clip

WALK = hr.load("standard")
ON_SMPL = hr.retarget(WALK, "smpl")
AXES = dict(zip(("+x", "+y", "+z"), np.eye(3), strict=True))


def parts(features):
    bones = (features.shape[1] - 8) // 12
    root, *rest, contacts = np.split(features, np.cumsum([4, 6 * bones, 3 * bones, 3 * bones]), 1)
    return root, *(part.reshape(len(part), bones, -1) for part in rest), contacts


def moved(clip, degrees, shift):
    up = AXES[clip.rig.up]
    turn, poses = Rotation.from_rotvec(up * np.radians(degrees)), clip.poses.astype(float)
    for root in np.flatnonzero(clip.rig.parents < 0):
        poses[:, root, :3] = turn.apply(poses[:, root, :3]) + shift * (1 - up)
        poses[:, root, 3:] = (turn * Rotation.from_quat(poses[:, root, 3:])).as_quat()
    return hr.Clip(clip.rig, poses, clip.fps, contacts=clip.contacts)


def decoded(features, clip, **more):
    return hr.from_features(features, "relative", rig=clip.rig, fps=clip.fps, **more)


def assert_decodes(clip):
    ours = decoded(hr.as_features(clip, "relative"), clip).world()
    truth = clip.centered().world()
    assert np.abs(ours - truth)[..., :3].max() * clip.rig.meters_per_unit < 1e-3
    assert np.abs((ours * truth)[..., 3:].sum(axis=-1)).min() > 1 - 1e-6


def test_a_body_that_glides_round_a_circle_has_the_documented_columns(backend):
    rig, rate, radius = WALK.rig, 0.6, 2.0
    angle = rate * np.arange(43) / 30 + 1
    poses = np.tile(rig.reference, (len(angle), 1, 1))
    hips, elbow = rig.index("hips"), rig.index("left_lower_arm")
    poses[:, hips, 0], poses[:, hips, 2] = -radius * np.cos(angle), radius * np.sin(angle)
    poses[:, hips, 3:] = Rotation.from_rotvec(angle[:, None] * AXES["+y"]).as_quat()
    bent = Rotation.from_rotvec([0.1, -0.9, 0.3])
    poses[:, elbow, 3:] = bent.as_quat()
    features = hr.as_features(hr.Clip(rig, poses, 30), "relative")
    root, rotations, positions, velocities, _ = parts(features)

    assert (features.dtype, features.shape) == (np.float32, (43, 12 * len(rig.names) + 8))
    step = rate / 30
    chord = 30 * radius * np.array([1 - np.cos(step), np.sin(step)])
    assert np.abs(root - [*chord, rate, rig.reference[hips, 1]]).max() < 1e-4
    assert np.abs(rotations[:, hips] - [1, 0, 0, 0, 1, 0]).max() < 1e-5
    assert np.abs(rotations[:, elbow] - bent.as_matrix().T[:2].ravel()).max() < 1e-5
    still = poses[0].copy()
    still[hips] = [0, 0, 0, 0, 0, 0, 1]
    joints = rig.world(still)[:, :3]
    assert np.abs(positions - joints).max() < 1e-5
    turned = Rotation.from_rotvec([0, step, 0]).apply(joints)
    assert np.abs(velocities - (turned - joints) * 30 - np.insert(chord, 1, 0)).max() < 1e-4


def test_a_minute_of_travel_decodes_within_a_millimetre(backend):
    walk = ON_SMPL.resample(120)
    laps = [moved(walk, 50 * lap, 9.0 * lap).poses for lap in range(8)]
    assert_decodes(hr.Clip(walk.rig, np.concatenate(laps), 120))


@pytest.mark.parametrize(
    "name",
    [
        "bvh/lafan1_fall_getup.bvh",
        "bvh/humanik_cartwheel.bvh",
        "bvh/bandai_dash.bvh",
        "gltf/cesiumman_walk.glb",
        "gltf/kaykit_mage.glb",
    ],
)
def test_real_clips_decode_and_ignore_their_place_and_heading(name):
    clip = corpus_clip(name)
    assert_decodes(clip)
    elsewhere = moved(clip, 137, 3 / clip.rig.meters_per_unit)
    ours, theirs = (hr.as_features(each, "relative")[:, :-4] for each in (clip, elsewhere))
    assert np.abs(ours - theirs).max() < 2e-3


@pytest.mark.parametrize("frames", [1, 2, 8, 9, 17])
def test_short_and_strided_clips_decode(backend, frames):
    assert_decodes(ON_SMPL[::2][:frames])


def test_a_clip_without_frames_has_no_rows():
    assert hr.as_features(ON_SMPL[:0], "relative").shape == (0, 296)


def test_contacts_are_the_clips_own_or_else_found():
    found = parts(hr.as_features(WALK, "relative"))[-1]
    assert 0.2 < found.mean() < 0.8
    assert np.array_equal(found, ON_SMPL.contacts)
    lifted = hr.Clip(WALK.rig, WALK.poses, 30, contacts=~ON_SMPL.contacts)
    assert np.array_equal(
        decoded(hr.as_features(lifted, "relative"), WALK).contacts, lifted.contacts
    )


def test_a_sliding_bone_survives_but_noise_stretches_none():
    clip = hr.Clip(ON_SMPL.rig, ON_SMPL.poses.copy(), 30)
    clip.poses[:, clip.rig.index("left_hand"), 0] += np.linspace(0, 0.05, len(clip))
    assert_decodes(clip)
    features = hr.as_features(clip, "relative")
    noisy = decoded(features + np.random.default_rng(0).normal(0, 0.01, features.shape), clip)
    assert np.abs(noisy.poses[:, 1:, :3] - clip.rig.rest[1:, :3]).max() < 1e-7


def test_humanml3d_features_are_those_of_the_file(tmp_path):
    ON_SMPL.save(path := tmp_path / "walk.npy")
    features = hr.as_features(WALK, "humanml3d")
    assert np.array_equal(features, np.load(path))
    mean, std = features.mean(axis=0), np.full(263, 0.5)
    clip = hr.from_features((features - mean) / std, "humanml3d", mean=mean, std=std)
    assert (clip.fps, np.array_equal(clip.contacts, hr.load(path).contacts)) == (20, True)
    assert np.abs(clip.world() - hr.load(path).world())[..., :3].max() < 1e-4
    assert hr.from_features(features, "humanml3d", rig=WALK.rig).rig == WALK.rig


def test_hips_wider_than_the_shoulders_are_warned_of(tmp_path):
    joints = ON_SMPL.rig.world(ON_SMPL.rig.rest)[:22, :3]
    joints[[1, 4, 7, 10], 0] += 0.25
    joints[[2, 5, 8, 11], 0] -= 0.25
    with pytest.warns(hr.RetargetWarning, match="wider than the shoulders"):
        ON_SMPL.save(tmp_path / "walk.npy", body_model=joints)


@pytest.mark.parametrize(
    ("features", "options", "words"),
    [
        (np.zeros((5, 296)), {"fps": 30}, "rig="),
        (np.zeros((5, 296)), {"rig": ON_SMPL.rig}, "fps="),
        (np.zeros((5, 263)), {"rig": ON_SMPL.rig, "fps": 30}, r"\(frames, 296\)"),
        (np.zeros((2, 5, 296)), {"rig": ON_SMPL.rig, "fps": 30}, "one sample at a time"),
        (np.full((5, 296), np.nan), {"rig": ON_SMPL.rig, "fps": 30}, "frame 0.*NaN"),
        (np.zeros((5, 296)), {"rig": ON_SMPL.rig, "fps": 30}, "Frame 0, bone 0"),
    ],
)
def test_bad_features_are_refused(features, options, words):
    with pytest.raises(hr.RetargetError, match=words):
        hr.from_features(features, "relative", **options)


def test_a_bad_pose_names_its_frame(backend):
    clip = hr.Clip(WALK.rig, WALK.poses.copy(), 30, contacts=ON_SMPL.contacts)
    clip.poses[37, 5, 4] = np.nan
    with pytest.raises(hr.PoseError, match="37"):
        hr.as_features(clip, "relative")


@pytest.fixture
def folder(tmp_path):
    for name, frames in (("long", 200), ("middling", 90), ("short", 20)):
        WALK[:frames].save(tmp_path / "in" / f"{name}.bvh")
    return tmp_path / "in"


def converted(folder, **options):
    out = folder.with_name("out")
    return out, hr.convert_dataset(folder, "smpl", out, jobs=1, progress=False, **options)


def test_a_datasets_statistics_normalise_its_features(folder):
    out, _ = converted(folder, statistics="relative", mirror=True)
    features = np.concatenate([hr.as_features(hr.load(p), "relative") for p in out.glob("*.npz")])
    normalized = (features - np.load(out / "mean.npy")) / np.load(out / "std.npy")
    deviations = normalized.std(axis=0, dtype=float)
    assert np.abs(normalized.mean(axis=0, dtype=float)).max() < 0.02
    assert np.all((np.abs(deviations - 1) < 0.02) | (deviations < 1e-4))
    clip = decoded(normalized[:20], ON_SMPL, mean=out / "mean.npy", std=out / "std.npy")
    assert np.abs(clip.world() - decoded(features[:20], ON_SMPL).world())[..., :3].max() < 1e-4


@pytest.mark.parametrize("format", ["npz", "humanml3d"])
def test_humanml3d_deviations_are_shared_within_the_seven_groups(folder, format):
    out, summary = converted(folder, statistics="humanml3d", format=format)
    paths = [out / row["output"] for row in summary.rows()]
    rows = [
        hr.as_features(hr.load(p), "humanml3d") if format == "npz" else np.load(p) for p in paths
    ]
    each, edges = np.concatenate(rows).std(axis=0), [0, 1, 3, 4, 67, 193, 259, 263]
    shared = np.repeat(np.add.reduceat(each, edges[:-1]) / np.diff(edges), np.diff(edges))
    assert np.allclose(np.load(out / "std.npy"), shared, rtol=1e-3)


def test_min_frames_counts_the_frames_that_are_written(folder):
    converted(folder, format="humanml3d")
    out, summary = converted(folder, format="humanml3d", min_frames=80)
    assert {row["cause"] for row in summary.rows()} == {None, "short"}
    assert [path.name for path in out.glob("*.npy")] == ["long.npy"]


@pytest.mark.parametrize(
    ("words", "shape"),
    [([], (24, 7)), (["relative"], (296,)), (["--min-frames", "5"], (24, 7))],
)
def test_the_flag_takes_a_layout_but_never_a_source(folder, words, shape):
    out = folder.with_name("out")
    assert (
        main(["convert", "--statistics", *words, str(folder), "--to", "smpl", "-o", str(out)]) == 0
    )
    assert np.load(out / "mean.npy").shape == shape


def test_a_long_clip_is_decoded_in_a_few_times_its_own_memory():
    walk = hr.retarget(hr.load("standard"), "smpl")
    there_and_back = np.concatenate([walk.poses, walk.poses[::-1]])
    clip = hr.Clip(walk.rig, np.tile(there_and_back, (50, 1, 1)), walk.fps)
    features = hr.as_features(clip, "relative")
    tracemalloc.start()
    back = hr.from_features(features, "relative", rig=clip.rig, fps=clip.fps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * features.nbytes
    assert np.abs(back.world()[..., :3] - clip.centered().world()[..., :3]).max() < 0.005
    assert ((back.poses[1:, :, 3:] * back.poses[:-1, :, 3:]).sum(axis=-1) > 0).all()
