"""How a file was understood, and what looks wrong in its motion, as JSON-ready facts."""

import os
from collections.abc import Iterator
from typing import Any

from ..base.arrays import Floats
from ..base.errors import MappingError
from ..bodies.bearing import bearing_in
from ..detect.stance.units import unit_name
from ..model.clip import Clip
from ..model.rig import Rig, body_of, description_of
from ..model.volumes.flesh import origin_of_volumes
from ..skeleton.roles import ROLES
from .anomalies import looks_like_wxyz, still_fingers
from .calibration import calibration_frames
from .checks.checkup import check
from .robots.joints import joint_facts

Facts = dict[str, Any]


def inspect(path: str | os.PathLike[str], rig: Rig, clips: list[Clip]) -> Facts:
    """docs/cli.md lists the keys. "roles" is a whole map, so the JSON serves as a map file."""
    how, mapped = description_of(rig).provenance, set(rig.roles.values())
    try:
        leg_meters, refusal = round(body_of(rig).leg_length * rig.meters_per_unit, 3), None
    except MappingError as error:
        leg_meters, refusal = None, str(error)
    flags, findings = [], []
    if not refusal:
        flags = [{**flag, "take": clip.name} for clip in clips for flag in _motion_flags(clip)]
        findings = [
            finding.to_dict() | {"take": clip.name}
            for clip in clips
            for finding in check(clip).findings
        ]
        if not any(len(clip) for clip in clips):
            flags = [{**flag, "take": None} for flag in _order_flags(rig, rig.reference[None])]
    return {
        "file": os.fspath(path),
        "bones": len(rig.names),
        "humanoid": refusal is None,
        "refusal": refusal,
        "family": how.family,
        "roles": {role: rig.roles.get(role) for role in ROLES},
        "unmapped": [name for name in rig.names if name not in mapped],
        "up": rig.up,
        "forward": rig.forward,
        "meters_per_unit": rig.meters_per_unit,
        "unit": unit_name(rig.meters_per_unit),
        "leg_meters": leg_meters,
        "decided_by": {
            "roles": how.mapping,
            "up": how.up,
            "unit": how.unit,
            "reference": how.reference,
        },
        "volumes": None if refusal else origin_of_volumes(rig),
        **({"joints": joint_facts(rig)} if rig.joints else {}),
        "reasons": list(how.reasons),
        "fps": clips[0].fps if clips else None,
        "takes": [{"name": clip.name, "frames": len(clip), "fps": clip.fps} for clip in clips],
        "flags": flags,
        "findings": findings,
    }


def _motion_flags(clip: Clip) -> Iterator[Facts]:
    if frames := calibration_frames(clip):
        subject = "The first frame is" if frames == 1 else f"The first {frames} frames are"
        message = f"{subject} a calibration pose. Drop it with convert --trim-calibration."
        yield {"kind": "calibration", "frames": frames, "message": message}
    poses = clip.poses[frames:]
    if sides := still_fingers(clip.rig, poses):
        hands = "both hands" if len(sides) > 1 else f"the {sides[0]} hand"
        message = f"The fingers of {hands} never move. --no-fingers keeps the target's own pose."
        yield {"kind": "still_fingers", "sides": sides, "message": message}
    yield from _order_flags(clip.rig, poses)


def _order_flags(rig: Rig, poses: Floats) -> Iterator[Facts]:
    """Faults that come from swapped axes or components. Wrong order explains all else."""
    if looks_like_wxyz(rig, poses):
        message = (
            "The rotations look as if they were in wxyz order, but must be xyzw. "
            "Reorder them with poses[..., [0, 1, 2, 4, 5, 6, 3]]."
        )
        yield {"kind": "wxyz", "message": message}
    elif parts := bearing_in(rig, poses).backward_parts:
        message = (
            f"The data looks mirrored: the {' and '.join(parts)} face backward. Export it with "
            "right-handed axes, or swap left and right with --roles."
        )
        yield {"kind": "mirrored", "parts": parts, "message": message}
