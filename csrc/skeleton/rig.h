/* A skeleton with roles, and one pose of it. Any role may be missing. */
#pragma once

#include "skeleton/kinematics.h"
#include "skeleton/roles.h"

typedef struct {
    hr_tree tree;
    const hr_pose *reference; /* [bones]; local */
    const hr_vec *tip;        /* [bones]; the bone's end in its own frame, zero where unknown */
    int32_t bone[HR_ROLES];   /* -1 where the role is unmapped; no bone has two roles */
} hr_rig;

typedef struct {
    const hr_rig *rig;
    const hr_pose *world; /* [bones] */
} hr_posed;

static inline bool hr_maps(const hr_rig *rig, int role) {
    assert(role >= 0 && role < HR_ROLES);
    return rig->bone[role] >= 0;
}

static inline bool hr_maps_both(const hr_rig *rig, int part) {
    return hr_maps(rig, hr_limb_role(HR_LEFT, part)) && hr_maps(rig, hr_limb_role(HR_RIGHT, part));
}

/* The identity for an unmapped role. */
static inline hr_pose hr_pose_of(hr_posed posed, int role) {
    return hr_maps(posed.rig, role) ? posed.world[posed.rig->bone[role]]
                                    : (hr_pose){HR_ORIGIN, HR_IDENTITY};
}
