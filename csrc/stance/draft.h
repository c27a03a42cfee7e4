/* A neutral stance in the making. Its world is the character's: X left, Y up and Z forward. */
#pragma once

#include "stance/samples.h"

typedef struct {
    hr_posed typical;             /* every bone at its usual local pose; not upright */
    hr_vec along[HR_ROLES];       /* unit segments, each in its bone's frame; zero if unknown */
    hr_quat world[HR_BODY_ROLES]; /* the estimates; the identity for an unmapped role */
    double flat_footed_frames;    /* how many frames showed the pitch of the feet */
    bool stands_straight;         /* whether some frame came near to a neutral stance */
    bool tidy; /* whether the axes of its bones lie along the world's in a T-pose */
} hr_draft;

/* What a rig's family prescribes for one role. */
typedef struct {
    hr_vec along;   /* the bone's axis that runs along it, where its offsets do not tell; or zero */
    hr_vec forward; /* the bone's axis that faces forward, or up on feet and toes; or zero */
    double lean;    /* radians forward, for a bone of the trunk */
} hr_convention;

/* `up` is the vertical of the samples, of which there is at least one. */
void hr_draft_from_motion(hr_draft *draft, const hr_samples *samples, hr_vec up);

/* Takes everything but the legs from one pose, as it is. */
void hr_keep_upper_body(hr_draft *draft, hr_posed posed, hr_vec up);

void hr_draft_from_geometry(hr_draft *draft, const hr_convention convention[HR_ROLES]);

/* Moves estimates onto what the skeleton alone suggests, where the rig is tidy enough for that. */
void hr_snap_draft(hr_draft *draft, bool from_one_pose);

/* The nearest of the 24 rotations that take coordinate axes to coordinate axes. */
hr_quat hr_nearest_permutation(hr_quat rotation);

/* The drop from ankle to toe joint, in radians, of a typical foot of this length. */
double hr_usual_foot_pitch(const hr_draft *draft);

/* Where a role's segment points in a T-pose with level feet. */
hr_vec hr_neutral_direction(int role);

/* The mapped role that carries a body role other than the hips. */
int hr_carrying_role(const hr_rig *rig, int role);

static inline bool hr_drafts(const hr_draft *draft, int role) {
    return hr_maps(draft->typical.rig, role);
}

static inline hr_vec hr_in_bone(hr_posed posed, int role, hr_vec world) {
    return hr_rotate(hr_inverse(hr_pose_of(posed, role).rotation), world);
}

/* The estimate for `role` if it sat on its carrier as it does in `posed`. */
static inline hr_quat hr_carried(const hr_draft *draft, hr_posed posed, int role) {
    int carrier = hr_carrying_role(posed.rig, role);
    return hr_mul3(draft->world[carrier], hr_inverse(hr_pose_of(posed, carrier).rotation),
                   hr_pose_of(posed, role).rotation);
}

/* Swings a bone until one of its own directions points at a target. */
static inline hr_quat hr_aimed(hr_quat bone, hr_vec own, hr_vec target) {
    return hr_mul(hr_swing(hr_rotate(bone, own), target, HR_AXIS_Z), bone);
}

/* Rolls a bone about a unit axis until one of its own directions is nearest to a target. */
static inline hr_quat hr_rolled(hr_quat bone, hr_vec axis, hr_vec own, hr_vec target) {
    if (hr_is_zero(own)) {
        return bone;
    }
    return hr_mul(hr_about(axis, hr_angle_about(axis, hr_rotate(bone, own), target)), bone);
}

/* Adds to a running sum of rotations, on the sum's side of the sphere. */
static inline void hr_accumulate(hr_quat *sum, hr_quat q, double weight) {
    *sum = hr_quat_mix(*sum, 1, q, copysign(weight, hr_quat_dot(*sum, q)));
}

/* Palm down and fingers out, if the hand has the knuckles to tell. */
bool hr_level_hand(hr_draft *draft, int side);
