"""Models of how two other programs read BVH. Each gives the names, and (frames, joints, 3)."""

import re

import numpy as np
from scipy.spatial.transform import Rotation


def _sections(text):
    head, _, motion = text.partition("\nMOTION\n")
    names, parents, offsets, channels, path = [], [], [], [], [-1]
    for word, *rest in map(str.split, head.splitlines()):
        if word in ("ROOT", "JOINT"):
            names.append(rest[0])
            parents.append(path[-1])
            path.append(len(names) - 1)
        elif word == "End":
            path.append(None)
        elif word == "}":
            path.pop()
        elif word == "OFFSET" and path[-1] is not None:
            assert all(re.fullmatch(r"[-\d.e]+", number) for number in rest)
            offsets.append(list(map(float, rest)))
        elif word == "CHANNELS":
            channels.append(rest[1:])
    rows = [list(map(float, line.strip().split(" "))) for line in motion.splitlines()[2:]]
    return names, parents, np.array(offsets), channels, np.array(rows)


def _world(parents, translations, rotations):
    places, turns = [], []
    for joint, parent in enumerate(parents):
        above = turns[parent] if parent >= 0 else Rotation.identity()
        places.append(above.apply(translations[:, joint]) + (places[parent] if parent >= 0 else 0))
        turns.append(above * rotations[joint])
    return np.stack(places, axis=1)


def _order(channels):
    return "".join(name[0] for name in channels if name.endswith("rotation"))


def as_three_js(text):
    """BVHLoader takes one root, adds positions to OFFSET, and finds bones by their first word."""
    names, parents, offsets, channels, rows = _sections(text)
    assert parents.count(-1) == 1
    assert len(set(names)) == len(names)
    translations, rotations, columns = np.tile(offsets, (len(rows), 1, 1)), [], iter(rows.T)
    for joint, own in enumerate(channels):
        values = {name: next(columns) for name in own}
        for axis, letter in enumerate("XYZ"):
            translations[:, joint, axis] += values.get(f"{letter}position", 0)
        angles = np.transpose([values[f"{letter}rotation"] for letter in _order(own)])
        rotations.append(Rotation.from_euler(_order(own), angles, degrees=True))
    return names, _world(parents, translations, rotations)


def as_lafan1(text):
    """The last joint's number of channels, and the first one's order, are taken to hold for all."""
    names, parents, offsets, channels, rows = _sections(text)
    translations = np.tile(offsets, (len(rows), 1, 1))
    if len(channels[-1]) == 3:
        translations[:, 0], angles = rows[:, :3], rows[:, 3:].reshape(len(rows), len(names), 3)
    else:
        translations, angles = np.split(rows.reshape(len(rows), len(names), 6), 2, axis=2)
    order = _order(channels[0])
    turns = [Rotation.from_euler(order, own, degrees=True) for own in angles.swapaxes(0, 1)]
    return names, _world(parents, translations, turns)
