/* Compares two clips of equal length, frame by frame. Each is first brought into its own character
 * axes (left, up, forward) and measured in its own leg lengths. report/pairing.py builds the
 * tables. */
#pragma once

#include "skeleton/blocks.h"
#include "skeleton/bone_set.h"

enum { HR_SOURCE, HR_RESULT, HR_CLIPS };
enum { HR_DIRECTION_ERROR, HR_ROTATION_ERROR, HR_POSITION_ERROR, HR_REAL_ERROR, HR_MEASURES };
enum { HR_LEFT_LEG, HR_RIGHT_LEG, HR_LEFT_ARM, HR_RIGHT_ARM, HR_COMPARED_LIMBS };
enum { HR_SOLE_POINTS = 4, HR_TRACKED_POINTS = HR_SOLE_POINTS + 1 }; /* then mid-hips */

typedef struct {
    const hr_body *body;
    hr_pose_array poses;
} hr_compared_clip;

/* One role that both rigs have. Every member is four bytes wide, as in report/pairing.py's ROW. */
typedef struct {
    int32_t joint[HR_CLIPS]; /* bones */
    int32_t end[HR_CLIPS];   /* the segment's far bone; -1 where `axis` stands in for it */
    /* The source bones whose turns the result's should lie between: equal for most roles, and -1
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
    int32_t role_count; /* at most HR_ROLES */
    const hr_compared_role *roles;
    const hr_compared_limb *limb;              /* [HR_COMPARED_LIMBS] */
    const int32_t (*feet)[HR_SOLE_POINTS];     /* [HR_CLIPS]; bones */
    const float (*to_sole)[HR_SOLE_POINTS][3]; /* [HR_CLIPS]; from each down, in its own frame */
    hr_compare_limits limits;
    float *errors;  /* [HR_MEASURES][roles][frames]; degrees, but positions in leg lengths */
    float *tracks;  /* [HR_CLIPS][3][HR_TRACKED_POINTS][frames] */
    float *jerks;   /* [HR_CLIPS][frames]; mean square third difference, ending at each frame */
    uint8_t *flips; /* [roles][frames]; zeroed by the caller, and set to a jump's degrees */
    int32_t *flip_counts; /* [roles]; zeroed by the caller */
} hr_comparison;

/* For each bone and the world: a pose on lanes, a block's spare and a slot. */
static inline size_t hr_comparison_scratch_size(const hr_comparison *job) {
    size_t slots = (size_t)job->clip[HR_SOURCE].poses.bones + job->clip[HR_RESULT].poses.bones + 2;
    return slots * (2 * hr_block_floats(1) * sizeof(float) + sizeof(hr_slot));
}

/* `scratch` is aligned. False if a pose is not finite or holds no rotation. */
typedef bool hr_compare_fn(const hr_comparison *job, void *scratch);
HR_DECLARE_KERNEL(hr_compare_fn, hr_compare);
