/* What passes hand on to later ones, which only read it. */
#pragma once

#include "cleanup/filters.h"
#include "cleanup/parts.h"

typedef struct {
    hr_vec_track end[HR_FOOT_ENDS];
    float *tilt_x, *tilt_z; /* the vertical as the sole sees it; x is 2 when it is upside down */
} hr_foot_trace;

/* The source. Its feet go on past the clip for a speed window, and its hips stay for a frame. */
typedef struct {
    hr_foot_trace foot[HR_SIDES];
    hr_vec_track hips; /* mid-hips */
    float *lowest;     /* the underside of the body, without its feet */
} hr_trace_output;

typedef struct {
    float *of[HR_SIDES][HR_FOOT_ENDS]; /* against the ground, which may run like a belt */
} hr_speeds_output;

/* How the source's feet stand when they are flat and planted. */
typedef struct {
    float height[HR_SIDES][HR_FOOT_ENDS];
    hr_vec sole_up[HR_SIDES];       /* the sole's normal, in the rest */
    ptrdiff_t flat_frame[HR_SIDES]; /* when the sole is flattest; -1 if unknown */
} hr_standing_output;

typedef struct {
    float height;    /* of the source's floor */
    float underfoot; /* where its feet are down; an animator's may miss the floor a little */
} hr_floor_output;

/* Weights from 0 to 1. The pins stay for a frame past the clip. */
typedef struct {
    float *pin[HR_FOOT_ENDS]; /* how firmly this end follows the source over the ground */
    float *hold;              /* how firmly the foot takes the source's height */
} hr_foot_pins;

typedef struct {
    hr_foot_pins foot[HR_SIDES];
} hr_pins_output;

/* A usable leg of the target, as solved. The leads stay for a frame past the clip. */
typedef struct {
    float *lead_x[HR_FOOT_ENDS], *lead_z[HR_FOOT_ENDS]; /* of the source's end over the target's */
    float *rise;                     /* that would give the foot the source's height */
    hr_vec_track span;               /* from the hip to the ankle */
    float *bend;                     /* of the knee */
    float *reach_base, *reach_range; /* see hr_reach */
} hr_leg_measures;

typedef struct {
    hr_leg_measures leg[HR_SIDES];
} hr_legs_output;

/* The source. It stays for a frame past the clip. */
typedef struct {
    float *of[HR_BEARERS]; /* above its floor; HR_FARTHEST for a part that it lacks */
    float *wrist_x[HR_SIDES], *wrist_z[HR_SIDES];
} hr_clearances_output;

typedef struct {
    float *contact;      /* 0 to 1: how firmly the end keeps its height when the hips move */
    float *rise;         /* of the end, against the hips */
    float *lowest_joint; /* how low the knee or the elbow may go, from the limb's root */
} hr_limb_goals;

/* An arm of the target, before it is bent. */
typedef struct {
    hr_vec_track upper, lower, axis; /* see hr_limb_shape */
    float *shift_x, *shift_z;        /* of its wrist, along the floor */
} hr_arm_measures;

typedef struct {
    float *lift; /* of the hips */
    hr_limb_goals limb[HR_LIMBS];
    hr_arm_measures arm[HR_SIDES];
    float *knee[HR_SIDES];         /* above its hip */
    float *ankle[HR_SIDES];        /* the same, without the jitter that a knee would magnify */
    float *knee_freedom[HR_SIDES]; /* 0 to 1: how far it may rise, though that moves the foot */
} hr_supports_output;

typedef struct {
    hr_vec_track outward; /* from the source's body to its hand; up to 1 long */
    float *gap;           /* between the two, as the target is to have it; negative inside */
    float *touch;         /* 0 to 1 */
    float *lap_gap;       /* as `gap`, to the thighs alone */
} hr_hand_touches;

typedef struct {
    hr_hand_touches hand[HR_SIDES];
} hr_touches_output;

/* The height at which the source's floor lies under the target. */
static inline float hr_target_floor(const hr_floor_output *floor, const hr_cleanup_plan *plan) {
    return plan->state[HR_PASS_ground] ? 0 : floor->height * plan->height_scale;
}

/* How far one end of a source foot is above where it would be on a floor at height 0. */
static inline float hr_clearance(const hr_trace_output *trace, const hr_standing_output *standing,
                                 int side, int end, ptrdiff_t frame) {
    return trace->foot[side].end[end].y[frame] - standing->height[side][end];
}

static inline float hr_foot_clearance(const hr_trace_output *trace,
                                      const hr_standing_output *standing, int side,
                                      ptrdiff_t frame) {
    float heel = hr_clearance(trace, standing, side, HR_HEEL, frame);
    float ball = hr_clearance(trace, standing, side, HR_BALL, frame);
    return heel < ball ? heel : ball;
}

/* How far the target's mid-hips is above the height that the source's maps to. `world` holds the
 * plan's `legs`. */
HR_INLINE hr_lanes hr_hips_bias(const hr_trace_output *trace, const hr_cleanup_plan *plan,
                                const hr_poses *world, ptrdiff_t frame) {
    hr_lanes sum = world[plan->thigh[HR_LEFT]].position.y + world[plan->thigh[HR_RIGHT]].position.y;
    hr_lanes above_standing = hr_load(trace->hips.y + frame) - plan->source_standing_height;
    return sum * 0.5f - plan->standing_height - above_standing * plan->height_scale;
}
