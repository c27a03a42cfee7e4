/* Forward kinematics of every bone, for float32 frames. */
#pragma once

#include "skeleton/blocks.h"
#include "skeleton/bone_set.h"

static inline size_t hr_world_scratch_bytes(const hr_tree *tree) {
    size_t lanes = (size_t)hr_block_floats(1) * sizeof(float);
    return ((size_t)tree->bones + 1) * (2 * lanes + sizeof(hr_pose)) +
           hr_whole_set_bytes(tree->bones);
}

/* As hr_to_world does, for `poses` [frames][bones][7]. `scratch` is aligned. */
typedef void hr_frames_to_world_fn(const hr_tree *tree, float *poses, ptrdiff_t frames,
                                   void *scratch);
HR_DECLARE_KERNEL(hr_frames_to_world_fn, hr_frames_to_world);
