"""A checked hierarchy with its rest pose: a rig before anything is known about its meaning."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..base import backend
from ..base.arrays import POSE_WIDTH, Float64s, Floats, Indices, as_array, as_poses, frozen
from ..base.errors import PoseError, RetargetError, suggest
from .cache import new_cache

Tips = ArrayLike | Mapping[str, ArrayLike]

_CACHED_HIERARCHIES = 64


class Hierarchy:
    """Names and parents. Skeletons that agree in them share one, and with it their cache."""

    def __init__(self, names: tuple[str, ...], parent_bytes: bytes) -> None:
        self.names, self.index = names, _indexed(names)
        self.parents: Indices = np.frombuffer(parent_bytes, np.int32)
        self.children, self.order = _walked(names, self.parents.tolist())
        self._cache = new_cache()
        self._hash = hash(value := (names, parent_bytes))
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hierarchy) and self._value == other._value

    def __hash__(self) -> int:
        return self._hash


_shared_hierarchy = lru_cache(_CACHED_HIERARCHIES)(Hierarchy)


class Skeleton:
    """Compares and hashes by value."""

    def __init__(
        self, names: Iterable[str], parents: ArrayLike, rest: ArrayLike, tips: Tips | None = None
    ) -> None:
        listed = _checked_names(names)
        self.hierarchy = shared = _shared_hierarchy(listed, _checked_parents(parents, listed))
        self.names, self.index, self.parents = shared.names, shared.index, shared.parents
        self.children, self.order, self._cache = shared.children, shared.order, shared._cache
        self.rest = self.checked_pose(rest, "rest")
        self.tips = self._checked_tips(tips)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Skeleton) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)

    @cached_property
    def _value(self) -> tuple[Hierarchy, bytes, bytes]:
        return self.hierarchy, self.rest.tobytes(), self.tips.tobytes()

    def with_rest(self, rest: Float64s) -> "Skeleton":
        """Takes over a sound `rest` unchecked, as checks cost as much as a short clip's fit."""
        skeleton = Skeleton.__new__(Skeleton)
        vars(skeleton).update(vars(self), rest=frozen(rest))
        for outdated in ("_value", "shape"):
            vars(skeleton).pop(outdated, None)
        return skeleton

    @cached_property
    def shape(self) -> "Skeleton":
        """Without a lone root's offset, which some datasets set anew in every file."""
        rest = self.rest.copy()
        if np.count_nonzero(self.parents < 0) == 1:
            rest[self.order[0], :3] = 0
        return self.with_rest(rest)

    def ancestors(self, bone: int) -> list[int]:
        """From the parent up to the root."""
        chain = []
        while (bone := int(self.parents[bone])) >= 0:
            chain.append(bone)
        return chain

    def world(self, poses: ArrayLike) -> Floats:
        world = np.array(as_poses(poses, len(self.names)), order="C")
        frames = world.reshape(-1, len(self.names), POSE_WIDTH)
        _core.to_world(parents=self.parents, order=self.order, poses=frames, backend=backend.active)
        return world

    def checked_pose(self, values: ArrayLike, what: str) -> Float64s:
        """A read-only float64 copy of one pose per bone, with unit rotations."""
        pose = _numbers(values, (len(self.names), POSE_WIDTH), what)
        length = np.sqrt((pose[:, 3:] ** 2).sum(axis=1))
        bad = ~np.isfinite(pose).all(axis=1) | (length == 0)
        if bad.any():
            bone = int(bad.argmax())
            raise PoseError(
                f"{what} of bone {self.names[bone]!r} is {pose[bone].tolist()}. It must be finite, "
                "with a rotation that is not zero; the identity is 0 0 0 1."
            )
        # Nearly unit rotations stay as they are, so that a stored rig comes back bit for bit.
        pose[:, 3:] /= np.where(np.abs(length - 1) > 1e-6, length, 1.0)[:, None]
        return frozen(pose)

    def _checked_tips(self, tips: Tips | None) -> Float64s:
        array = np.zeros((len(self.names), 3))
        if isinstance(tips, Mapping):
            for name, tip in tips.items():
                if name not in self.index:
                    raise RetargetError(
                        f"tips names no bone: {name!r}. {suggest(name, self.names)}"
                    )
                array[self.index[name]] = _numbers(tip, (3,), f"The tip of {name!r}")
        elif tips is not None:
            array = _numbers(tips, array.shape, "tips")
        if not np.isfinite(array).all():
            name = self.names[np.isfinite(array).all(axis=1).argmin()]
            raise PoseError(f"The tip of bone {name!r} is not finite. Use 0 0 0 for no tip.")
        return frozen(array)


def unique_names(names: Iterable[str]) -> list[str]:
    """Repeats gain .001, .002 and so on, skipping any that another bone already has."""
    wanted = list(names)
    taken = set(wanted)
    last_suffix: dict[str, int] = {}
    unique = []
    for name in wanted:
        candidate, suffix = name, last_suffix.get(name, 0)
        while name in last_suffix and candidate in taken:
            suffix += 1
            candidate = f"{name}.{suffix:03d}"
        last_suffix[name] = suffix
        taken.add(candidate)
        unique.append(candidate)
    return unique


def _checked_names(names: Iterable[str]) -> tuple[str, ...]:
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        raise RetargetError(f"names must be a sequence with a string for each bone, not {names!r}.")
    listed: tuple[Any, ...] = tuple(names)
    if not listed:
        raise RetargetError("A rig needs at least one bone, but names is empty.")
    for bone, name in enumerate(listed):
        if not isinstance(name, str):
            raise RetargetError(f"The name of bone {bone} is {name!r}, but must be a string.")
    return tuple(map(str.__str__, listed))  # NumPy's strings print as np.str_('...')


def _indexed(names: tuple[str, ...]) -> dict[str, int]:
    index: dict[str, int] = {}
    for bone, name in enumerate(names):
        if index.setdefault(name, bone) != bone:
            raise RetargetError(
                f"Bones {index[name]} and {bone} are both named {name!r}. Names must be unique."
            )
    return index


def _walked(
    names: tuple[str, ...], parents: list[int]
) -> tuple[tuple[tuple[int, ...], ...], Indices]:
    """Each bone's children, and the bones in depth-first order."""
    children: list[list[int]] = [[] for _ in range(len(names) + 1)]  # the roots come last
    for bone, parent in enumerate(parents):
        children[parent].append(bone)
    order = []
    pending = children.pop()[::-1]
    while pending:
        order.append(pending.pop())
        pending.extend(reversed(children[order[-1]]))
    if len(order) < len(names):
        bone = min(set(range(len(names))) - set(order))
        for _ in names:
            bone = parents[bone]
        raise RetargetError(
            f"The parents form a cycle through bone {names[bone]!r}. "
            "Every chain of parents must end at a root, whose parent is -1."
        )
    return tuple(map(tuple, children)), frozen(np.array(order, np.int32))


def _checked_parents(values: ArrayLike, names: tuple[str, ...]) -> bytes:
    parents = as_array(values, "parents")
    if parents.shape != (len(names),) or parents.dtype.kind not in "iu":
        raise RetargetError(
            f"parents must hold one integer for each of the {len(names)} bones, "
            f"but has shape {parents.shape} and dtype {parents.dtype}."
        )
    outside = (parents < -1) | (parents >= len(names))
    if outside.any():
        bone = int(outside.argmax())
        raise RetargetError(
            f"The parent of bone {names[bone]!r} is {parents[bone]}. "
            f"It must be a bone's index, 0 to {len(names) - 1}, or -1 for a root."
        )
    return parents.astype(np.int32).tobytes()


def _numbers(values: ArrayLike, shape: tuple[int, ...], what: str) -> Float64s:
    array = as_array(values, what)
    if array.shape != shape or array.dtype.kind not in "fiu":
        raise PoseError(
            f"{what} must be numbers of shape {shape}, "
            f"but has shape {array.shape} and dtype {array.dtype}."
        )
    # Adding zero turns -0.0 into 0.0, so that equal rigs have equal bytes.
    return np.array(array, np.float64, order="C") + 0.0
