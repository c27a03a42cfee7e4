/* How a clip's last frame meets its first. */
#pragma once

#include "skeleton/kinematics.h"
#include "skeleton/pose_array.h"

typedef struct {
    hr_pose_array poses; /* at least two frames */
    hr_tree tree;
    const int32_t *joints; /* [joint_count]; the bones whose local rotations are compared */
    ptrdiff_t joint_count;
    int32_t hips; /* or -1; only its height and tilt count, as a loop may travel and turn */
    hr_vec up;
    double meters_per_unit;
} hr_seam_job;

/* Angles are in radians. Bad numbers, or poses that are far apart, give a gap of pi. */
typedef struct {
    double widest;    /* the largest angle of any joint between the last frame and the first */
    double stride;    /* the largest in one frame beside it */
    bool stops_short; /* the gap is one more step like those beside it */
} hr_seam;

hr_seam hr_measure_seam(const hr_seam_job *job);
