"""A robot's joints as `inspect` lists them."""

import math
from collections.abc import Iterator
from typing import Any

from ...model.rig import Rig
from ...model.robots.angles import columns_of


def joint_facts(rig: Rig) -> list[dict[str, Any]]:
    """JSON-ready, in radians and metres. None is no limit."""
    return [
        {
            "name": joint.name,
            "kind": joint.kind,
            "column": column,
            "bone": rig.names[joint.bone],
            "axis": list(joint.axis),
            "range": list(joint.range) if joint.range[1] < math.inf else None,
            "speed": joint.speed if joint.speed < math.inf else None,
            "follows": rig.joints[joint.follows[0]].name if joint.follows else None,
        }
        for joint, column in zip(rig.joints, columns_of(rig), strict=False)
    ]


def joint_in_words(facts: dict[str, Any]) -> Iterator[str]:
    scale, unit = (100, " cm") if facts["kind"] == "slide" else (math.degrees(1), "°")
    yield f"{facts['kind']} of {facts['bone']}"
    if limits := facts["range"]:
        yield f"{limits[0] * scale:.0f}{unit} to {limits[1] * scale:.0f}{unit}"
    else:
        yield "no limits"
    if facts["speed"]:
        yield f"up to {facts['speed'] * scale:.0f}{unit}/s"
    if facts["follows"]:
        yield f"follows {facts['follows']}"
