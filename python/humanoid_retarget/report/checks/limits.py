"""Every limit of the checks. Lengths are in leg lengths, so that they hold at any scale."""

from typing import NamedTuple

STATURE_LEGS = 2.2  # on a taller body, as a cartoon has, a "leg" is this share of its height


class Range(NamedTuple):
    """Degrees from a T-pose. They are wider than anatomy, as rigs place their joints loosely."""

    bend: tuple[float, float]
    sideways: float
    twist: float


# By the part that turns. A ball joint bends any way, so only its twist is judged.
RANGES = {
    "lower_leg": Range((-25, 175), 35, 80),
    "lower_arm": Range((-50, 180), 75, 180),
    "upper_leg": Range((-100, 190), 90, 100),
    "foot": Range((-100, 80), 65, 80),
    "head": Range((-100, 100), 70, 110),
    "chest": Range((-85, 125), 70, 90),
}
UNTURNED = 0.05  # by which w may miss 1 in a rest whose bones share their axes
STRAIN_DEG, STRAIN_S = 10.0, 0.15  # a joint must be this far beyond its range, for this long
SCRAMBLED_JOINTS, SCRAMBLED_SHARE = 2, 0.5  # so many joints, each in this share of the frames
SEGMENT_RATIO = 2.6  # between thigh and shin, or upper arm and forearm, however stylised
UNEQUAL_SIDES = 1.3  # between a segment and its partner
BETTER_MAP = 1.15  # by which the detected map's proportions must beat those of a given one
BACKWARD_KNEES = -0.02  # the mean of the kernel's lead; straight legs give 0
# How far each joint usually turns from a T-pose, about left, up and forward.
USUAL_TURNS_DEG = {
    "spine": (15, 10, 8),
    "neck": (15, 10, 10),
    "head": (15, 15, 10),
    "clavicle": (15, 15, 15),
    "upper_arm": (35, 35, 50),
    "lower_arm": (30, 60, 15),
    "hand": (30, 20, 20),
    "upper_leg": (40, 15, 15),
    "lower_leg": (50, 10, 10),
    "foot": (20, 15, 10),
    "toe": (15, 5, 5),
}
REORDERED_TURNS, REORDERED_RELIEF = 0.8, 0.96  # in those units, and what another order leaves
LEANING, ALONG_AXIS = 0.5, 0.75  # cosines of the body's mean direction, with up and another axis
RESTING_MASS_LEGS = 0.04  # a body on its side has its mass above the floor, not in it
ON_FLOOR_SHARES = (0.02, 0.4)  # the lowest joint is at a floor between these quantiles
LYING_LEGS = 0.25  # what lies or stands on a floor is this near to it

LAG_S = 1 / 30  # differences span this time, whatever the rate
SHORTEST_S = 1.0  # a shorter clip shows nothing that has to last
SPAN_GAP_S = 0.2  # a shorter pause does not end a span

TELEPORT_LEGS = 0.15  # a step of the hips beyond what the steps around it explain
POSE_CUT_LEGS = 0.15  # the same for the RMS step of the joints about the hips
SPIKE_LEGS = 0.15  # out and back in three frames
STEP_RATIO = 3.0  # a step may be this many times those around it
FASTEST_LEGS_S, FASTEST_S = 15.0, 0.5  # a sprinter does 13

NOISE_LEGS, NOISE_PER_STEP = 0.0025, 0.04  # fast limbs are rougher
NOISE_S, NOISE_SHARE = 1.0, 0.8  # for this long, in this share of the frames

BEARING_LEGS = 0.05  # a foot this near the lowest part may bear the body
GROUNDED_LEGS = 0.06  # and that part is this near the floor
SKATE_LEGS_S, SKATE_PER_SPEED = 0.08, 0.04  # a runner rolls over a foot that is hardly ever still
SKATE_S, SKATE_SHARE = 1.5, 0.85  # for this long, and in this share of the grounded frames
FEWEST_SKATE_S = 0.5  # of sliding within that time
SKATE_ONE_WAY = 0.4  # the distance slid, over the length of its path
# A slow or halting walk slides too little for that, but by a steady share of the hips' travel.
SCALED_SHARE, SCALED_QUARTILE = 0.11, 0.04  # the median share, and the quartile nearer to none
SCALED_LEGS_S, SCALED_RUN_LEGS = 0.3, 1.0  # slower hips, and a shorter path, tell nothing
IN_PLACE_LEGS = 0.7  # hips that stay within this have no travel to judge

FLOOR_WINDOW_S = 1.2  # longer than any jump
UNEVEN_LEGS = 0.15  # how far the lowest part may stay from the floor
DRIFT_LEGS = 0.22  # and how far the footfalls may be from each other
AT_ZERO_SHARE = 0.2  # of the footfalls, that make height 0 the floor
OFF_ZERO_LEGS = 0.14  # and the floor from height 0
TILT_DEG, TILT_RISE_LEGS = 2.5, 0.08
DIP_PER_NOISE = 2.0  # by which noise lowers a footfall
TILT_DAMPING_LEGS = 0.1
OFF_PLANE_SHARE = 0.25  # of the rise, by which a footfall may miss the plane
TILT_RUN_LEGS = 1.0  # a shorter path shows no tilt
STANDING, STANDING_LEGS_S = 0.8, 0.03  # a cosine with up, and the slip of feet that stand
NO_TRAVEL_LEGS = 0.1
FLIGHT_LEGS, FLIGHT_FRAMES = 0.05, 6
JUMP_LEGS, PARABOLA_MISFIT = 0.08, 0.04  # the rise of the mass in flight, and a share of that
GRAVITY_G = (0.5, 1.9)
LEG_METERS = (0.15, 2.5)  # of a character, however stylised

# By whether the volumes were measured.
SINK_LEGS = {True: 0.12, False: 0.18}
HAND_DEPTH_LEGS = {True: 0.03, False: 0.07}  # of the middle of the palm
COLLISION_S = 0.25

SUPPORT_LEGS, MISSED_LEGS, SUPPORT_S = 0.05, 0.12, 0.1  # the source's part, and the result's
LENIENCE = 0.6  # a source that reaches this share of a limit already has the result's fault
