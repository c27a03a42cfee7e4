"""What the AMASS and .smpl readers share: from named arrays of parameters to a file's contents."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import POSE_WIDTH
from ...base.errors import FormatError, warn
from ...base.limits import check_limit
from ...bodies.smpl import Model
from ...detect.detection import describe
from ...model.origins import Shape
from ...model.rotations import from_rotations
from ...skeleton.description import Evidence
from ..contents import Contents, Motion, Take
from ..numpy_files import PickledArrayError
from ..options import LoadOptions, limits_of
from .body import body_contents
from .shape import GENDERS, finite_numbers

ASSUMED_FPS = 30.0


@dataclass(frozen=True)
class Part:
    """Some numbers for each frame."""

    key: str
    values: NDArray[Any]  # (frames, width)


@dataclass(frozen=True)
class ParameterFile:
    path: Path
    arrays: Mapping[str, NDArray[Any]]
    options: LoadOptions

    def first_key(self, keys: Iterable[str]) -> str | None:
        return next((key for key in keys if key in self.arrays), None)

    def numbers(self, key: str) -> NDArray[Any]:
        return finite_numbers(self.arrays[key], f"{self.path}, array {key!r}")

    def part(self, *keys: str) -> Part | None:
        """The first of these arrays that the file has. A flat array is a single frame."""
        if (key := self.first_key(keys)) is None:
            return None
        values = np.atleast_2d(self.numbers(key))
        if values.ndim > 3 or (values.ndim == 3 and values.shape[2] != 3):
            raise FormatError(
                f"{key!r} has shape {values.shape}, but must be (frames, width) or "
                "(frames, joints, 3), in axis-angle. Save one person, without a batch axis, or "
                "build poses from other layouts with from_rotations().",
                place=self.path,
            )
        return Part(key, values.reshape(len(values), math.prod(values.shape[1:])))

    def word(self, *keys: str) -> str | None:
        """A lone text, bytes or number, in lower case."""
        try:
            array = self.arrays[key] if (key := self.first_key(keys)) else np.empty(0)
        except PickledArrayError:
            return None
        if not array.size or array.dtype.kind not in "SUiuf":
            return None
        if array.dtype.kind in "SU":
            codec = "latin-1" if array.dtype.kind == "S" else "utf-32"
            text = array.reshape(-1)[:1].tobytes().decode(codec, "replace")
            # Some converters stored the str() of bytes.
            return text.strip("\0 ").lower().removeprefix("b'").rstrip("'")
        return str(array.flat[0]).removesuffix(".0")

    def shape(self, *keys: str) -> Shape:
        key = self.first_key(keys)
        betas = np.atleast_2d(self.numbers(key) if key else [])
        # Estimators give a shape for each frame.
        betas = betas.reshape(-1, betas.shape[-1]).mean(axis=0) if betas.size else np.empty(0)
        gender = self.word("gender") or "neutral"
        numbered = {str(number): name for number, name in enumerate(GENDERS)}
        initials = {name[0]: name for name in GENDERS}
        gender = {**numbered, **initials}.get(gender, gender)
        return Shape(tuple(betas.tolist()), gender if gender in GENDERS else "neutral")

    def fps(self, keys: tuple[str, ...], frames: int) -> float:
        if (given := self.options.get("fps")) is not None:
            return given
        try:
            stored = float(self.word(*keys) or "nan")
        except ValueError:
            stored = math.nan
        if 0 < stored < math.inf:
            return stored
        if frames > 1:
            warn(
                f"has no usable frame rate ({keys[0]!r}), so {ASSUMED_FPS:g} fps is "
                "assumed. Pass fps= to set it.",
                place=self.path,
                keywords=["fps"],
            )
        return ASSUMED_FPS

    def require_width(self, part: Part, *widths: int) -> None:
        if part.values.shape[1] not in widths:
            raise FormatError(
                f"{part.key!r} is {part.values.shape[1]} wide, but must be "
                f"{' or '.join(map(str, widths))} wide, with three numbers for each joint. "
                "For other layouts, build poses with from_rotations().",
                place=self.path,
            )

    def contents(
        self,
        model: Model,
        shape: Shape,
        rotations: list[tuple[int, Part]],
        translation: Part | None,
        rate_keys: tuple[str, ...],
    ) -> Contents:
        """`rotations` holds each part with its first joint. The other joints stay at rest."""
        check_limit(limits_of(self.options), "max_bones", len(model.names), self.path)
        body = body_contents(model, shape, self.options)
        parts = [part for _, part in rotations] + ([translation] if translation else [])
        if not parts:
            return self._shape_alone(body)
        frames = self._frame_count(parts)
        size = frames * len(model.names) * (POSE_WIDTH + 3) * 4
        check_limit(limits_of(self.options), "max_bytes", size, self.path)
        vectors = np.zeros((frames, len(model.names) * 3), np.float32)
        for joint, part in rotations:
            vectors[:, 3 * joint : 3 * joint + part.values.shape[1]] = part.values
        offsets = body.skeleton.rest[:, :3]
        by_joint = vectors.reshape(frames, len(offsets), 3)
        poses = from_rotations(by_joint, "axis_angle", translations=offsets)
        if translation is not None:
            self.require_width(translation, 3)
            poses[:, 0, :3] = translation.values + offsets[0]
        info = {"betas": list(shape.betas), "gender": shape.gender}
        motion = Motion(poses, self.fps(rate_keys, frames), info=info)
        return replace(body, takes=[Take(None, lambda: motion)])

    def _frame_count(self, parts: list[Part]) -> int:
        """A part with a single frame is constant."""
        longest = max(parts, key=lambda part: len(part.values))
        for part in parts:
            if len(part.values) not in (1, len(longest.values)):
                raise FormatError(
                    f"{longest.key!r} has {len(longest.values)} frames, but "
                    f"{part.key!r} has {len(part.values)}. Cut them to one length.",
                    place=self.path,
                )
        return len(longest.values)

    def _shape_alone(self, body: Contents) -> Contents:
        """A whole rig, so that only a request for its motion fails."""

        def refuse() -> Motion:
            raise FormatError(
                "holds only a body shape, and no motion. Load one of the subject's "
                "motion files instead, or use this one as a target with load_rig().",
                place=self.path,
            )

        description = describe(body.skeleton, Evidence(stated=body.stated))
        return replace(body, takes=[Take(None, refuse, has_motion=False)], description=description)
