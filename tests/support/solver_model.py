"""The method of docs/solver.md in float64 world-space matrices, with none of the core's folding.

It shares no code with the product. It is slow, and meant to be read against the page.
"""

from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from humanoid_retarget.model.rig import description_of
from support.geometry import (
    axis_vector,
    degrees_between_directions,
    forward_kinematics,
    local_poses,
    matrices,
    parents_first,
)

SIDES = {"left": 1, "right": -1}
SPINE = [f"spine{level}" for level in range(5)]
DIGITS = ("thumb", "index", "middle", "ring", "pinky")
JOINTS = ("metacarpal", "proximal", "intermediate", "distal")
ARM = ("clavicle", "upper_arm", "lower_arm", "hand")
LEG = ("upper_leg", "lower_leg", "foot", "toe")
norm = np.linalg.norm


def unit(v):
    return v / norm(v)


def flat(v, axis):
    return v - axis * (v @ axis)


def about(axis, radians):
    return Rotation.from_rotvec(np.multiply.outer(radians, axis)).as_matrix()


def signed_angle(axis, start, end):
    start, end = flat(start, axis), flat(end, axis)
    return np.arctan2(axis @ np.cross(start, end), start @ end)


def shortest(start, end):
    axis = np.cross(start, end)
    angle = np.radians(degrees_between_directions(start, end))[..., None]
    return Rotation.from_rotvec(
        axis / np.maximum(norm(axis, axis=-1, keepdims=True), 1e-300) * angle
    ).as_matrix()


class Figure:
    """One rig in its normalised rest: positions `p` and rotations `n`, by bone."""

    def __init__(self, rig, classic):
        self.rig, self.classic, self.traits = rig, classic, description_of(rig).traits
        self.bone = {role: rig.names.index(name) for role, name in rig.roles.items()}
        self.p, self.n = forward_kinematics(rig.parents, rig.reference)
        self.vertical = axis_vector(rig.up)
        self.parents = self._rehang()
        self.leg = np.mean(
            [
                sum(norm(self.at(f"{s}_{b}") - self.at(f"{s}_{a}")) for a, b in pairwise(LEG[:3]))
                for s in SIDES
            ]
        )
        clearance = self._clearance()
        self._find_axes()
        self._judge_stance()
        for side, sign in SIDES.items():
            self._normalise_arm(side, sign * self.left)
            self._normalise_leg(side)
        self.standing = self.mid("upper_leg") @ self.vertical - self._sole() + clearance
        rise = (self.at("hips") - self.mid("upper_leg")) @ self.vertical
        self.pelvis_height = self.standing + np.clip(rise, 0, 0.15 * self.leg)
        feet = self.chain([f"{side}_{part}" for side in SIDES for part in LEG[2:]])
        self.hip_height = self.mid("upper_leg") @ self.up - min(self.p[feet] @ self.up)

    def at(self, role):
        return self.p[self.bone[role]]

    def mid(self, part):
        return (self.at(f"left_{part}") + self.at(f"right_{part}")) / 2

    def chain(self, roles):
        return [self.bone[role] for role in roles if role in self.bone]

    def limb(self, side, parts):
        return self.chain([f"{side}_{part}" for part in parts])

    def line(self, bone, parents=None):
        parents = self.parents if parents is None else parents
        return [] if bone < 0 else [*self.line(parents[bone], parents), bone]

    def extent(self, bone):
        """Of a finger's last bone, or of a forearm without a hand."""
        children = np.flatnonzero(self.parents == bone)
        if self.rig.tips[bone].any() or not len(children):
            extent = self.n[bone] @ self.rig.tips[bone]
        else:
            extent = self.p[children].mean(axis=0) - self.p[bone]
        sound = [self.p[bone] - self.p[self.parents[bone]]]
        if bone in self.chain([f"{side}_lower_arm" for side in SIDES]):
            sound.append(self.forward)
        return extent * (
            self.classic or degrees_between_directions(np.array(sound), extent).min() <= 60
        )

    def is_long(self, v):
        return norm(v) > 1e-4 * self.leg

    def _rehang(self):
        parents = self.rig.parents.copy()
        for side in SIDES:
            for above, below in pairwise(self.limb(side, LEG)):
                if above not in self.line(below, parents):
                    parents[below] = above
        return parents

    def _sole(self):
        bones = []
        for side in SIDES:
            feet = self.limb(side, LEG[2:])
            bones += [*feet, *np.flatnonzero(self.parents == feet[-1])]
        tips = self.p[bones] + np.einsum("bij,bj->bi", self.n[bones], self.rig.tips[bones])
        return min(np.concatenate([self.p[bones], tips]) @ self.vertical)

    def _clearance(self):
        near = norm(flat(self.mid("upper_leg"), self.vertical)) <= 0.25 * self.leg
        highest = 0.1 if "left_toe" in self.bone else 0.2
        return self._sole() if near and -0.05 <= self._sole() / self.leg <= highest else 0

    def _find_axes(self):
        self.up = (
            unit(self.mid("upper_arm") - self.mid("upper_leg")) if self.classic else self.vertical
        )
        self.left = unit(flat(self.at("left_upper_leg") - self.at("right_upper_leg"), self.up))
        if not self.classic:
            facing = about(
                self.up,
                signed_angle(self.up, np.cross(self.left, self.up), axis_vector(self.rig.forward)),
            )
            self.p, self.n, self.left = self.p @ facing.T, facing @ self.n, facing @ self.left
        self.forward = np.cross(self.left, self.up)
        self.q = np.stack([self.left, self.up, self.forward], axis=1)

    def _judge_stance(self):
        self.asymmetry = self.off_t_pose = 0
        for limb in (ARM[1:], LEG[:3]):
            left, right = (np.diff(self.p[self.limb(s, limb)], axis=0) @ self.q for s in SIDES)
            for pair in zip(left, right * [-1, 1, 1], strict=False):
                apart = degrees_between_directions(*pair)
                if limb == ARM[1:]:
                    off = degrees_between_directions(np.array(pair), np.array([1, 0, 0]))
                    self.off_t_pose = max(self.off_t_pose, *off)
                    apart = np.ptp(degrees_between_directions(np.array(pair), np.array([0, 0, 1])))
                self.asymmetry = max(self.asymmetry, apart)

    def _turn(self, role, rotation):
        top = self.bone[role]
        below = [bone for bone in range(len(self.p)) if top in self.line(bone)]
        self.p[below] = (self.p[below] - self.p[top]) @ rotation.T + self.p[top]
        self.n[below] = rotation @ self.n[below]

    def _normalise_arm(self, side, out):
        shoulder, elbow, hand = (f"{side}_{part}" for part in ARM[1:])

        def upper():
            return unit(self.at(elbow) - self.at(shoulder))

        def lower():
            return (
                self.at(hand) - self.at(elbow)
                if hand in self.bone
                else self.extent(self.bone[elbow])
            )

        if not self.classic and abs(upper() @ self.forward) < np.sqrt(0.5):
            self._turn(shoulder, about(self.forward, signed_angle(self.forward, upper(), out)))
        self._turn(shoulder, shortest(upper(), out))
        if not self.classic and degrees_between_directions(lower(), out) > 25:
            self._turn(shoulder, about(out, signed_angle(out, lower(), self.forward)))
        self._turn(elbow, shortest(lower(), out))
        knuckles = self.chain([f"{side}_{digit}_proximal" for digit in DIGITS[1:]])
        if hand in self.bone and len(knuckles) > 1:
            self._turn(hand, shortest(self.p[knuckles].mean(axis=0) - self.at(hand), out))
            # With the back of the hand up, the index finger is in front of the pinky.
            across = self.p[knuckles[0]] - self.p[knuckles[-1]]
            self._turn(hand, about(out, signed_angle(out, across, self.forward)))
        elif self.rig.roles.get(hand) == f"{side}_wrist" and not self.classic:  # SMPL's
            turn = self.q @ ([6.659, -7.964, 6.315] * np.array([1, SIDES[side], SIDES[side]]))
            self._turn(hand, Rotation.from_rotvec(turn, degrees=True).as_matrix())

    def _normalise_leg(self, side):
        hip, knee, foot = (f"{side}_{part}" for part in LEG[:3])
        before = self.n[self.bone[foot]].copy()
        if degrees_between_directions(self.at(knee) - self.at(hip), -self.up) > 15:
            self._turn(hip, shortest(self.at(knee) - self.at(hip), -self.up))
            self._turn(knee, shortest(self.at(foot) - self.at(knee), -self.up))
            if not (self.classic or self.traits.feet_swing_with_legs):
                self._turn(foot, before @ self.n[self.bone[foot]].T)

    def run(self, roles, following):
        """The bones of the spine or the neck."""
        bones = self.chain(roles)
        if self.classic or not bones:
            return bones
        line = self.line(
            self.parents[self.bone[following]] if following in self.bone else bones[-1]
        )
        return line[line.index(bones[0]) :]

    def find_frames(self, other):
        self.c, self.virtual = {}, set()
        self.spine, self.neck = self.run(SPINE, "neck"), self.run(["neck"], "head")
        self.trunk = [self.bone["hips"], *self.spine, *self.neck, *self.chain(["head"])]
        for bone in self.trunk:
            chain = (
                self.chain(["hips", *SPINE, "neck", "head"])
                if bone == self.bone.get("head")
                else self.trunk
            )
            self._frame(
                bone, self._ahead(chain, bone) + self._behind(chain, bone), self.up, self.forward
            )
        for side, sign in SIDES.items():
            arm, leg = self.limb(side, ARM), self.limb(side, LEG)
            for bone in arm:
                x = unit((self._ahead(arm, bone) + self._behind(arm, bone))[0])
                self._frame(bone, [x * self.leg], None, np.cross(x, self.up))
            for bone in leg:
                self._frame(
                    bone,
                    self._ahead(leg, bone),
                    self.forward,
                    self.forward if bone in leg[:2] else self.up,
                )
            for digit in DIGITS:
                finger, others = (each.limb(f"{side}_{digit}", JOINTS) for each in (self, other))
                both = finger and others and other.is_long(other.extent(others[-1]))
                tip = [self.extent(finger[-1])] if both else []
                for previous, bone in pairwise([arm[-1], *finger]):
                    choices = (
                        self._ahead(finger, bone) + tip + self._behind([arm[-1], *finger], bone)
                    )
                    self._frame(bone, choices, sign * self.left, self.up)
                    x = self.c[bone][:, 0]
                    if not self.classic and (previous in finger or abs(x @ self.up) > 0.9):
                        hand = np.stack([sign * self.left, -sign * self.forward, self.up], axis=1)
                        before = self.c[previous] if previous in finger else hand
                        self.c[bone] = shortest(before[:, 0], x) @ before

    def _ahead(self, chain, bone):
        offsets = (self.p[later] - self.p[bone] for later in chain[chain.index(bone) + 1 :])
        return list(filter(self.is_long, offsets))

    def _behind(self, chain, bone):
        return [-offset for offset in self._ahead(chain[::-1], bone)]

    def _frame(self, bone, choices, virtual, secondary):
        real = list(filter(self.is_long, choices))
        x = unit(real[0]) if real else virtual
        z = next(
            unit(flat(v, x)) for v in (secondary, self.forward, self.up) if norm(flat(v, x)) > 1e-4
        )
        self.c[bone] = np.stack([x, np.cross(z, x), z], axis=1)
        if not real:
            self.virtual.add(bone)

    def shares(self, bones):
        end = self.trunk[min(self.trunk.index(bones[-1]) + 1, len(self.trunk) - 1)]
        lengths = norm(np.diff(self.p[[*bones, end]], axis=0), axis=1)
        if not self.is_long(lengths.sum()):
            return 0 * lengths
        return (lengths.cumsum() - lengths * (1 if self.classic else 0.5)) / lengths.sum()

    def rest_curl(self, bones):
        x = [self.c[bone][:, 0] for bone in bones]
        bends = [
            signed_angle(self.c[bone][:, 1], a, b)
            for bone, (a, b) in zip(bones[1:], pairwise(x), strict=True)
        ]
        return -np.arcsin(x[0] @ self.up) + sum(bends)

    def phalanx_lengths(self, bones):
        lengths = list(norm(np.diff(self.p[bones], axis=0), axis=1))
        tip = self.extent(bones[-1])
        return np.array([*lengths, norm(tip) if self.is_long(tip) else (lengths or [1])[-1]])


class Model:
    def __init__(self, source, target, preset="default", modes=None):
        self.classic, self.modes = preset == "classic", modes or {}
        self.s, self.t = Figure(source, self.classic), Figure(target, self.classic)
        self.s.find_frames(self.t)
        self.t.find_frames(self.s)
        self.m = self.t.q @ self.s.q.T

    def mode(self, role):
        s, t, part = self.s, self.t, role.split("_", 1)[-1]
        if named := self.modes.get(role, self.modes.get("*")):
            return named
        if (
            part == "foot"
            and self.classic
            and s.bone[role] in s.virtual
            and t.bone[role] not in t.virtual
        ):
            return "delta"
        if part == "head" and self._posed_head():
            return "absolute"
        if part in ("head", "foot"):
            return "character_delta"
        if part in ("neck", "clavicle"):
            return "delta" if self.classic else "character_delta"
        return (
            "character_delta"
            if part in ("hips", "toe", *SPINE) and not self.classic
            else "absolute"
        )

    def _posed_head(self):
        s = self.s
        if s.bone["head"] in s.virtual or self.t.bone["head"] in self.t.virtual:
            return False
        left, up, forward = s.q.T @ s.c[s.bone["head"]][:, 0]
        ahead, aside = np.degrees(np.arctan2([forward, left], up))
        lopsided = max(s.asymmetry, np.degrees(np.arcsin(abs(left)))) > 15
        return not (-8 <= ahead <= 33 and abs(aside) <= 6) and (
            self.classic or (lopsided and s.off_t_pose > 5)
        )

    def transfer(self, mode, source, target):
        k = self.t.c[target] @ self.s.c[source].T
        left, right = {
            "absolute": (self.m, k),
            "delta": (k, k),
            "character_delta": (self.m, self.m),
        }[mode]
        return left @ self.change[:, source] @ right.T @ self.t.n[target]

    def solve(self, poses):
        s, t = self.s, self.t
        positions, rotations = forward_kinematics(s.rig.parents, poses)
        self.change, self.world = rotations @ np.swapaxes(s.n, 1, 2), {}
        for role in ["hips", "head", *(f"{side}_{part}" for side in SIDES for part in ARM + LEG)]:
            if role in s.bone and role in t.bone:
                self.world[t.bone[role]] = self.transfer(
                    self.mode(role), s.bone[role], t.bone[role]
                )
        self._chain(s.spine, t.spine)
        self._chain(s.neck, t.neck)
        for side in SIDES:
            for digit in DIGITS:
                if digit not in s.traits.dummy_digits or s.rig == t.rig:
                    self._digit(side, f"{side}_{digit}")
        return self._place(positions)

    def rotation(self, bone):
        """A target bone's world rotation so far."""
        if bone in self.world:
            return self.world[bone]
        if bone < 0:
            return np.tile(np.eye(3), (len(self.change), 1, 1))
        parent = self.t.parents[bone]
        if parent != self.t.rig.parents[bone]:
            return self.rotation(parent) @ self.t.n[parent].T @ self.t.n[bone]
        return self.rotation(parent) @ matrices(self.t.rig.reference[bone, 3:])

    def _chain(self, source, target):
        if not source or not target:
            return
        source_roles, target_roles = (
            [{bone: role for role, bone in figure.bone.items()}.get(bone) for bone in bones]
            for figure, bones in ((self.s, source), (self.t, target))
        )
        known, mode = self.s.shares(source), None
        for at, (bone, role, share) in enumerate(
            zip(target, target_roles, self.t.shares(target), strict=True)
        ):
            mode = self.mode(role) if role else mode
            if source_roles == target_roles:
                self.world[bone] = self.transfer(mode, source[at], bone)
                continue
            upper = min(np.searchsorted(known, share - 1e-6), len(source) - 1)
            lower = upper - 1 if upper and known[upper] > share + 1e-6 else upper
            part = 0 if lower == upper else (share - known[lower]) / (known[upper] - known[lower])
            a, b = (
                Rotation.from_matrix(
                    self.transfer("absolute" if self.classic else mode, source[end], bone)
                )
                for end in (lower, upper)
            )
            if self.classic:
                blend = a * Rotation.from_rotvec(part * (a.inv() * b).as_rotvec())
            else:
                a, b = a.as_quat(), b.as_quat()
                blend = Rotation.from_quat(
                    (1 - part) * a + part * b * np.sign((a * b).sum(axis=1))[:, None]
                )
            self.world[bone] = blend.as_matrix()

    def _digit(self, side, digit):
        s, t = self.s, self.t
        source, target = (
            [f"{digit}_{joint}" for joint in JOINTS if f"{digit}_{joint}" in each.bone]
            for each in (s, t)
        )
        phalanges = [
            [role for role in roles if "metacarpal" not in role] for roles in (source, target)
        ]
        if len(phalanges[0]) != len(phalanges[1]):
            if all(phalanges):
                self._curl(
                    s.limb(side, ARM)[-1], s.chain(source), s.chain(phalanges[0]), phalanges[1]
                )
            return
        same = source == target and all(
            degrees_between_directions(self.m @ s.c[s.bone[role]][:, 0], t.c[t.bone[role]][:, 0])
            < 1e-5
            for role in source
        )
        metacarpals = [(role, role) for role in source if role in target and "metacarpal" in role]
        for from_role, role in metacarpals + list(zip(*phalanges, strict=True)):
            start, bone = s.bone[from_role], t.bone[role]
            if self.classic and not same and self.mode(role) == "absolute":
                carried = self.rotation(bone)
                wanted = self.m @ self.change[:, start] @ s.c[start][:, 0]
                self.world[bone] = (
                    shortest(carried @ t.n[bone].T @ t.c[bone][:, 0], wanted) @ carried
                )
            else:
                self.world[bone] = self.transfer(self.mode(role), start, bone)

    def _curl(self, hand, joints, phalanges, target_roles):
        s, t, bones = self.s, self.t, self.t.chain(target_roles)
        curl = splay = 0
        for parent, joint in pairwise([hand, *joints]):
            change = (
                s.c[joint].T
                @ np.swapaxes(self.change[:, parent], 1, 2)
                @ self.change[:, joint]
                @ s.c[joint]
            )
            _, y, z, w = Rotation.from_matrix(change).as_quat().T
            curl = curl + 2 * np.arctan(y / w)
            splay = splay + 2 * np.arctan(z / w) * (joint not in phalanges[1:])
        if not self.classic and self.mode(target_roles[0]) == "absolute":
            curl = curl + s.rest_curl(phalanges) - t.rest_curl(bones)
        lengths = t.phalanx_lengths(bones)
        for bone, share in zip(bones, lengths / lengths.sum(), strict=True):
            bend = about([0, 0, 1], splay * (bone == bones[0])) @ about([0, 1, 0], curl * share)
            axes = t.n[bone].T @ t.c[bone]
            self.world[bone] = self.rotation(bone) @ axes @ bend @ axes.T

    def _place(self, source_positions):
        s, t = self.s, self.t
        rotations = np.stack([self.rotation(bone) for bone in range(len(t.p))], axis=1)
        positions = np.zeros(rotations.shape[:-1])
        for bone in parents_first(t.parents):
            parent, offset = t.parents[bone], t.rig.reference[bone, :3]
            if parent != t.rig.parents[bone]:
                offset = t.n[parent].T @ (t.p[bone] - t.p[parent])
            positions[:, bone] = (
                offset if parent < 0 else positions[:, parent] + rotations[:, parent] @ offset
            )
        if self.classic:
            travel = source_positions[:, s.bone["hips"]] - s.at("hips")
            wanted = t.at("hips") + travel @ self.m.T * t.hip_height / s.hip_height
            now = positions[:, t.bone["hips"]]
        else:
            thighs = [f"{side}_upper_leg" for side in SIDES]
            travel = source_positions[:, s.chain(thighs)].mean(axis=1) - s.standing * s.up
            level = t.pelvis_height / s.pelvis_height
            scales = np.diag([level, t.standing / s.standing, level])
            wanted = t.standing * t.up + travel @ s.q @ scales @ t.q.T
            now = positions[:, t.chain(thighs)].mean(axis=1)
        carried = [bone for bone in range(len(t.p)) if t.bone["hips"] in t.line(bone)]
        positions[:, carried] += (wanted - now)[:, None]
        return local_poses(t.rig.parents, positions, rotations)
