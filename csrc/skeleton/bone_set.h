/* The few bones that one pass needs, with their ancestors, in an order fit for forward kinematics.
 *
 * World poses are in the set's space. For a body that is body space: Y up, Z forward, and one leg
 * length to the unit. */
#pragma once

#include <stddef.h>

#include "skeleton/body.h"

typedef struct {
    int32_t bone;
    int32_t parent; /* a slot before this one */
} hr_slot;

typedef struct {
    const int32_t *parent; /* [bones]; the hierarchy that it follows */
    hr_slot *slots;        /* [count], with room for bones + 1; slot 0 is the rig's world */
    int32_t count;
    hr_quat space_from_world;
    float unit; /* the leg length, in the rig's units */
} hr_bone_set;

/* A point that moves with a bone. */
typedef struct {
    int32_t slot;
    hr_vec offset; /* in the bone's frame, in leg lengths */
} hr_point;

hr_bone_set hr_empty_set(const hr_body *body, const int32_t *parent, hr_slot *room);

static inline size_t hr_whole_set_bytes(int32_t bones) {
    return ((size_t)bones + 1) * (sizeof(hr_slot) + sizeof(int32_t));
}

/* Every bone of a tree, in the rig's own space and units. */
hr_bone_set hr_whole_set(const hr_tree *tree, void *room);

/* The bone's slot, which is added if it is new. Bone -1 is slot 0. */
int32_t hr_include(hr_bone_set *set, int32_t bone);

/* A bone's pose in the normalised rest, in body space. */
hr_pose hr_rest_in_space(const hr_body *body, int32_t bone);
