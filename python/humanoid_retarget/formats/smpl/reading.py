"""What the readers share: from named arrays of parameters to a file's contents."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import POSE_WIDTH, Float64s
from ...base.errors import FormatError, warn
from ...base.limits import check_limit
from ...bodies.smpl import Model
from ...detect.detection import describe
from ...model.origins import Shape
from ...model.rotations import as_rotations, from_rotations
from ...skeleton.description import Evidence
from ..contents import Contents, Motion, Take
from ..numpy_files import PickledArrayError, finite_numbers
from ..options import LoadOptions, limits_of
from .body import body_contents
from .shape import GENDERS
from .spellings import NO_PRODUCER, Producer

_MATRIX_TOLERANCE = 0.5  # of a determinant; a network's output may be rough


@dataclass(frozen=True)
class Part:
    """Some numbers for each frame."""

    key: str
    values: NDArray[Any]  # (frames, width)


@dataclass(frozen=True)
class ParameterFile:
    path: object  # the place that messages name
    arrays: Mapping[str, NDArray[Any]]
    options: LoadOptions
    producer: Producer = NO_PRODUCER

    def first_key(self, keys: Iterable[str]) -> str | None:
        return next((key for key in keys if key in self.arrays), None)

    def numbers(self, key: str) -> NDArray[Any]:
        return self.finite(self.arrays[key], key)

    def finite(self, array: NDArray[Any], key: str) -> NDArray[Any]:
        return finite_numbers(array, f"{self.path}, array {key!r}")

    def vectors(self, *keys: str, joints: int | None = 1) -> Part | None:
        """The first of these arrays that the file has, with three numbers for each joint."""
        key = self.first_key(keys)
        return None if key is None else self._by_frame(key, self.numbers(key), joints)

    def turns(self, *keys: str, joints: int | None = None) -> Part | None:
        """Likewise, as axis-angle, whether it holds that or matrices."""
        if (key := self.first_key(keys)) is None:
            return None
        values = self.numbers(key)
        if values.shape[-2:] == (3, 3):
            is_rotation = np.abs(np.linalg.det(values.astype(float)) - 1) < _MATRIX_TOLERANCE
            if is_rotation.all():
                poses = from_rotations(values[..., None, :, :], "matrix")
                values = as_rotations(poses, "axis_angle")[..., 0, :]
            elif values.size > 9:  # or else it is three frames
                raise FormatError(
                    f"{key!r} has shape {values.shape}, but the matrix at "
                    f"{np.argwhere(~is_rotation)[0].tolist()} is no rotation. Drop any padding, "
                    "or build poses from other layouts with from_rotations().",
                    place=self.path,
                )
        return self._by_frame(key, values, joints)

    def _by_frame(self, key: str, values: NDArray[Any], joints: int | None) -> Part:
        """A single frame needs no axis of frames, and a batch of one is no batch."""
        axes = 2 if values.shape[-1:] == (3,) and joints != 1 else 1
        leading, width = values.shape[:-axes], math.prod(values.shape[-axes:])
        if len(leading) - leading.count(1) > 1:
            raise FormatError(
                f"{key!r} has shape {values.shape}, but must be (frames, width), "
                "(frames, joints, 3) or (frames, joints, 3, 3). Give one person, without a batch "
                "axis, or build poses from other layouts with from_rotations().",
                place=self.path,
            )
        return Part(key, values.reshape(math.prod(leading), width))

    def word(self, *keys: str) -> str | None:
        """A lone text, bytes or number, in lower case."""
        try:
            array = self.arrays[key] if (key := self.first_key(keys)) else np.empty(0)
        except PickledArrayError:
            return None
        if not array.size or array.dtype.kind not in "SUiufb":
            return None
        if array.dtype.kind in "SU":
            codec = "latin-1" if array.dtype.kind == "S" else "utf-32"
            text = array.reshape(-1)[:1].tobytes().decode(codec, "replace")
            # Some converters stored the str() of bytes.
            return text.strip("\0 ").lower().removeprefix("b'").rstrip("'")
        return str(array.flat[0]).lower().removesuffix(".0")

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
        if self.producer.fps:
            return self.producer.fps
        if frames > 1:
            warn(
                f"has no usable frame rate ({keys[0]!r}), so {self.producer.usual_fps:g} fps is "
                "assumed. Pass fps= to set it.",
                place=self.path,
                keywords=["fps"],
            )
        return self.producer.usual_fps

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
        hand_mean: Float64s | None = None,
    ) -> Contents:
        """`rotations` holds each part with its first joint. The other joints stay at rest."""
        check_limit(limits_of(self.options), "max_bones", len(model.names), self.path)
        body = body_contents(model, shape, self.options, self.producer.up)
        parts = [part for _, part in rotations] + ([translation] if translation else [])
        if not parts:
            return self._shape_alone(body)
        frames = self.frame_count(parts)
        size = frames * len(model.names) * (POSE_WIDTH + 3) * 4
        check_limit(limits_of(self.options), "max_bytes", size, self.path)
        vectors = np.zeros((frames, len(model.names) * 3), np.float32)
        for joint, part in rotations:
            vectors[:, 3 * joint : 3 * joint + part.values.shape[1]] = part.values
        if hand_mean is not None:
            vectors[:, -hand_mean.size :] += hand_mean
        offsets = body.skeleton.rest[:, :3]
        by_joint = vectors.reshape(frames, len(offsets), 3)
        poses = from_rotations(by_joint, "axis_angle", translations=offsets)
        if translation is not None:
            self.require_width(translation, 3)
            poses[:, 0, :3] = translation.values + offsets[0]
        info = {"betas": list(shape.betas), "gender": shape.gender}
        motion = Motion(poses, self.fps(rate_keys, frames), info=info)
        return replace(body, takes=[Take(None, lambda: motion)])

    def frame_count(self, parts: list[Part], longest: Part | None = None) -> int:
        """A part with a single frame is constant."""
        longest = longest or max(parts, key=lambda part: len(part.values))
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
