"""Every threshold of the report. Lengths are in leg lengths, so that they hold at any scale."""

from typing import NamedTuple

from ..skeleton.roles import FINGER_ROLES

ERROR_DEG = 10.0  # a role's real error beyond this is a finding
FINGER_ERROR_DEG = 15.0
INHERITED_DEG = 8.0  # a role no further off than an ancestor, plus this, is only carried along
SPAN_GAP_S = 0.2  # a shorter pause does not end a finding's span

PLANTED_HEIGHT_LEGS = 0.024  # 2 cm, on legs of 0.85 m
STANDING_HEIGHT_LEGS = 0.06  # the same under a standing body, as captured floors slope
STANDING_HIPS_LEGS = 0.7  # a body stands on a foot this far below its hips
PLANTED_SPEED_LEGS_S = 0.12  # 10 cm/s
SPEED_WINDOW_S = 1 / 30
CONTACT_GAP_S = 0.1  # a shorter pause does not end a contact
GROUND_SHARE = 0.05  # the quantile of a foot point's heights that counts as its lowest
UNEVEN_FLOOR_LEGS = 0.05  # how far under its typical level a floor may reach
RAISED_HEEL_LEGS = 0.05  # without toes to compare, the lowest heel may still be off the floor
NEAR_FLOOR_LEGS = 0.15
SAME_FLOOR_LEGS = 0.015
SAME_FLOOR_SHARE = 0.1

SLIDE_LEGS = 0.04  # within one contact, and
SLIDE_LEGS_S = 0.03  # on average over it
FLOATING_LEGS = 0.04
PENETRATION_LEGS = 0.05
BRIEF_S, BRIEF_FACTOR = 0.15, 2.0  # for less time than this, those two limits are this much higher
DRIFT_LEGS = 0.1  # plus
DRIFT_PER_TRAVEL = 0.08  # as tools differ in the measure by which they scale a path
JERK_RATIO = 2.0  # of the result's mean jerk to the source's, and
JERK_LEGS = 0.002  # an added third difference per frame; less is rounding

CALIBRATION_FRAMES = 96
MODE_MARGIN_DEG = 0.25  # by which the unusual mode must fit better to be believed
MODE_FIT_DEG = 2.0  # and how well it must fit
STILL_WINDOW_S = 1 / 15
STILL_LEGS_S = 0.2  # a sole is expected flat where its ankle is slower than this
SAME_TILT_DEG = 1.0
SAME_POSE_DEG = 0.5  # always this near, it is the clean-up's own result
AS_CORRECTED_DEG = 3.0  # a limb that is typically this near the clean-up's went through it

OUT_OF_REACH_DEG = 20.0  # a robot's link that points further from the source's is a finding
AT_LIMIT_RAD = 0.002  # this near to the end of its range, a joint sits at it
OVER_SPEED = 0.01  # of a joint's top speed


class KernelLimits(NamedTuple):
    """The fields of hr_compare_limits."""

    flip_deg: float = 60.0  # within one frame, beyond what the source does
    reach_deg: float = 45.0  # the most that reaching may swing a limb's bone
    end_deg: float = 8.0  # reaching leaves the hand or foot turned as it was
    turn_per_swing: float = 2.0  # and may roll its bones too, so turns them more than it swings
    planting_legs: float = 0.14  # planting may move an ankle this and the feet's difference, plus
    planting_per_mismatch: float = 1.0  # this times the distance that proportions displace it
    hands_near_legs: float = 0.6
    hands_margin_legs: float = 0.15  # palms meet, and wrists differ by the size of the hands


KERNEL_LIMITS = KernelLimits()


def error_limit_deg(role: str) -> float:
    return FINGER_ERROR_DEG if role in FINGER_ROLES else ERROR_DEG
