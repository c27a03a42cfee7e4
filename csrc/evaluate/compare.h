/* Compares two clips of equal length, frame by frame. Each is first brought into its own character
 * axes (left, up, forward) and measured in its own leg lengths. report/pairing.py builds the
 * tables. */
#ifndef HR_COMPARE_H
#define HR_COMPARE_H

#include <stddef.h>
#include <stdint.h>

#include "math/backend.h"

enum { HR_SOURCE, HR_RESULT, HR_CLIPS };
enum { HR_DIRECTION_ERROR, HR_ROTATION_ERROR, HR_POSITION_ERROR, HR_REAL_ERROR, HR_MEASURES };
enum { HR_LEFT_LEG, HR_RIGHT_LEG, HR_LEFT_ARM, HR_RIGHT_ARM, HR_LIMBS };
enum { HR_FOOT_POINTS = 4, HR_TRACKED_POINTS = HR_FOOT_POINTS + 1 }; /* then mid-hips */

/* Only the bones that matter get a slot. Slot 0 is the world, and step i fills slot i + 1. */
typedef struct {
    int32_t bone, parent_slot; /* parent_slot <= i */
} hr_slot_step;

typedef struct {
    const float *poses; /* [frames][bones][7] */
    int32_t bones, step_count;
    const hr_slot_step *steps;
    int32_t hips, thigh[2], foot_point[HR_FOOT_POINTS]; /* slots */
    const float (*to_sole)[3]; /* [HR_FOOT_POINTS]; from each to its sole, in the bone's frame */
    float to_character[4];     /* a rotation */
    float per_leg;             /* 1 / leg length */
} hr_compared_clip;

/* One role that both rigs have. Every member is four bytes wide, as in report/pairing.py's ROW. */
typedef struct {
    int32_t joint[HR_CLIPS]; /* slots */
    int32_t end[HR_CLIPS];   /* the segment's far slot; 0 where `axis` stands in for it */
    /* The source slots whose turns the result's should lie between: equal for most roles, and 0
     * for a role that cannot be judged. */
    int32_t guide[2];
    int32_t is_aimed;          /* its segment should point where the source's does */
    float slack_deg;           /* taken off its real error */
    float axis[HR_CLIPS][3];   /* in the bone's own frame */
    float unrest[HR_CLIPS][4]; /* the inverse of the world rotation at rest */
    float expected[2][4];      /* a guide's world rotation times this is the turn it asks for */
} hr_compared_role;

/* Rows of the role table; `upper` is -1 for a limb that either rig lacks. */
typedef struct {
    int32_t upper, lower, end;
} hr_compared_limb;

/* See report/tolerances.py. */
typedef struct {
    float flip_deg;
    float reach_deg, end_deg, turn_per_swing;
    float planting_legs, planting_per_mismatch;
    float hands_near_legs, hands_margin_legs;
} hr_compare_limits;

typedef struct {
    hr_compared_clip clip[HR_CLIPS];
    ptrdiff_t frames;
    int32_t role_count;
    const hr_compared_role *roles;
    hr_compared_limb limb[HR_LIMBS];
    hr_compare_limits limits;
    float *errors;  /* [HR_MEASURES][roles][frames]; degrees, but positions in leg lengths */
    float *tracks;  /* [HR_CLIPS][3][HR_TRACKED_POINTS][frames] */
    float *jerks;   /* [HR_CLIPS][frames]; mean square third difference, ending at each frame */
    uint8_t *flips; /* [roles][frames]; zeroed by the caller, and set to a jump's degrees */
    int32_t *flip_counts; /* [roles]; zeroed by the caller */
} hr_comparison;

enum { HR_JERK_POINTS = 2 * HR_LIMBS + 1 };

/* Counts what the kernel lays out: three differences of each jerk coordinate, a pose for each
 * slot, and for each role its measures and a rotation. */
static inline size_t hr_comparison_scratch_size(const hr_comparison *job) {
    size_t slots = (size_t)job->clip[HR_SOURCE].step_count + job->clip[HR_RESULT].step_count + 2;
    size_t vectors = (size_t)HR_CLIPS * HR_JERK_POINTS * 3 * 3 + slots * 7 +
                     (size_t)job->role_count * (HR_MEASURES + 4);
    return vectors * HR_MAX_LANES * sizeof(float);
}

/* `scratch` is zeroed and aligned. False if a pose is not finite or holds no rotation. */
typedef bool hr_compare_fn(const hr_comparison *job, void *scratch);
HR_DECLARE_KERNEL(hr_compare_fn, hr_compare);

#endif
