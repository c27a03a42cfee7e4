/* What the solver, the clean-up and the report know about one humanoid rig: its character frame,
 * its normalised rest (a T-pose with straight legs) and its measures. Immutable once built. */
#pragma once

#include "skeleton/rig.h"
#include "skeleton/volumes.h"

/* How far the rest is normalised, beyond swinging its limbs into place. */
typedef struct {
    bool stands_on_axes; /* up is the vertical, not the trunk; see `rest` in hr_body */
    bool rolls_arms; /* so that they are as if raised sideways, with the elbows bending forward */
    bool keeps_feet_flat; /* when a leg is straightened */
    bool checks_tips;     /* see hr_bone_extent */
    /* A rotation vector in the character's axes, which levels a left hand that has no knuckles. */
    hr_vec bare_hand_turn;
} hr_rest_rules;

/* Why a rig is no body. */
typedef enum {
    HR_BODY_OK,
    HR_BODY_NO_MEMORY,
    HR_BODY_NO_HIPS,
    HR_BODY_NO_UPPER_LEG,
    HR_BODY_NO_SHOULDERS,
    HR_BODY_SHOULDERS_ON_HIPS,
    HR_BODY_HIPS_ALONG_UP,
    HR_BODY_ROLE_ABOVE_ITS_LIMB,
} hr_body_status;

/* What the limbs say about a stance, in radians. */
typedef struct {
    double off_t_pose; /* the most that an upper arm or a forearm differs from straight out */
    double asymmetry;  /* the most that a limb's segment differs from its partner's mirror image */
} hr_limb_angles;

typedef struct {
    hr_rig rig;      /* its arrays are the body's own copies, and its rotations have unit length */
    hr_vec vertical; /* the rig's up axis */
    /* [bones]; the parent, but the previous role for a role outside its limb's hierarchy, and the
     * host for a bone that has one */
    int32_t *carrier;
    /* [bones]; world poses of the normalised rest. If it stands on axes it faces `forward`, with
     * mid-hips above the origin and the floor at height 0. */
    hr_pose *rest;
    hr_vec left, up, forward; /* the character frame, in world axes */
    hr_quat frame;            /* the same as a rotation: X to left, Y to up, Z to forward */
    double standing_height;   /* mid-hips above the floor */
    double leg_length;        /* thigh plus shin, the mean of both sides; positive */
    hr_vec standing_shift;    /* moves the reference as it was given onto the floor at the origin */
    hr_limb_angles reference_limbs; /* of the reference as it was given */
    hr_volumes volumes;             /* its own copy; none unless the body was made with them */
    bool checks_tips;
} hr_body;

/* `host` gives, for each bone without a role, the bone that it follows in place of its parent, or
 * -1. `up` and `forward` are orthogonal coordinate axes. On HR_BODY_ROLE_ABOVE_ITS_LIMB,
 * `*faulty_role` names the role. The body is one allocation, to be passed to free(). */
hr_body_status hr_body_create(const hr_rig *rig, hr_volumes volumes, const int32_t *host, hr_vec up,
                              hr_vec forward, hr_rest_rules rules, hr_body **body,
                              int *faulty_role);

static inline bool hr_has_role(const hr_body *body, int role) {
    return hr_maps(&body->rig, role);
}

static inline hr_posed hr_at_rest(const hr_body *body) {
    return (hr_posed){&body->rig, body->rest};
}

/* A mapped role's position in the normalised rest. */
static inline hr_vec hr_joint(const hr_body *body, int role) {
    assert(hr_has_role(body, role));
    return body->rest[body->rig.bone[role]].position;
}

/* Lengths under this share of a leg count as zero. */
#define HR_NEGLIGIBLE 1e-4

/* Whether `bone` is `top` or is carried by it, at any depth. */
bool hr_is_carried_by(const hr_body *body, int32_t bone, int32_t top);

/* hr_along in the normalised rest, from a role toward the role `end`. */
hr_vec hr_rest_segment(const hr_body *body, int role, int end);

/* From a bone's joint to its tip, else to the mean of its children; zero if it has neither. If the
 * body checks tips, it is also zero at an end of an arm that it does not continue. */
hr_vec hr_bone_extent(const hr_body *body, int32_t bone);

/* The bone of the last mapped role in [first, last], or -1. */
int32_t hr_last_mapped(const hr_body *body, int first, int last);

/* The bone that a side's fingers belong to: the hand, or what there is of the arm. */
int32_t hr_finger_base(const hr_body *body, int side);
