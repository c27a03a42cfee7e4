/* The "relative" features of a clip: each frame as seen from its own hips and heading.
 *
 * A row holds the hips' velocity to the left and forward, the rate of turn and the hips' height;
 * then each bone's rotation as two columns, its position from the hips, and its velocity.
 * Velocities lead to the next frame, and are zero in the last. bodies/relative.py decodes it. */
#pragma once

#include "skeleton/blocks.h"
#include "skeleton/bone_set.h"

enum { HR_ROOT_FEATURES = 4, HR_BONE_FEATURES = 12 };

typedef struct {
    hr_pose_array poses;
    hr_tree tree;
    int32_t hips;
    const bool *hangs;        /* [bones]; below the hips, so that its rotation is the local one */
    hr_quat space_from_world; /* the space is in metres, with Y up and Z forward */
    double meters_per_unit, fps;
    hr_vec left, forward; /* the body's axes in the frame of its hips */
    float *features;      /* [frames][width]; columns past the bones' are left alone */
    ptrdiff_t width;
} hr_feature_job;

static inline ptrdiff_t hr_feature_columns(int32_t bones) {
    return HR_ROOT_FEATURES + (ptrdiff_t)HR_BONE_FEATURES * bones;
}

static inline size_t hr_features_scratch_bytes(int32_t bones) {
    size_t floats = 3 * hr_block_floats(bones + 1) + 2 * hr_feature_columns(bones) * HR_MAX_LANES;
    return floats * sizeof(float) + hr_whole_set_bytes(bones);
}

/* False if a pose is not finite, or has no rotation. */
typedef bool hr_features_fn(const hr_feature_job *job, void *scratch);
HR_DECLARE_KERNEL(hr_features_fn, hr_encode_features);
