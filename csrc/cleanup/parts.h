/* The nine parts that can bear a body: the trunk with the head, and each limb's middle joint and
 * end. On a skinned body, the tips of the feet and the head bend, and are groups of their own. */
#pragma once

#include "cleanup/solids.h"

enum { HR_LIMBS = 2 * HR_SIDES }; /* the legs, then the arms */
enum { HR_JOINTS = 0, HR_ENDS = HR_LIMBS, HR_TORSO = 2 * HR_LIMBS, HR_BEARERS };
enum { HR_TIPS = HR_BEARERS, HR_SKULL = HR_TIPS + HR_SIDES, HR_BALL_GROUPS };

static inline bool hr_is_leg(int limb) {
    return limb < HR_SIDES;
}

static inline int hr_first_part(int limb) {
    return hr_is_leg(limb) ? HR_UPPER_LEG : HR_UPPER_ARM;
}

static inline int32_t hr_tip_bone(const hr_body *body, int side) {
    return hr_last_mapped(body, hr_limb_role(side, HR_FOOT), hr_limb_role(side, HR_TOE));
}

/* It is usable if both rigs have it. */
hr_limb hr_plan_bearing_limb(hr_bone_set *set, const hr_cleanup_request *request, int limb);

/* Fills every group, but the tips and the head only if the body `bends`. */
void hr_gather_bearers(hr_balls *balls, hr_bone_set *set, const hr_body *body, bool bends);
