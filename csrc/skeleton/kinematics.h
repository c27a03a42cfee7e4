/* Forward kinematics, one frame at a time in double precision. */
#pragma once

#include <assert.h>
#include <stdint.h>

#include "math/geometry.h"

typedef struct {
    int32_t bones;
    const int32_t *parent; /* [bones]; -1 for a root */
    const int32_t *order;  /* [bones]; every bone once, parents before their children */
} hr_tree;

/* Turns local poses [bones] into world poses in place. Rotations need not have unit length. */
void hr_to_world(const hr_tree *tree, hr_pose *poses);

/* Whether `ancestor` is above `bone`, in a hierarchy given by `parent` [bones]. */
static inline bool hr_is_above(const int32_t *parent, int32_t ancestor, int32_t bone) {
    while (bone >= 0 && parent[bone] != ancestor) {
        bone = parent[bone];
    }
    return bone >= 0;
}
