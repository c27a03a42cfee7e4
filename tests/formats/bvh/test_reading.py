import itertools
import re

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_file, corpus_names
from support.text_files import (
    BONES,
    SIX,
    THREE,
    assert_same_poses,
    bvh_head,
    bvh_text,
    joint_positions,
    load_quietly,
    plain_reading,
    some_rows,
    written,
)

TEXT = bvh_text()
HEAD, BODY = re.split(r"(?<=0333333\n)", TEXT)
ROWS = BODY.splitlines()
FIRST_ROW_LINE = HEAD.count("\n") + 1
OFFSETS = np.array([offset for _, _, offset in BONES], float)
ADDING = ("bvh/makehuman_tpose.bvh", "bvh/makehuman_walk.bvh")


def with_rows(rows):
    return HEAD + "\n".join(rows) + "\n"


def wrapped(words, count):
    return [" ".join(words[start : start + count]) for start in range(0, len(words), count)]


@pytest.mark.parametrize("name", corpus_names("bvh/*.bvh"))
def test_real_files_equal_a_plain_reading(name):
    clip, expected = corpus_clip(name), plain_reading(corpus_file(name).read_text())
    if name == ADDING[0]:  # the joints' channels are near zero
        unset = np.abs(expected[0, :, :3]).max(axis=1) < 1e-3
        expected[:, unset, :3] += clip.rig.rest[unset, :3]
    elif name == ADDING[1]:
        expected[:, 0, :3] += clip.rig.rest[0, :3]
    step = len(clip) // 200 + 1
    assert_same_poses(clip.poses[::step], expected[::step])


@pytest.mark.parametrize("frames", [1, 7, 8, 9, 17])
@pytest.mark.parametrize("order", [*map("".join, itertools.permutations("XYZ")), "ZXZ", "YX", "Z"])
def test_every_euler_order(tmp_path, backend, order, frames):
    rows = np.random.default_rng(0).uniform(-900, 900, (frames, 6 + 5 * len(order)))
    text = bvh_text(rows, joints=" ".join(f"{axis}rotation" for axis in order))
    clip = hr.load(written(tmp_path, text), root_positions="replace")
    assert_same_poses(clip.poses, plain_reading(text))


@pytest.mark.parametrize(
    "root", [f"{THREE} Zposition Xposition Yposition", "Xposition Yrotation Zposition", ""]
)
def test_channels_in_any_arrangement(tmp_path, root):
    text = bvh_text(some_rows(width=15 + len(root.split())), root=root)
    clip = load_quietly(written(tmp_path, text), root_positions="replace")
    assert_same_poses(clip.poses, plain_reading(text))


def test_the_rig_and_the_clip_hold_what_the_file_says(tmp_path):
    clip = load_quietly(written(tmp_path, TEXT))
    assert (clip.name, clip.fps, clip.poses.dtype) == ("clip", 30, np.float32)
    assert clip.rig.names == tuple(name for name, _, _ in BONES)
    assert clip.rig.parents.tolist() == [-1, 0, 1, 0, 3, 0]
    assert clip.rig.rest.tolist() == [[*offset, 0, 0, 0, 1] for offset in OFFSETS.tolist()]
    assert clip.rig.tips[:, 2].tolist() == [0, 0, 4, 0, 4, 4]


SPELLINGS = {
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "mixed line ends": TEXT.replace("}\n", "}\r").replace("{\n", "{\r\r\n"),
    "bom": "\ufeff" + TEXT,
    **{name: ("\ufeff" + TEXT).encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le")},
    "utf-16 without a bom": TEXT.encode("utf-16-le"),
    "tabs": TEXT.replace(" ", "\t"),
    "no-break spaces": TEXT.replace(" ", "\xa0"),
    "typographic minus": TEXT.replace("-", "\u2212"),
    "lower case": re.sub(r"\b[A-Z]{4,}|End Site|Frame|Time", lambda m: m[0].lower(), TEXT),
    "upper-case channels": re.sub(r"[XYZ]\w+ion", lambda m: m[0].upper(), TEXT),
    "braces on the keyword's line": TEXT.replace("\n{", " {"),
    "braces without a space": TEXT.replace("\n{", "{"),
    "one line": TEXT.replace("\n", " "),
    "name on the next line": TEXT.replace("JOINT ", "JOINT\n"),
    "blank lines": "\n \n" + TEXT.replace("\n", " \n\n"),
    "no last line end": TEXT.rstrip(),
    "dos end mark and padding": TEXT + "\x1a\0\0",
    "comments": "# by {me}\n" + TEXT.replace("}\n", "} // done\n") + "# the end\n",
    "exponents": HEAD + re.sub(r"\S+", lambda m: f"{float(m[0]):+.7E}", BODY),
    "decimal commas": TEXT.replace(".", ","),
    "commas between numbers": HEAD + BODY.replace(" ", ","),
    "commas and spaces": HEAD + BODY.replace(" ", ", "),
    "semicolons and decimal commas": HEAD + BODY.replace(" ", ";").replace(".", ","),
    "six numbers after OFFSET": re.sub(r"(OFFSET .*)", r"\1 10 20 30", TEXT),
    "named end sites": TEXT.replace("End Site", "End Foot_nub"),
    "EndSite": TEXT.replace("End Site", "EndSite"),
    "channels before the offset": re.sub(r"(OFFSET .*)\n(CHANNELS .*)", r"\2\n\1", TEXT),
    "no spaces in the header": TEXT.replace(": ", ":"),
    "spaces before the colons": TEXT.replace(":", " :"),
    "no frame count": TEXT.replace("Frames: 5\n", ""),
    "wrapped rows": with_rows(line for row in ROWS for line in wrapped(row.split(), 6)),
    "one row wrapped": with_rows([*ROWS[:2], *wrapped(ROWS[2].split(), 11), *ROWS[3:]]),
    "a filled paragraph": with_rows(wrapped(BODY.split(), 8)),
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_spelling_changes_nothing(tmp_path, form):
    expected = load_quietly(written(tmp_path, TEXT))
    clip = load_quietly(written(tmp_path, SPELLINGS[form]))
    assert (clip.rig, clip.fps) == (expected.rig, expected.fps)
    np.testing.assert_array_equal(clip.poses, expected.poses)


@pytest.mark.parametrize(
    "name",
    [
        *("Bip01 L Foot", "rig:foot.L", "左足", "End", "End Site", "MOTION", "ROOT", "OFFSET 1"),
        *("12", "a{b}", "#1", "foot // left"),
    ],
)
def test_a_name_is_text(tmp_path, name):
    clip = load_quietly(written(tmp_path, TEXT.replace("FootL", name)))
    assert clip.rig.names[1:4] == ("ThighL", name, "ThighR")


def test_repeated_and_missing_names(tmp_path):
    text = TEXT.replace("FootL", "ThighL").replace("Skull", "")
    names = load_quietly(written(tmp_path, text)).rig.names
    assert (names[1], names[2], names[5]) == ("ThighL", "ThighL.001", "node5")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Fuß é", "cp1252"),
        ("左つま先", "cp932"),
        ("Ступня", "cp1251"),
    ],
)
def test_legacy_encodings_are_guessed_with_a_warning(tmp_path, name, encoding):
    path = written(tmp_path, TEXT.replace("FootL", name).encode(encoding))
    with pytest.warns(hr.RetargetWarning, match="encoding="):
        assert hr.load(path).rig.names[2] == name
    assert load_quietly(path, encoding=encoding).rig.names[2] == name


def test_a_whole_chinese_rig_is_guessed_but_one_short_name_needs_its_encoding(tmp_path):
    names, text = ("骨盆", "左大腿", "左脚", "右大腿", "右脚", "头部"), TEXT
    for (old, _, _), new in zip(BONES, names, strict=True):
        text = text.replace(old, new)
    with pytest.warns(hr.RetargetWarning, match="gb2312"):
        assert hr.load(written(tmp_path, text.encode("gb2312"))).rig.names == names
    path = written(tmp_path, TEXT.replace("FootL", "左脚").encode("gb2312"))
    with pytest.warns(hr.RetargetWarning, match="encoding="):
        hr.load(path)
    assert load_quietly(path, encoding="gb2312").rig.names[2] == "左脚"


def test_several_roots(tmp_path):
    text = bvh_text(some_rows(width=27), bones=[*BONES, ("Ball", 0, (0, 0, 0))])
    clip = load_quietly(written(tmp_path, text))
    assert clip.rig.parents[-1] == -1
    assert_same_poses(clip.poses, plain_reading(text))


@pytest.mark.parametrize(
    ("frame_time", "fps"),
    {
        **{".0083333": 120, "0.008333": 120, "0.0083": 120, "0.008": 125, "8.33333e-3": 120},
        **{"0.033": 30, "0.0333333351": 30, "0.0333667": 29.97, "0.033367": 29.97},
        **{"0.016666": 60, "0.016667": 60, "0.017": 60, "0.0166833": 59.94, "0.041708": 23.976},
        **{"0.04": 25, "0.03": 1 / 0.03, "0.0138889": 72, "0.08": 12.5, "2": 0.5},
    }.items(),
)
def test_frame_times(tmp_path, frame_time, fps):
    clip = load_quietly(written(tmp_path, bvh_text(frame_time=frame_time)))
    assert clip.fps == fps


@pytest.mark.parametrize(("frame_time", "fps"), [("0", 30), ("60", 60)])
def test_an_impossible_frame_time_names_the_option(tmp_path, frame_time, fps):
    path = written(tmp_path, bvh_text(frame_time=frame_time))
    with pytest.warns(hr.RetargetWarning, match="fps="):
        assert hr.load(path).fps == fps
    assert load_quietly(path, fps=50).fps == 50


@pytest.mark.parametrize("text", [bvh_text([]), bvh_head(), bvh_head() + "MOTION\n"])
def test_no_frames(tmp_path, text):
    assert load_quietly(written(tmp_path, text)).poses.shape == (0, 6, 7)


@pytest.mark.parametrize("count", [0, 4, 6, 10**15])
def test_a_wrong_frame_count_warns(tmp_path, count):
    with pytest.warns(hr.RetargetWarning, match=f"says {count} frames, but 5"):
        assert len(hr.load(written(tmp_path, TEXT.replace("Frames: 5", f"Frames: {count}")))) == 5


@pytest.mark.parametrize("ending", ["1.5 2", "1.5 -", "1.5 2e-"])
def test_a_last_row_cut_short_warns(tmp_path, ending):
    with pytest.warns(hr.RetargetWarning, match=f"line {FIRST_ROW_LINE + 4}: the last row"):
        clip = hr.load(written(tmp_path, with_rows(ROWS[:4]) + ending))
    assert_same_poses(clip.poses, plain_reading(TEXT)[:4])


def test_text_after_the_last_frame_warns(tmp_path):
    with pytest.warns(hr.RetargetWarning, match=f"line {FIRST_ROW_LINE + 5}: 'END' follows"):
        assert len(hr.load(written(tmp_path, TEXT + "END OF TAKE 1\n"))) == 5


def replaced_row(*rows):
    return with_rows([*ROWS[:2], *rows, *ROWS[2 + len(rows) :]])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (replaced_row("1 2 3"), FIRST_ROW_LINE + 2, "3 numbers, but the hierarchy has 21"),
        (replaced_row(ROWS[2] + " 1"), FIRST_ROW_LINE + 2, "22 numbers"),
        (replaced_row("1 " * 20, "1 " * 22), FIRST_ROW_LINE + 2, "20 numbers"),
        (replaced_row("1 " * 10, "1 " * 11), FIRST_ROW_LINE + 2, "10 numbers"),
        (with_rows(["1 " * 7] * 5), FIRST_ROW_LINE, "7 numbers"),
        (with_rows(["1 " * 18] * 5), FIRST_ROW_LINE, "18 numbers"),
        (with_rows(["1 " * 7] * 5 + ["1 " * 6] + ["1 " * 7] * 9), FIRST_ROW_LINE + 3, "20 numbers"),
        (replaced_row("nan " * 21), FIRST_ROW_LINE + 2, "'nan' is not a finite number"),
        (replaced_row("-1.#IND " * 21), FIRST_ROW_LINE + 2, "'-1.#IND'"),
        (replaced_row("1e99 " * 21), FIRST_ROW_LINE + 2, "'1e99'"),
        (TEXT.replace("Frames: 5", "Frames: many"), FIRST_ROW_LINE - 2, "'many'"),
        (TEXT.replace("OFFSET 10 -5 0.5", "OFFSET 10 -5"), 8, "OFFSET in 'ThighL'"),
        (TEXT.replace("OFFSET 10 -5 0.5", "OFFSET 10 nan 1"), 8, "three finite numbers"),
        (TEXT.replace("CHANNELS 6", "CHANNELS 5"), 5, "announces 5, but names 6"),
        (TEXT.replace("Yposition", "Ypositron"), 5, "'Ypositron' is no channel"),
        (TEXT.replace("Yposition", "Xposition"), 5, "repeats"),
        (TEXT.replace("JOINT ThighL", "JIONT ThighL"), 6, "found 'JIONT'"),
        (TEXT.replace("}\nMOTION", "MOTION"), FIRST_ROW_LINE - 4, "ends inside 'Pelvis'"),
        (TEXT.replace("MOTION", "}\nMOTION"), FIRST_ROW_LINE - 3, "outside every joint"),
        (TEXT[: TEXT.index("JOINT FootL")], 10, "cut short"),
        ("Dear reader,", 1, "begins with HIERARCHY"),
    ],
    ids=lambda value: str(value)[-16:].strip(),
)
def test_damage_names_its_line(tmp_path, text, line, cause, line_end):
    with pytest.raises(hr.FormatError, match=rf"clip\.bvh, line {line}: .*{re.escape(cause)}"):
        hr.load(written(tmp_path, text.replace("\n", line_end)))


def moving_joints(root_adds, joints_add):
    """Rows with positions on every joint, and the translations that they stand for."""
    rows = some_rows(width=36).reshape(5, 6, 6)
    rows[..., :3] = OFFSETS + rows[..., 3:] / 50
    rows[:, 0, [0, 2]] += 300
    truth = rows[..., :3].copy()
    rows[:, 0, :3] -= OFFSETS[0] * root_adds
    rows[:, 1:, :3] -= OFFSETS[1:] * joints_add
    return rows.reshape(5, 36), truth


@pytest.mark.parametrize("root_adds", [False, True])
@pytest.mark.parametrize("joints_add", [False, True])
def test_root_and_joints_are_judged_apart(tmp_path, root_adds, joints_add):
    rows, truth = moving_joints(root_adds, joints_add)
    path = written(tmp_path, bvh_text(rows, joints=SIX))
    clip = load_quietly(path)
    np.testing.assert_allclose(clip.poses[..., :3], truth, atol=1e-3)
    assert ("root_positions" in clip.info, "joint_positions" in clip.info) == (
        root_adds,
        joints_add,
    )
    for choice, added in (("replace", 0), ("add", OFFSETS)):
        clip = load_quietly(path, root_positions=choice, joint_positions=choice)
        stored = rows.reshape(5, 6, 6)[..., :3]
        np.testing.assert_allclose(clip.poses[..., :3], stored + added, atol=1e-3)


@pytest.mark.parametrize("turn", [(90, 0), (0, 90)])
def test_a_body_lying_on_the_floor_is_not_moved_by_its_offset(tmp_path, turn):
    rows = np.zeros((4, 21))
    rows[:, :5] = 0, 12, 400, *turn
    text = bvh_text(rows).replace("OFFSET 0 90 0", "OFFSET 0 90 -310")
    assert (load_quietly(written(tmp_path, text)).poses[:, 0, :3] == (0, 12, 400)).all()


@pytest.mark.parametrize("turn", [(90, 0), (0, 90)])
def test_a_body_lying_on_the_floor_gets_an_offset_that_adds(tmp_path, turn):
    rows = np.zeros((4, 21))
    rows[:, :5] = 0, 12 - 90, 400, *turn
    poses = load_quietly(written(tmp_path, bvh_text(rows))).poses
    assert (poses[:, 0, :3] == (0, 12, 400)).all()


def test_files_that_differ_in_the_roots_offset_each_keep_their_own(tmp_path):
    for offset in ("0 90 0", "-1.5 91 2.25", "0 9e1 7", "3 88 0 0 0 0", "0 90 0"):
        text = bvh_text(np.zeros((0, 21))).replace("OFFSET 0 90 0", f"OFFSET {offset}")
        rest = load_quietly(written(tmp_path, text)).rig.rest
        assert rest[0, :3].tolist() == [float(word) for word in offset.split()[:3]]
        assert (rest[1:, :3] == OFFSETS[1:]).all()


def test_a_negative_frame_count_is_only_off(tmp_path):
    text = bvh_text(np.zeros((3, 21))).replace("Frames: 3", "Frames: -1")
    with pytest.warns(hr.RetargetWarning, match="says -1 frames, but 3 follow"):
        assert len(hr.load(written(tmp_path, text), root_positions="add")) == 3


@pytest.mark.parametrize("stored", [0, 88])
def test_hips_under_a_still_root_are_judged_by_the_floor(tmp_path, stored):
    bones = [("World", 0, (0, 0, 0)), *((name, depth + 1, at) for name, depth, at in BONES)]
    rows = np.zeros((3, 21))
    rows[:, :3] = 200, stored, -300
    text = bvh_text(rows, root="", bones=bones).replace(f"3 {THREE}", f"6 {SIX}", 1)
    assert (load_quietly(written(tmp_path, text)).poses[:, 1, 1] == (stored or 90)).all()


def test_an_unclear_reading_names_the_option(tmp_path):
    rows = np.zeros((3, 21))
    rows[:, 1] = 66
    with pytest.warns(hr.RetargetWarning, match="pass root_positions="):
        hr.load(written(tmp_path, bvh_text(rows)))
    with pytest.raises(hr.RetargetError, match="Did you mean 'add'"):
        hr.load(tmp_path / "clip.bvh", root_positions="adds")


def test_lengths_in_the_channels_become_the_rest(tmp_path):
    rows, truth = moving_joints(False, False)
    bones = [(name, depth, (0, 0, 0)) for name, depth, _ in BONES]
    clip = load_quietly(written(tmp_path, bvh_text(rows, joints=SIX, bones=bones)))
    np.testing.assert_allclose(clip.poses[..., :3], truth, atol=1e-3)
    np.testing.assert_allclose(clip.rig.rest[1:, :3], OFFSETS[1:], atol=0.25)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (1, 2, 1)])
def test_steady_uniform_scale_is_folded_and_any_other_warns(tmp_path, scale):
    plain = joint_positions(load_quietly(written(tmp_path, TEXT)))
    rows = np.insert(some_rows(), [6, 6, 6], scale, axis=1)
    path = written(tmp_path, bvh_text(rows, root=f"{SIX} Xscale Yscale Zscale"))
    if len(set(scale)) > 1:
        with pytest.warns(hr.RetargetWarning, match="scale of 'Pelvis'"):
            clip = hr.load(path)
    else:
        clip = load_quietly(path)
    expected = plain[:, :1] + (plain - plain[:, :1]) * scale[0]
    np.testing.assert_allclose(joint_positions(clip), expected, atol=1e-3)


def test_large_files_read_like_small_ones(tmp_path):
    text = bvh_text(some_rows(4000))
    assert len(text) > 2**19
    assert_same_poses(load_quietly(written(tmp_path, text)).poses, plain_reading(text))
    for count in (3999, 4001):
        with pytest.warns(hr.RetargetWarning, match="but 4000 follow"):
            hr.load(written(tmp_path, text.replace("Frames: 4000", f"Frames: {count}")))
    lines = text.splitlines()
    lines[3500:3502] = ["1 " * 20, "1 " * 22]
    with pytest.raises(hr.FormatError, match="line 3501: the row has 20"):
        hr.load(written(tmp_path, "\n".join(lines)))
