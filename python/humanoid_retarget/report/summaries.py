"""How a Rig, a Clip and a Retargeter show in a notebook."""

from collections import Counter

import numpy as np

from ..base import quaternions
from ..base.arrays import Float64s
from ..base.axes import AXES, character_frame
from ..base.errors import MappingError
from ..model.clip import Clip
from ..model.rig import Rig, description_of, label_of
from ..retargeting.retargeter import Retargeter
from ..skeleton.roles import FINGER_ROLES
from .markup import Html, card, count, duration, facts_list, folded, table, tag
from .pairing import figure_of
from .palette import BONE
from .redistribution import untransferred_roles
from .stick_figure import points_of, positions_of
from .tables import not_transferred_html

_SKETCH_PX = 150
_SKETCH_VIEW = np.array([[0.87, 0], [0, -1], [-0.5, 0]])  # left, up, forward to right, down
_SKETCHED_POSES = 6
_PATH_SAMPLES = 1000
_CONTACT_NAMES = ("left heel", "left toe", "right heel", "right toe")


def rig_html(rig: Rig) -> str:
    decided = description_of(rig).provenance
    fingers = sum(role in FINGER_ROLES for role in rig.roles)
    family = f", as {decided.family}" if decided.family else ""
    facts: dict[str, object] = {
        "Bones": len(rig.names),
        "Roles": f"{len(rig.roles)}, of which {fingers} in the fingers",
        "Mapped by": decided.mapping + family,
        "Axes": f"up {rig.up} ({decided.up}), forward {rig.forward}",
        "Unit": f"{rig.meters_per_unit:.4g} m ({decided.unit})",
        "Reference pose": decided.reference,
    }
    try:
        facts["Leg length"] = f"{figure_of(rig).leg_meters:.2f} m"
    except MappingError as error:
        facts["Not a humanoid"] = error
    roles = folded("Roles", table(("Role", "Bone"), rig.roles.items()))
    others = [name for name in rig.names if name not in rig.roles.values()]
    unmapped = folded(f"{count(len(others), 'bone')} without a role", tag("p", ", ".join(others)))
    reasons = folded("How it was decided", *(tag("p", reason) for reason in decided.reasons))
    beside = tag("div", _sketches(rig, rig.reference[None]), facts_list(facts), class_="hr-beside")
    parts = [roles, unmapped if others else "", reasons if decided.reasons else ""]
    return str(card(tag("h4", "Rig", tag("small", _label(rig))), beside, *parts))


def clip_html(clip: Clip) -> str:
    rig = clip.rig
    facts: dict[str, object] = {
        "Length": duration(len(clip), clip.fps),
        "Rig": f"{_label(rig)} ({count(len(rig.names), 'bone')}, {count(len(rig.roles), 'role')})",
        "Poses": f"{clip.poses.shape} {clip.poses.dtype}, up {rig.up}",
    }
    if len(clip) and "hips" in rig.roles:
        facts["Hips' path"] = f"{_path_meters(clip):.2f} m"
    if len(clip) and clip.contacts is not None:
        shares = zip(_CONTACT_NAMES, clip.contacts.mean(axis=0), strict=True)
        facts["Contacts"] = ", ".join(f"{name} {share:.0%}" for name, share in shares)
    sketches = _sketches(rig, _spread(clip, _SKETCHED_POSES)) if len(clip) else ""
    info = folded("Info", facts_list(clip.info)) if clip.info else ""
    return str(
        card(tag("h4", "Clip", tag("small", clip.name or "")), facts_list(facts), sketches, info)
    )


def retargeter_html(retargeter: Retargeter) -> str:
    source, target, modes = retargeter.source, retargeter.target, retargeter.modes
    legs = [f"{figure_of(rig).leg_meters:.2f} m" for rig in (source, target)]
    facts: dict[str, object] = {
        "Bones": f"{len(source.names)} → {len(target.names)}",
        "Leg length": " → ".join(legs),
        "Modes": ", ".join(f"{number} {mode}" for mode, number in Counter(modes.values()).items()),
    }
    rows = [
        (
            role,
            source.roles.get(role, ""),
            target.roles.get(role, ""),
            mode,
            retargeter.reasons[role],
        )
        for role, mode in modes.items()
    ]
    heads = ("Role", "Source bone", "Target bone", "Mode", "Why")
    body = table(heads, (row for row in rows if row[0] not in FINGER_ROLES))
    fingers = [row for row in rows if row[0] in FINGER_ROLES]
    left_out = untransferred_roles(figure_of(source), figure_of(target), modes)
    return str(
        card(
            tag("h4", "Retargeter", tag("small", f"{_label(source)} → {_label(target)}")),
            facts_list(facts),
            tag("div", body, class_="hr-wide"),
            folded(count(len(fingers), "finger role"), table(heads, fingers)) if fingers else "",
            not_transferred_html(left_out),
        )
    )


def _label(rig: Rig) -> str:
    return "unnamed" if label_of(rig) == "the rig" else label_of(rig)


def _spread(clip: Clip, most: int) -> Float64s:
    frames = np.linspace(0, len(clip) - 1, min(len(clip), most)).astype(int)
    return np.asarray(clip.poses[frames], np.float64)


def _path_meters(clip: Clip) -> float:
    rig = clip.rig
    steps = np.diff(rig.world(_spread(clip, _PATH_SAMPLES))[:, rig.index("hips"), :3], axis=0)
    level = np.linalg.norm(np.cross(steps, AXES[rig.up]), axis=-1)
    return float(level.sum()) * rig.meters_per_unit


def _sketches(rig: Rig, poses: Float64s) -> Html:
    """Stick figures side by side, seen from the front and a little from their left."""
    with np.errstate(all="ignore"):
        flat = np.nan_to_num(_lines(rig, poses) @ _SKETCH_VIEW, posinf=0, neginf=0)
    if not flat.size:
        return Html()
    flat[..., 0] -= flat[..., 0].min(axis=(1, 2), keepdims=True)
    flat[..., 1] -= flat[..., 1].min()
    flat = 4 + flat * (_SKETCH_PX - 8) / (flat.max() or 1)
    return tag("div", *map(_sketch, flat))


def _lines(rig: Rig, poses: Float64s) -> Float64s:
    """(poses, lines, 2, 3) in character axes: between a humanoid's roles, else all bones."""
    try:
        figure = figure_of(rig)
    except MappingError:
        to_character = quaternions.inverse(character_frame(rig.up, rig.forward))
        places = quaternions.rotate(to_character, rig.world(poses)[..., :3])
        parents = rig.parents.tolist()
    else:
        points = points_of(figure)
        places, parents = positions_of(points, figure, poses), [point.parent for point in points]
    ends = np.array([pair for pair in enumerate(parents) if pair[1] >= 0], int)
    return places[:, ends.reshape(-1, 2)]


def _sketch(lines: Float64s) -> Html:
    path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line.ravel()) for line in lines)
    style = f"fill: none; stroke: {BONE[0]}; stroke-width: 2; stroke-linecap: round"
    width, height = np.ceil(lines.max(axis=(0, 1)))[0] + 16, _SKETCH_PX
    return tag("svg", tag("path", d=path, style=style), width=f"{width:.0f}", height=height)
