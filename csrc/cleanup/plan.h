/* All that the clean-up knows before it sees a clip: what several passes need of the two rigs, and
 * the constants of each pass. Immutable once built.
 *
 * The passes edit the target on a working hierarchy, in which each rider hangs from the bone that
 * it must follow. Riders return to their real parents at the end. */
#pragma once

#include "cleanup/table.h"
#include "skeleton/bone_set.h"

typedef enum {
    HR_ROOT_KEEP,
    HR_ROOT_IN_PLACE,
    HR_ROOT_EXTRACT,
    HR_ROOT_TREADMILL,
    HR_ROOT_SMOOTH,
    HR_ROOT_MOTIONS
} hr_root_motion;
enum { HR_HEEL, HR_BALL, HR_FOOT_ENDS, HR_FOOT_POINTS = HR_SIDES * HR_FOOT_ENDS };

typedef struct {
    const hr_body *source, *target; /* of the default preset */
    const uint8_t *wanted;          /* [HR_PASSES] */
    hr_root_motion root_motion;
    int32_t root;               /* the ancestor of the target's hips that takes the travel, or -1 */
    double scale[2];            /* target units per source unit: horizontal, vertical; may be 0 */
    hr_quat turn;               /* from the source's world to the target's, as the solver has it */
    const int32_t *marked;      /* [target bones]; the bone that an IK marker follows, else -1 */
    const uint8_t *named_twist; /* [target bones]; whether the name says "twist bone" */
    bool copied;                /* the solver copied the source, markers included */
    bool skinned;               /* the target has a mesh that a twisted wrist would wring */
    bool source_has_floor;      /* its rest was modelled standing on height 0 */
} hr_cleanup_request;

typedef struct {
    hr_point end[HR_FOOT_ENDS];
    float standing[HR_FOOT_ENDS]; /* each end's height in the rest */
    hr_quat rest;                 /* the rotation of the heel's bone in the rest */
    hr_vec heel_from_ball;        /* in the rest */
    bool has_toe;
} hr_foot;

typedef struct {
    bool usable;
    int32_t upper, lower, end; /* slots */
    hr_vec hinge;              /* in the upper bone's frame; a positive turn bends the joint */
} hr_limb;

typedef struct {
    int32_t bone;
    bool fixed; /* takes `offset`, instead of the place that the solver gave it */
    hr_pose offset;
    int32_t real_slot, real_carrier_slot;      /* in `real` */
    int32_t working_slot, working_parent_slot; /* in `working` */
} hr_rider;

typedef struct {
    void *state[HR_PASSES];       /* as planned; NULL for a pass that does not run */
    const char *lacks[HR_PASSES]; /* why a wanted pass does not run, else NULL */
    int32_t bones, source_bones;
    int32_t bone[HR_BODY_ROLES];      /* of the target; -1 where the role is unmapped */
    float travel_scale, height_scale; /* in leg lengths of the target per those of the source */
    float standing_height, source_standing_height; /* of mid-hips */

    hr_bone_set source; /* passes add the bones that they trace */
    hr_foot source_foot[HR_SIDES];

    int32_t *parent;   /* [bones]; the working hierarchy */
    hr_bone_set trunk; /* ends with the hips */
    hr_bone_set legs;  /* begins with all that the thighs need */
    int32_t thigh[HR_SIDES];
    hr_limb leg[HR_SIDES];
    hr_foot foot[HR_SIDES];
    int leading_end[HR_SIDES]; /* wins when both are planted: the ball, unless it is a guess */

    int32_t riders;
    hr_rider *rider; /* [riders] */
    bool has_fixed_riders;
    hr_bone_set real, working;
} hr_cleanup_plan;

/* One allocation, to be passed to free(); NULL when memory runs out. It keeps no pointer into the
 * request. */
hr_cleanup_plan *hr_cleanup_plan_create(const hr_cleanup_request *request);

/* What a pass plans with. */
typedef struct {
    hr_cleanup_plan *plan;
    const hr_cleanup_request *request;
    const hr_pose *world; /* [bones]; the target's reference */
    void *room;           /* the pass's `room_per_bone`, [bones + 1]; lasts as long as the plan */
} hr_planning;

static inline int32_t hr_limb_bone(const hr_body *body, int side, int part) {
    return body->rig.bone[hr_limb_role(side, part)];
}

/* The point of a bone that is at `place` in the rest. */
hr_point hr_point_at(hr_bone_set *set, const hr_body *body, int32_t bone, hr_vec place);
hr_limb hr_plan_limb(hr_bone_set *set, const hr_body *body, int side, int first_part,
                     hr_vec bends_toward);
bool hr_leads_to_a_role(const hr_planning *planning, int32_t bone);

/* Hangs a bone from `carrier`, unless it rides already or cannot. Returns whether it did. A pass
 * may move no bone that leads to a role, because sets of those have been made. */
bool hr_add_rider(const hr_planning *planning, int32_t bone, int32_t carrier, bool fixed);

/* The `plan` of a pass that needs a usable leg, and nothing else. */
const char *hr_needs_a_leg(void *state, const hr_planning *planning);
