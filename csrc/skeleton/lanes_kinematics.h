/* Forward kinematics of a set of bones, on the first HR_LANES rows of a block. For kernels only.
 * `slots` has room for the set's count, and ends up with world poses in the set's space. */
#pragma once

#include "math/lanes_transpose.h"
#include "math/prefetch.h"
#include "skeleton/blocks.h"
#include "skeleton/bone_set.h"

HR_INLINE hr_poses hr_world_of(const hr_bone_set *set) {
    return (hr_poses){hr_vecs_splat(HR_ORIGIN), hr_quats_splat(set->space_from_world)};
}

/* A local pose in the rig's units, in those of the set. */
HR_INLINE hr_poses hr_in_set_units(const hr_bone_set *set, hr_poses local) {
    return (hr_poses){hr_vecs_scale(local.position, hr_splat(1 / set->unit)), local.rotation};
}

/* With `fetch`, also asks for that bone in the block after next. The requests are spread over the
 * bones, because many in a row would be dropped. */
HR_INLINE hr_poses hr_load_bone(hr_block block, int32_t bone, bool fetch) {
    const float *pose = hr_bone_in(block, bone);
    for (ptrdiff_t lane = 0; fetch && lane < HR_LANES; lane++) {
        ptrdiff_t ahead = (lane + (ptrdiff_t)2 * HR_MAX_LANES) * block.stride;
        hr_prefetch(pose, ahead * (ptrdiff_t)sizeof(float));
        hr_prefetch(pose, (ahead + HR_POSE_WIDTH - 1) * (ptrdiff_t)sizeof(float));
    }
    return hr_load_poses(pose, block.stride);
}

/* For rotations that are known to have unit length. `fetch` is for a sweep's first reader. */
HR_INLINE void hr_place_bones(const hr_bone_set *set, hr_block block, bool fetch, hr_poses *slots) {
    slots[0] = hr_world_of(set);
    for (int32_t slot = 1; slot < set->count; slot++) {
        hr_poses local = hr_in_set_units(set, hr_load_bone(block, set->slots[slot].bone, fetch));
        slots[slot] = hr_poses_compose(slots[set->slots[slot].parent], local);
    }
}

/* A caller's poses take two steps, so that no bone's division waits for its parent's. This one
 * fills the slots with local poses of unit rotation. Returns the lanes whose poses are all finite
 * and hold rotations. */
HR_INLINE hr_mask hr_load_bones(const hr_bone_set *set, hr_block block, hr_poses *slots) {
    hr_lanes check = hr_splat(0);
    slots[0] = hr_world_of(set);
    for (int32_t slot = 1; slot < set->count; slot++) {
        hr_poses local = hr_in_set_units(set, hr_load_bone(block, set->slots[slot].bone, true));
        hr_lanes norm = hr_quats_dot(local.rotation, local.rotation);
        hr_lanes inverse = 1.0f / hr_sqrt(norm);
        local.rotation = hr_quats_scale(local.rotation, inverse);
        check += (hr_vecs_dot(local.position, local.position) + norm + inverse * inverse) * 0.0f;
        slots[slot] = local;
    }
    return hr_is_finite(check);
}

/* The second step, for the slots in [first, end). All of them are [1, set->count). */
HR_INLINE void hr_chain_bones(const hr_bone_set *set, int32_t first, int32_t end, hr_poses *slots) {
    for (int32_t slot = first; slot < end; slot++) {
        slots[slot] = hr_poses_compose(slots[set->slots[slot].parent], slots[slot]);
    }
}
