"""Report.plot: a heat map of roles by time, above a few roles' curves."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Float32s
from ..base.errors import check_choice, import_extra
from ..base.printing import printable
from .assessment import MEASURES, Assessment
from .palette import FULL_SCALE, HEAT
from .statistics import MAXIMUM

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_COLUMNS = 700  # fewer than the picture has pixels, so that none is dropped
_DEFAULT_CURVES = 4
_ROW_INCHES, _CURVES_INCHES, _WIDTH_INCHES = 0.135, 2.2, 11


def plot(facts: Assessment, roles: str | Iterable[str] | None, error: str) -> "Figure":
    keys = [measure.key for measure in MEASURES]
    check_choice("error", error, keys)
    measure = keys.index(error)
    rows = _curve_rows(facts, roles, measure)
    pyplot = import_extra("matplotlib.pyplot", "viz", "Report.plot()")
    heights = [_ROW_INCHES * len(facts.roles), _CURVES_INCHES]
    figure: Figure = pyplot.figure(figsize=(_WIDTH_INCHES, sum(heights) + 1), layout="constrained")
    heat, curves = figure.subplots(2, sharex=True, height_ratios=heights)
    columns = min(facts.frames, _MOST_COLUMNS)
    starts = np.arange(columns) * facts.frames // columns
    worst = np.maximum.reduceat(facts.errors[measure], starts, axis=-1)
    label = f"{MEASURES[measure].label} ({MEASURES[measure].unit})"
    image = _draw_heat(heat, facts, worst, FULL_SCALE[measure])
    figure.colorbar(image, ax=heat, label=label, extend="max", aspect=30, pad=0.01)
    for row in rows:
        curves.plot(starts, worst[row], label=facts.roles[row], linewidth=1.4)
    _finish_curves(curves, label, FULL_SCALE[measure])
    heat.set_title(printable(" → ".join(facts.titles)), loc="left", parse_math=False, usetex=False)
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)  # or a notebook shows it twice: as a value, and as an open figure
    return figure


def _curve_rows(facts: Assessment, roles: str | Iterable[str] | None, measure: int) -> list[int]:
    if roles is None:
        worst = np.argsort(-facts.figures[measure, :, MAXIMUM], kind="stable")
        at_fault = [finding.role for finding in facts.findings if finding.unit == "deg"]
        roles = (at_fault or [facts.roles[row] for row in worst])[:_DEFAULT_CURVES]
    chosen = [roles] if isinstance(roles, str) else list(roles)
    for role in chosen:
        check_choice("role", role, facts.roles)
    return [facts.roles.index(role) for role in chosen]


def _draw_heat(axes: "Axes", facts: Assessment, worst: Float32s, full_scale: float) -> Any:
    from matplotlib.colors import LinearSegmentedColormap

    axes.set_yticks(range(len(facts.roles)), facts.roles, fontsize=7.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes.imshow(
        worst,
        cmap=LinearSegmentedColormap.from_list("error", HEAT),
        vmin=0,
        vmax=full_scale,
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, facts.frames - 0.5, len(facts.roles) - 0.5, -0.5),
    )


def _finish_curves(axes: "Axes", label: str, full_scale: float) -> None:
    """The scale has a least height, so that rounding noise does not look like an error."""
    axes.set(xlabel="Frame", ylabel=label, ylim=(0, max(axes.get_ylim()[1], full_scale / 3)))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if axes.lines:
        axes.legend(frameon=False, fontsize=8, ncols=4, loc="lower left", bbox_to_anchor=(0, 1))
