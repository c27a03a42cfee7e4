"""Skeletons from one-line sketches, on a made-up body, each with the map that it should get.

A sketch lists `name=place`, each bone the child of the one before; `(a, b)` branches. `@` in a
name stands for the side, and such a branch is mirrored; `+` stands for a space. A place that is a
role's part is also the bone's role, unless `~` precedes it. `a/b` is midway between two places.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.geometry import local_poses

DIGITS = ("thumb", "index", "middle", "ring", "pinky")
JOINTS = ("metacarpal", "proximal", "intermediate", "distal", "tip")

# Metres; left, up and forward. A T-pose with the palms down.
PLACES = {
    "floor": (0, 0, 0),
    "hips": (0, 0.96, 0),
    "waist": (0, 1.06, -0.01),
    "chest": (0, 1.33, -0.02),
    "neck": (0, 1.50, -0.03),
    "head": (0, 1.60, -0.01),
    "crown": (0, 1.79, 0),
    "eye": (0.032, 1.68, 0.08),
    "jaw": (0, 1.61, 0.03),
    "chin": (0, 1.56, 0.09),
    "breast": (0.07, 1.32, 0.09),
    "clavicle": (0.04, 1.44, -0.01),
    "upper_arm": (0.18, 1.43, -0.03),
    "lower_arm": (0.47, 1.43, -0.04),
    "hand": (0.73, 1.43, -0.03),
    "palm": (0.80, 1.42, -0.03),
    "fingertips": (0.91, 1.43, -0.03),
    "upper_leg": (0.095, 0.91, 0),
    "lower_leg": (0.095, 0.50, 0.01),
    "foot": (0.095, 0.08, -0.02),
    "heel": (0.095, 0, -0.07),
    "toe": (0.095, 0.02, 0.11),
    "toe_tip": (0.095, 0.02, 0.18),
    "knee_pole": (0.095, 0.5, 0.5),
    "elbow_pole": (0.47, 1.43, -0.5),
    **{
        f"thumb_{joint}": (0.725 + 0.028 * step, 1.43 - 0.01 * step, -0.025 + 0.02 * step)
        for step, joint in enumerate(JOINTS)
    },
    **{
        f"{digit}_{joint}": (0.73 + out * size, 1.43, -0.03 + aside * (1 if step else 0.5))
        for digit, aside, size in zip(
            DIGITS[1:], (0.028, 0.007, -0.013, -0.032), (0.98, 1, 0.96, 0.87), strict=True
        )
        for step, (joint, out) in enumerate(
            zip(JOINTS, (0.03, 0.095, 0.135, 0.162, 0.185), strict=True)
        )
    },
}


@dataclass(frozen=True)
class Sketch:
    names: list
    parents: list
    positions: np.ndarray
    roles: dict  # to bone indices

    def rig(self, **options):
        return hr.Rig(self.names, self.parents, self.rest(), **options)

    def rest(self, rotations=None):
        if rotations is None:
            rotations = np.tile(np.eye(3), (len(self.names), 1, 1))
        return local_poses(np.array(self.parents), self.positions, rotations)

    def expected(self):
        return {role: self.names[bone] for role, bone in self.roles.items()}

    def numbered(self):
        return replace(self, names=[str(bone) for bone in range(len(self.names))])

    def shuffled(self, random):
        order = random.permutation(len(self.names)).tolist()
        place = {bone: new for new, bone in enumerate(order)} | {-1: -1}
        return Sketch(
            [self.names[bone] for bone in order],
            [place[self.parents[bone]] for bone in order],
            self.positions[order],
            {role: place[bone] for role, bone in self.roles.items()},
        )

    def turned(self, random):
        """In another world's axes and units."""
        turn = Rotation.create_group("O")[int(random.integers(24))]
        return replace(self, positions=turn.apply(self.positions) * 10 ** random.uniform(-2, 2))

    def below(self, bone):
        found = [bone]
        for above in found:
            found += [child for child, parent in enumerate(self.parents) if parent == above]
        return found

    def with_arms_lowered(self, degrees):
        positions = self.positions.copy()
        for side, sign in (("left", -1), ("right", 1)):
            arm = self.below(self.roles[f"{side}_upper_arm"])
            turn = Rotation.from_euler("z", sign * degrees, degrees=True)
            positions[arm] = positions[arm[0]] + turn.apply(positions[arm] - positions[arm[0]])
        return replace(self, positions=positions)

    def stretched(self, part, factor):
        """With the segment that ends at this part longer, on both sides."""
        positions = self.positions.copy()
        start = {"lower_arm": "upper_arm", "hand": "lower_arm", "lower_leg": "upper_leg"}
        for side in ("left", "right"):
            first = self.roles[f"{side}_{start.get(part, 'lower_leg')}"]
            last = self.roles[f"{side}_{part}"]
            change = (positions[last] - positions[first]) * (factor - 1)
            beyond = self.below(last)
            inner = [bone for bone in self.below(first) if bone not in beyond]
            positions[inner] += (positions[inner] - positions[first]) * (factor - 1)
            positions[beyond] += change
        return replace(self, positions=positions)

    def with_chain(self, name, role, offsets):
        """A chain that hangs from a role's bone, mirrored if it starts off the middle plane."""
        names, parents, positions = list(self.names), list(self.parents), list(self.positions)
        for side, sign in (("L", 1), ("R", -1))[: 1 + ("@" in name)]:
            parent = self.roles[role]
            for step, offset in enumerate(offsets):
                names.append(f"{name.replace('@', side)}{step}")
                parents.append(parent)
                positions.append(positions[parent] + np.multiply(offset, (sign, 1, 1)))
                parent = len(names) - 1
        return Sketch(names, parents, np.array(positions), self.roles)


def sketch(text, sides=("Left", "Right")):
    names, parents, places, signs = [], [], [], []

    def add(branch, parent, side):
        head, children = branch
        if side is None and "@" in head:
            for side in range(2):
                add(branch, parent, side)
            return
        name, _, place = head.rpartition("=")
        names.append(name.replace("@", sides[side or 0]).replace("+", " "))
        parents.append(parent)
        places.append(place)
        signs.append(side)
        bone = len(names) - 1
        for child in children:
            add(child, bone, side)

    for root in _branches(re.findall(r"[(),]|[^\s(),]+", text)):
        add(root, -1, None)
    spine = [bone for bone, place in enumerate(places) if place == "spine"]
    heights = np.linspace(PLACES["waist"], PLACES["chest"], len(spine))
    positions = [
        heights[spine.index(bone)] if bone in spine else _position(place, side)
        for bone, (place, side) in enumerate(zip(places, signs, strict=True))
    ]
    roles = {
        role: bone
        for bone, (place, side) in enumerate(zip(places, signs, strict=True))
        if (role := place if side is None else f"{('left', 'right')[side]}_{place}") in hr.ROLES
    }
    kept = {6: (0, 1, 3, 4, 5), 7: (0, 2, 3, 5, 6)}.get(len(spine), range(len(spine)))
    roles |= {f"spine{level}": spine[index] for level, index in enumerate(kept)}
    return Sketch(names, parents, np.array(positions, float), roles)


def fingers(joints, digits="Thumb Index Middle Ring Pinky", thumb=None):
    """Five branches. `joints` names the metacarpal, three phalanges and the tip; `-` skips one."""
    branches = []
    for digit, word in zip(DIGITS, digits.split(), strict=False):
        names = joints.split()
        if digit == "thumb":
            names = thumb.split() if thumb else ["-", *names[1:]]
        pairs = zip(names, JOINTS, strict=False)
        branches.append(
            " ".join(f"{n.replace('#', word)}={digit}_{j}" for n, j in pairs if n != "-")
        )
    return ", ".join(branches)


def _position(place, side):
    mean = np.mean([PLACES[point] for point in place.lstrip("~").split("/")], axis=0)
    return mean * ({None: 0, 0: 1, 1: -1}[side], 1, 1)


def _branches(tokens):
    branches = [_branch(tokens)]
    while tokens and tokens.pop(0) == ",":
        branches.append(_branch(tokens))
    return branches


def _branch(tokens):
    head = tokens.pop(0)
    if not tokens or tokens[0] in ",)":
        return head, []
    if tokens[0] == "(":
        tokens.pop(0)
        return head, _branches(tokens)
    return head, [_branch(tokens)]
