/* Forward kinematics, one frame at a time in double precision. */
#ifndef HR_KINEMATICS_H
#define HR_KINEMATICS_H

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

#endif
