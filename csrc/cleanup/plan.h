/* All that the clean-up knows before it sees a clip. Immutable once built.
 *
 * The passes edit the target on a working hierarchy, in which each rider hangs from the bone that
 * it must follow. Riders return to their real parents at the end. */
#ifndef HR_CLEANUP_PLAN_H
#define HR_CLEANUP_PLAN_H

#include "skeleton/bone_set.h"

/* In the order of the fields of `Cleanup` in options.py. */
enum {
    HR_PASS_GROUND = 1 << 0,
    HR_PASS_SOLES = 1 << 1,
    HR_PASS_FEET = 1 << 2,
    HR_PASS_HANDS = 1 << 3,
    HR_PASS_TWIST = 1 << 4,
    HR_PASS_MARKERS = 1 << 5,
    HR_PASS_ALWAYS = 1 << 6, /* contacts and signs, which have no switch of their own */
};
typedef enum { HR_ROOT_KEEP, HR_ROOT_IN_PLACE, HR_ROOT_EXTRACT, HR_ROOT_MOTIONS } hr_root_motion;
enum { HR_HEEL, HR_BALL, HR_FOOT_ENDS, HR_FOOT_POINTS = HR_SIDES * HR_FOOT_ENDS };
enum { HR_MOST_PROPS = 6 };

typedef struct {
    const hr_body *source, *target; /* of the default preset */
    unsigned passes;
    hr_root_motion root_motion;
    int32_t root;               /* the ancestor of the target's hips that takes the travel, or -1 */
    double scale[2];            /* target units per source unit: horizontal, vertical */
    hr_quat turn;               /* from the source's world to the target's, as the solver has it */
    bool tilted_path;           /* the solver did not keep level travel level */
    const int32_t *marked;      /* [target bones]; the bone that an IK marker follows, else -1 */
    const uint8_t *named_twist; /* [target bones]; whether the name says "twist bone" */
    bool copied;                /* the solver copied the source, markers included */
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
    int32_t bones;
    hr_bone_set set;
    int32_t thigh[HR_SIDES];
    hr_foot foot[HR_SIDES];
    hr_point palm[HR_SIDES];
    int32_t props; /* joints that bear the body when the feet do not */
    int32_t prop[HR_MOST_PROPS];
    float prop_radius[HR_MOST_PROPS];
    float standing_height;
} hr_source_plan;

/* Turns about `axis` by a share of its driver's roll. */
typedef struct {
    int32_t bone;
    hr_quat rest; /* local */
    hr_vec axis;  /* in its own frame */
    float share;
    bool in_chain;
    hr_vec axis_at_driver; /* for one in the chain: `axis` in the frame of the driver's parent */
} hr_twist_bone;

typedef struct {
    int32_t driver;
    hr_quat rest;         /* the driver's local rotation without roll */
    hr_vec axis;          /* in the frame of that rest */
    int32_t first, count; /* twist bones, parents first */
} hr_twist_group;

typedef struct {
    int32_t bone;
    bool fixed; /* takes `offset`, instead of the place that the solver gave it */
    hr_pose offset;
    int32_t real_slot, real_carrier_slot;      /* in `real` */
    int32_t working_slot, working_parent_slot; /* in `working` */
} hr_rider;

typedef struct {
    unsigned passes; /* those that were asked for and have their bones */
    int32_t bones;   /* of the target */
    int32_t most_slots;
    float travel_scale, height_scale; /* in leg lengths of the target per those of the source */
    bool level_path;
    hr_source_plan source;

    int32_t *parent; /* [bones]; the working hierarchy */
    hr_bone_set trunk, legs, arms;
    int32_t hips; /* slot in `trunk`, and its last */
    int32_t thigh[HR_SIDES];
    hr_limb leg[HR_SIDES], arm[HR_SIDES];
    hr_foot foot[HR_SIDES];
    int leading_end[HR_SIDES]; /* wins when both are planted: the ball, unless it is a guess */
    hr_vec palm[HR_SIDES];
    float gap_scale;
    float held_closing; /* how far the gap between hands that are held for long may change */
    float standing_height;

    hr_root_motion root_motion;
    int32_t root; /* slot in `trunk` */
    hr_pose root_rest;
    hr_quat hips_rest;
    hr_pose *reference; /* [bones]; local, on the real hierarchy */

    int32_t twist_groups, twist_bones;
    hr_twist_group twist_group[HR_SIDES * 6];
    hr_twist_bone *twist_bone; /* [twist_bones] */

    int32_t riders;
    hr_rider *rider; /* [riders] */
    hr_bone_set real, working;
    hr_bone_set feet; /* on the real hierarchy */
    int32_t real_foot[HR_SIDES];

    hr_slot *slot_room;
} hr_cleanup_plan;

/* NULL when memory runs out. The plan keeps no pointer into the request. */
hr_cleanup_plan *hr_cleanup_plan_create(const hr_cleanup_request *request);
void hr_cleanup_plan_destroy(hr_cleanup_plan *plan);

/* Parts of hr_cleanup_plan_create. `world` holds the target's reference as world poses. */
void hr_add_rider(hr_cleanup_plan *plan, const hr_pose *world, int32_t bone, int32_t carrier,
                  bool fixed);
void hr_plan_twist(hr_cleanup_plan *plan, const hr_cleanup_request *request, const hr_pose *world);

#endif
