/* Every threshold of the clean-up. Lengths are in leg lengths, speeds in leg lengths a second and
 * angles in radians; names that end in _S are seconds. */
#pragma once

/* A weight that is 1 at `full`, 0 at `none` and smooth between. As a hysteresis, a state needs
 * `full` once, and lasts as far as `none`. */
typedef struct {
    float full, none;
} hr_fade;

#define HR_LONGEST_WINDOW_S 0.25 /* no blend below may be longer */
#define HR_SAMPLES_PER_SECOND 30 /* for statistics; more tell nothing new */
#define HR_FARTHEST 1e6f         /* float32 cannot place a foot beyond this */

/* Contacts */
#define HR_SPEED_WINDOW_S (1.0 / 30) /* to each side; averages out the jitter of a capture */
#define HR_CONTACT_SPEED ((hr_fade){0.3f, 0.5f})
#define HR_CONTACT_RAISE ((hr_fade){0.03f, 0.05f}) /* above the same foot's other end */
#define HR_ON_THE_FLOOR 0.08f
/* Above the floor; longer than a foot hangs at the top of a jump. */
#define HR_STEP_CONTACT_S 0.15
#define HR_SAME_LEVEL 0.05f
#define HR_UNDER_THE_HIPS 0.35f
#define HR_DEFAULT_FOOT_LENGTH 0.16 /* ankle to ball, for a rig that does not tell */
#define HR_SHORTEST_FOOT 0.04

/* Clips that stay in place while the ground runs under them */
#define HR_IN_PLACE_RADIUS 0.5f
#define HR_SLOWEST_BELT 0.3f
#define HR_BELT_TOLERANCE 0.3f /* of its speed; keyframed cycles are uneven */

/* The floor */
#define HR_RESTING_SPEED 0.2f
#define HR_FLOOR_SUPPORT_S 0.25     /* a level with less support than this is a fault... */
#define HR_FLOOR_SUPPORT_SHARE 0.02 /* ...or with less than this share of all support */
#define HR_FLOOR_THICKNESS 0.05f
#define HR_LOWEST_SHARE 0.15 /* of the frames, when no foot ever rests */
#define HR_FAR_BELOW 0.15f
#define HR_OWN_FLOOR 0.035f    /* how far animators let planted feet stray from the rig's floor */
#define HR_OWN_FLOOR_DIP 0.07f /* and how far they let running feet dip under it */
#define HR_FLAT_SOLE 0.26f     /* the sine of its tilt, where the rest shows how the sole stands */
#define HR_RUNNING_SPEED 1.0f
#define HR_LEFT_BEHIND 0.35f /* of the hips' speed: a running foot that is this slow is down */
#define HR_TRUNK_RADIUS 0.11f
#define HR_LIMB_RADIUS 0.05f
#define HR_SMALLEST_SHIFT 1e-4

/* Soles. Tilts are sines. */
#define HR_STANDING_OVER 0.6f
#define HR_LARGEST_TILT 0.45f /* more is tiptoe */
#define HR_TILT_SPREAD 0.1f
#define HR_TILT_EVIDENCE_S 0.15
#define HR_CLEARING_SHARE 0.1 /* of the frames at the usual tilt */
#define HR_LARGE_TILT_EVIDENCE_S 0.4
#define HR_LOPSIDED_TILT 0.13f /* beyond the other foot's */
#define HR_LOPSIDED_EVIDENCE_S 0.8
#define HR_MIRRORED_EVIDENCE_S 0.06
#define HR_NEVER_STEPS 0.9 /* the share of the frames in which such a foot rests */

/* Foot planting. It starts well before a contact, since following the source does no harm. */
#define HR_PIN_SPEED ((hr_fade){0.17f, 0.45f})
#define HR_PIN_STEP_SPEED ((hr_fade){0.14f, 0.32f}) /* frame to frame, near the floor */
#define HR_PIN_HEIGHT ((hr_fade){0.07f, 0.12f})
#define HR_PIN_BLEND_S 0.06
#define HR_HOLD_HEIGHT ((hr_fade){0.02f, 0.06f})
#define HR_HOLD_BLEND_S 0.1
#define HR_END_LEADS ((hr_fade){0.01f, 0.045f}) /* the leading end's height above the other */
#define HR_RISE_BLEND_S 0.22
#define HR_SWING_WEIGHT 0.05f /* against 1 for a planted frame */
#define HR_LARGEST_FAST_RISE 0.012f
#define HR_RELEASE_S 0.17
#define HR_PINNED_SLACK 1e-4f /* lets a foot that never lifts shed its offset in the end */
#define HR_CUT_SPEED ((hr_fade){16.0f, 8.0f}) /* no foot is this fast so near a contact */
#define HR_LARGEST_OFFSET 0.5f
#define HR_PELVIS_BLEND_S 0.08
#define HR_LARGEST_PELVIS_MOVE 0.25f
#define HR_KNEE_BLEND_S 0.16
#define HR_KNEE_DAMPING 1.4f
#define HR_LEAST_DAMPING 0.1f
#define HR_UPRIGHT_LEG ((hr_fade){0.8f, 0.5f}) /* the cosine of its slant */
#define HR_LARGEST_HEIGHT_TRADE 0.015f

/* Two-bone IK */
#define HR_SHORTEST_SEGMENT 0.01
#define HR_KEPT_BEND 0.35f   /* the soft limit: a joint keeps this share of its bend */
#define HR_LARGEST_MOVE 0.5f /* of the distance from the root of the limb to its end */
#define HR_LARGEST_BEND 2.8f
#define HR_NEARLY_STRAIGHT 0.3f
#define HR_ROOT_STIFFNESS 3.0f /* against a leg's 1 / bend^2 */
#define HR_HINGE_TRUST 0.05f
#define HR_BACKWARD_BEND ((hr_fade){-0.25f, -0.5f})
#define HR_HAS_PLANE ((hr_fade){0.15f, 0.03f}) /* the sine between a segment and its whole limb */
#define HR_SMALLEST_SWING 1e-4f
#define HR_ROLL_DAMPING 1.0f /* a limb that is nearly straight has no plane to follow */

/* Supports. Clearances are the source's, above its floor. */
#define HR_RESTS ((hr_fade){0.08f, 0.22f})    /* guessed volumes miss the floor by this much */
#define HR_SETTLED ((hr_fade){0.3f, 0.9f})    /* a hand that rises or falls faster bears nothing */
#define HR_BEARS ((hr_fade){0.02f, 0.05f})    /* only such a hand is reported when it misses */
#define HR_NEAR_FLOOR ((hr_fade){0.2f, 0.6f}) /* the lowest part still places the body */
#define HR_AS_LOW ((hr_fade){0.04f, 0.16f})   /* above the lowest part */
#define HR_SOLID_FLOOR ((hr_fade){-0.3f, -0.7f}) /* a body that is deeper swims or falls */
#define HR_AT_A_JOINT 0.31                       /* of a segment's length */
/* An arm's span over its length. A folded arm would swing wildly to move its hand a little. */
#define HR_UNFOLDED ((hr_fade){0.5f, 0.22f})
#define HR_LARGEST_ARM_CHANGE 0.6f /* of the upper arm's length */
#define HR_TRUNK_VOTE 4.0f         /* against a foot's 1 */
#define HR_JOINT_VOTE 0.5f
#define HR_HAND_VOTE 0.3f
#define HR_JOINT_GIVE 0.3f /* of a level upper segment: how far a knee or an elbow may rise */
#define HR_FOOT_GIVE 0.3f  /* of the limb's length: how far its end may */
#define HR_HAND_GIVE 0.12f
#define HR_EASY_HAND_GIVE 0.03f /* unless the other hand needs more, or only for a moment */
#define HR_SOLE_GIVE 0.009f     /* a shoe flattens, and a knee would jerk to spare it that */
#define HR_FLESH_GIVE 0.007f
#define HR_IDLE_VOTE 0.02f    /* for leaving the hips alone, which wins in flight */
#define HR_STRETCH_SHARE 0.5f /* of what a straight arm would gain in reach */
#define HR_PEAK_SHARE 0.75    /* of a blend, for which a peak is held so that it survives */
#define HR_SHORTEST_TIP 0.03  /* ahead of a foot's last joint; what is further bends */
#define HR_TIP_CLEAR                                                                               \
    ((hr_fade){1.0f, 0.85f}) /* the sine of the slope at which it meets the floor */
#define HR_TIP_GIVE 0.004f
#define HR_TIP_BLEND_S 0.06
#define HR_LARGEST_TOE_CURL 0.6f /* and the largest turn of a foot that has no toe */
#define HR_LARGEST_TOE_BEND 1.2f
#define HR_LARGEST_NOD 0.6f
#define HR_SOLE_DOWN ((hr_fade){-0.3f, -0.7f}) /* the cosine of the sole's tilt */
#define HR_SOFT_BEND 0.25f /* a straight limb bends as if it were bent this much already */
#define HR_SOFT_JOINT ((hr_fade){0.1f, 0.8f})  /* the bends at which it does */
#define HR_STRETCHED ((hr_fade){0.95f, 0.85f}) /* a leg's span over its length */
#define HR_FOLDED_LEG 0.25f   /* the same; the hips sink no further onto a planted foot */
#define HR_LARGEST_GRIP 0.35f /* of an arm's span: how far a hand moves so as not to slide */
#define HR_HALF_SLACK 0.25f   /* in the bounds that a part sets the hips when it half rests */
#define HR_JITTER_S 0.05
#define HR_SOLE_BLEND_S 0.25
#define HR_LIFT_BLEND_S 0.2
#define HR_SUPPORT_BLEND_S 0.12
#define HR_ELBOW_BLEND_S 0.1

/* Collisions. Gaps are between surfaces. */
#define HR_TOUCHES ((hr_fade){0.04f, 0.1f})
/* The share of HR_LONGEST_WINDOW_S in which a hand touches. */
#define HR_STAYS ((hr_fade){0.9f, 0.5f})
#define HR_IN_THE_LAP ((hr_fade){0.03f, 0.07f}) /* a thigh's gap beyond the smallest */
#define HR_GUESSED_GAP 0.04f                    /* may be none on the real body */
/* A trunk that is long for its legs is a cartoon's, and stouter than the guess by this share of the
 * excess, up to a limit. */
#define HR_ADULT_TRUNK 0.6
#define HR_STOUTNESS 0.6
#define HR_LARGEST_STOUTNESS 0.1
#define HR_OVERSHOOT 0.01f
#define HR_SKIN_GAP (-0.015f) /* capsules fill their boxes, and so stand out of a rounded body */
#define HR_SLEEVE_GIVE 0.09f
#define HR_SENSED_GAP 0.25f /* a hand feels which way is out from this far */
#define HR_SENSED_CONTACT 0.06f
#define HR_IN_REACH ((hr_fade){0.7f, 1.0f}) /* of the sensed gap; a hand beyond is not drawn in */
#define HR_SOURCE_VOTE 2.0f                 /* on the way out, against the target's 1 */
#define HR_UNSURE_WAY 0.5f
#define HR_HANDS_TOGETHER ((hr_fade){0.12f, 0.22f}) /* between their middles */
#define HR_LOST_INSIDE                                                                             \
    ((hr_fade){0.1f, 0.01f}) /* a depth at which only the source knows the way                     \
                              */
#define HR_ARM_DAMPING 0.02f /* of the squared length of its upper segment */
#define HR_LARGEST_ARM_STEP 0.3f
/* A hand stays inside rather than cost more. Each is a chord, for segments of length 1. */
#define HR_LARGEST_UPPER_PUSH 0.42f
#define HR_LARGEST_LOWER_PUSH 0.7f
#define HR_PUSH_BLEND_S 0.1
#define HR_PUSH_HOLD_S 0.01 /* to each side of a peak */

/* Hands */
#define HR_HANDS_TOUCH ((hr_fade){0.15f, 0.27f})
#define HR_HANDS_NEAR ((hr_fade){0.15f, 0.6f}) /* counts only around a touch */
#define HR_TOUCH_BLEND_S 0.2
#define HR_DEFAULT_PALM 0.08
#define HR_PALM_SHARE 0.7    /* of the way from the wrist to the knuckles */
#define HR_LARGEST_LEAN 0.6f /* the sine of a segment's turn */
#define HR_LONG_HOLD_S 2.5
#define HR_REALLY_TOUCHING 0.98f /* of HR_HANDS_NEAR's weight */
#define HR_PARTED 0.5f           /* of the same; applause is many claps, and no long hold */
#define HR_HELD_CLOSING 0.55     /* of the source's shoulders */

/* Twist bones. Places are shares of the segment's length. */
#define HR_TWIST_OFF_AXIS 0.15
#define HR_TWIST_END_ZONE 0.1 /* only its name tells a twist bone from a prop at the joint */
#define HR_FOREARM_SHARE 0.5f /* of the wrist's roll, where no twist bone takes any */
#define HR_ROLL_LIMIT ((hr_fade){2.62f, 3.14159f})
/* cos^2 of half the swing: 140 to 175 degrees. */
#define HR_SWING_LIMIT ((hr_fade){0.12f, 0.002f})

/* Root motion */
#define HR_UPRIGHT_ENOUGH 0.67f /* cos^2 of half the pelvis's tilt: 70 degrees */
typedef struct {
    double period_s; /* a swing that takes this long is halved, and faster ones vanish */
    double end_s;    /* frames count less this near an end, or the last half swing would stay */
    double drag_s;   /* keeps the curve from overshooting there, at the price of some lag */
} hr_trend;
#define HR_PATH_TREND ((hr_trend){2.0, 0.4, 0})
#define HR_HEADING_TREND ((hr_trend){2.5, 0.8, 0.4})
#define HR_STAYING_S 0.75 /* to each side; a walking foot moves on within this */
#define HR_STAYING_REACH ((hr_fade){0.05f, 0.15f})
#define HR_TREND_GRIP 30.0       /* periods over which a resting trend averages */
#define HR_STIFFEST_TREND 1000.0 /* frames; double precision ends not far beyond */
