"""Report: how good a result is, and where and when it is worst."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ..base.arrays import Float32s, Float64s
from ..base.errors import import_extra, suggest
from ..base.public import public
from .assessment import MEASURES, Assessment
from .comparison import DIRECTION, POSITION, REAL, ROTATION
from .corrections import bend_in_words
from .findings import Finding, Spans
from .markup import count
from .plots import plot
from .robots.words import limits_in_words
from .tables import report_html
from .verdict import verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@public
class Report:
    """What `evaluate` returns. The four errors map each compared role to a (frames,) array."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment

    @property
    def direction_error(self) -> Mapping[str, Float32s]:
        """Degrees between the two rigs' segments."""
        return self._by_role(DIRECTION)

    @property
    def rotation_error(self) -> Mapping[str, Float32s]:
        """Degrees between the two bones' changes from rest."""
        return self._by_role(ROTATION)

    @property
    def position_error(self) -> Mapping[str, Float32s]:
        """Leg lengths between the two joints, each measured from its own mid-hips."""
        return self._by_role(POSITION)

    @property
    def real_error(self) -> Mapping[str, Float32s]:
        """Degrees that neither the role's transfer mode nor the clean-up accounts for."""
        return self._by_role(REAL)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The faults, each with kind, role, frame, spans, size, unit, origin and message."""
        return self._assessment.findings

    @property
    def not_transferred(self) -> Mapping[str, str]:
        """The roles of either rig that took no part, each with the reason."""
        return MappingProxyType(self._assessment.not_transferred)

    @property
    def joint_limits(self) -> Mapping[str, Spans]:
        """A robot's joints that sat at a limit, each with those (start, stop) ranges of frames."""
        return MappingProxyType(self._assessment.joint_limits)

    @property
    def not_checked(self) -> Mapping[str, str]:
        """Those of `check`'s checks that did not apply to the result, each with the reason."""
        return MappingProxyType(self._assessment.not_checked)

    @property
    def verdict(self) -> str:
        """The outcome in plain words."""
        return verdict(self._assessment)

    def to_dict(self) -> dict[str, Any]:
        """The verdict, the findings and every statistic, ready for JSON; no per-frame arrays."""
        facts = self._assessment
        whole = {key: _statistics(measure.figures) for key, measure in facts.clip.items()}
        limits = {name: list(map(list, spans)) for name, spans in facts.joint_limits.items()}
        return {
            "frames": facts.frames,
            "fps": facts.fps,
            "verdict": self.verdict,
            "findings": [finding.to_dict() for finding in facts.findings],
            "clip": whole | {"flips": facts.flips},
            "roles": {role: self._role_facts(row) for row, role in enumerate(facts.roles)},
            "not_transferred": dict(facts.not_transferred),
            **({"joint_limits": limits} if limits else {}),
            "not_checked": dict(facts.not_checked),
        }

    def to_pandas(self) -> "DataFrame":
        """One row a role, with columns such as ``direction_error_p95``."""
        pandas = import_extra("pandas", "viz", "Report.to_pandas()")
        roles = self.to_dict()["roles"]
        table = pandas.json_normalize(list(roles.values()), sep="_")
        return table.set_axis(pandas.Index(list(roles), name="role"))

    def plot(
        self, roles: str | Iterable[str] | None = None, *, error: str = "real_error"
    ) -> "Figure":
        """A heat map of roles by time, above the curves of `roles`: by default, the worst.

        Args:
            error: The name of one of the four errors, such as ``"direction_error"``.
        """
        return plot(self._assessment, roles, error)

    def _by_role(self, measure: int) -> Mapping[str, Float32s]:
        facts = self._assessment
        return _Errors(zip(facts.roles, facts.errors[measure], strict=True))

    def _role_facts(self, row: int) -> dict[str, Any]:
        facts = self._assessment
        return {
            "source_bone": facts.bones[row][0],
            "target_bone": facts.bones[row][1],
            "mode": facts.modes[row],
            "intended": facts.intended[row],
            **{m.key: _statistics(facts.figures[at, row]) for at, m in enumerate(MEASURES)},
        }

    def __repr__(self) -> str:
        facts = self._assessment
        found = count(len(facts.findings), "finding") if facts.findings else "no findings"
        return f"<Report: {facts.frames} frames, {len(facts.roles)} roles, {found}>"

    def __str__(self) -> str:
        rest = [f"- {finding.message}" for finding in self.findings[1:]]
        return "\n".join(
            [
                self.verdict,
                *rest,
                *_largest_bend(self._assessment),
                *limits_in_words(self._assessment),
            ]
        )

    def _repr_html_(self) -> str:
        return report_html(self._assessment)


class _Errors(dict[str, Float32s]):
    def __missing__(self, role: str) -> Float32s:
        raise KeyError(f"The role {role!r} was not compared. {suggest(role, self)}")


def _largest_bend(facts: Assessment) -> list[str]:
    bends = {role: facts.bends[role] for role in facts.roles if facts.bends.get(role)}
    role = max(bends, key=lambda role: max(bends[role].values()), default="")
    words = bend_in_words(bends.get(role, {}))
    return [f"The clean-up bent {role} the most, by {words}."] if words else []


def _statistics(figures: Float64s) -> dict[str, float | int]:
    mean, p95, maximum, frame = figures.tolist()
    return {"mean": mean, "p95": p95, "max": maximum, "worst_frame": int(frame)}
