"""Plan: the solver's constants for one pair of rigs, made from the user's options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base.arrays import positive_number
from ..base.errors import MappingError, RetargetError, check_choice, suggest
from ..model.rig import Rig, body_of, description_of, move_alike, same_body
from ..skeleton.roles import DIGITS, ROLES

HipScale = float | Sequence[float | None] | None

PRESETS, MODES = _core.PRESETS, _core.MODES
_REASONS = {
    "preset": "the preset's choice",
    "caller": "named in modes=",
    "toeless_source": "the source has no toe, so the foot's rest direction is unknown",
    "posed_head": "the source's reference holds its head in a pose",
    "interpolation": "interpolated along the chain, because the two rigs divide it differently",
    "finger_direction": "swung onto the source's direction without twist, "
    "because the two digits differ",
    "finger_curl": "a share of the digit's curl, because the numbers of phalanges differ",
    "copy": "copied, because the rigs are equal",
}
_LARGEST_SCALE = 1e9  # keeps the largest position that the kernel accepts finite


@dataclass(frozen=True, eq=False)
class Plan:
    handle: object
    modes: dict[str, str]  # of the roles that transfer
    reasons: dict[str, str]
    scale: tuple[float, float]  # target units per source unit: horizontal, vertical


def make_plan(
    source: Rig,
    target: Rig,
    preset: str,
    modes: Mapping[str, str] | None,
    hip_scale: HipScale,
    fingers: bool,
) -> Plan:
    check_choice("preset", preset, PRESETS)
    equal = same_body(source, target)
    traits = description_of(source).traits
    horizontal, vertical = _scale_in_units(hip_scale, source, target)
    still_digits = DIGITS if not fingers else () if equal else traits.dummy_digits
    handle, chosen, reasons, scale = _core.create_plan(
        source=body_of(source, preset).handle,
        target=body_of(target, preset).handle,
        preset=preset,
        modes=_mode_numbers({} if modes is None else modes),
        still_digits=sum(1 << DIGITS.index(digit) for digit in still_digits),
        changes_nothing=equal and fingers and {horizontal, vertical} <= {None, 1.0},
        turns_world=not move_alike(source, target),
        horizontal_scale=horizontal,
        vertical_scale=vertical,
    )
    if max(scale) > _LARGEST_SCALE:
        raise RetargetError(
            f"Travel would be scaled by {max(scale):.3g}, which overflows float32. "
            "Check hip_scale, and the size and meters_per_unit of both rigs."
        )
    moved = [(number, role) for number, role in enumerate(ROLES) if chosen[number] != _core.NO_MODE]
    return Plan(
        handle,
        {role: MODES[chosen[number]] for number, role in moved},
        {role: _REASONS[_core.REASONS[reasons[number]]] for number, role in moved},
        scale,
    )


def _mode_numbers(modes: Mapping[str, str]) -> NDArray[np.uint8]:
    if not isinstance(modes, Mapping):
        raise RetargetError(
            f"modes must map roles to modes, not be {modes!r}. For all roles: {{'*': 'absolute'}}."
        )
    for role, mode in modes.items():
        if role != "*" and role not in ROLES:
            raise MappingError(f"modes names the unknown role {role!r}. {suggest(role, ROLES)}")
        if mode not in MODES:
            raise RetargetError(f"Unknown mode {mode!r} for {role!r}. {suggest(mode, MODES)}")
    named = (modes.get(role) or modes.get("*") for role in ROLES)
    return np.array([MODES.index(mode) if mode else _core.NO_MODE for mode in named], np.uint8)


def _scale_in_units(hip_scale: HipScale, source: Rig, target: Rig) -> list[float | None]:
    """None stands for automatic."""
    is_pair = hasattr(hip_scale, "__len__") and getattr(hip_scale, "ndim", 1) > 0
    pair = list(hip_scale) if is_pair else [hip_scale] * 2  # type: ignore[arg-type]
    if len(pair) != 2:
        raise RetargetError(
            f"hip_scale must be one number or (horizontal, vertical), not {hip_scale!r}."
        )
    units = source.meters_per_unit / target.meters_per_unit
    return [
        None if ratio is None else positive_number(ratio, "hip_scale", or_zero=True) * units
        for ratio in pair
    ]
