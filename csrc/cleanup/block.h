/* Forward kinematics and edits on a block of frames, one per lane. For kernels only. */
#ifndef HR_CLEANUP_BLOCK_H
#define HR_CLEANUP_BLOCK_H

#include "cleanup/work.h"
#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"
#include "math/prefetch.h"

typedef struct {
    hr_vecs position;
    hr_quats rotation;
} hr_placed;

typedef struct {
    float *poses;
    ptrdiff_t stride;
    ptrdiff_t frame; /* of the first lane */
} hr_block;

HR_INLINE hr_block hr_block_of(hr_span span, ptrdiff_t offset) {
    return (hr_block){span.poses + offset * span.stride, span.stride, span.first + offset};
}

HR_INLINE float *hr_bone_in(hr_block block, int32_t bone) {
    return block.poses + (ptrdiff_t)bone * HR_POSE_WIDTH;
}

HR_INLINE hr_vecs hr_load_vecs(hr_vec_track track, ptrdiff_t frame) {
    return (hr_vecs){hr_load(track.x + frame), hr_load(track.y + frame), hr_load(track.z + frame)};
}

HR_INLINE void hr_store_vecs(hr_vec_track track, ptrdiff_t frame, hr_vecs v) {
    hr_store(track.x + frame, v.x);
    hr_store(track.y + frame, v.y);
    hr_store(track.z + frame, v.z);
}

HR_INLINE hr_lanes hr_faded(hr_lanes x, hr_fade fade) {
    hr_lanes t = hr_clamp((x - fade.none) * (1.0f / (fade.full - fade.none)), 0, 1);
    return t * t * (3.0f - 2.0f * t);
}

HR_INLINE hr_quats hr_turn_about(hr_vecs unit_axis, hr_lanes radians) {
    hr_sin_cos half = hr_sincos(radians * 0.5f);
    return (hr_quats){unit_axis.x * half.sin, unit_axis.y * half.sin, unit_axis.z * half.sin,
                      half.cos};
}

/* `local` is in the rig's units, and `parent` and the result in body space. */
HR_INLINE hr_placed hr_place_child(const hr_bone_set *set, hr_placed parent, hr_placed local) {
    hr_vecs offset = hr_vecs_scale(local.position, hr_splat(1 / set->unit));
    return (hr_placed){hr_vecs_add(parent.position, hr_quats_rotate(parent.rotation, offset)),
                       hr_quats_mul(parent.rotation, local.rotation)};
}

HR_INLINE hr_placed hr_world_slot(const hr_bone_set *set) {
    return (hr_placed){hr_vecs_splat(HR_ORIGIN), hr_quats_splat(set->space_from_world)};
}

HR_INLINE hr_placed hr_load_local(const float *pose, ptrdiff_t stride) {
    return (hr_placed){hr_load_positions(pose, stride), hr_load_rotations(pose, stride)};
}

/* Asks for one bone of the block after next. Many such requests in a row would be dropped. */
HR_INLINE void hr_fetch_bone(const void *pose, ptrdiff_t frame_bytes) {
    for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
        ptrdiff_t ahead = (lane + (ptrdiff_t)2 * HR_MAX_LANES) * frame_bytes;
        hr_prefetch(pose, ahead);
        hr_prefetch(pose, ahead + (ptrdiff_t)sizeof(float[HR_POSE_WIDTH - 1]));
    }
}

/* Fills `work->world` for a set of the target's bones, and returns it. `fetch` is for the
 * first step of a sweep that reads these bones. */
static inline hr_placed *hr_place_set_fetching(const hr_work *work, const hr_bone_set *set,
                                               hr_block block, bool fetch) {
    hr_placed *world = work->world;
    world[0] = hr_world_slot(set);
    for (int32_t slot = 1; slot < set->count; slot++) {
        const float *pose = hr_bone_in(block, set->slots[slot].bone);
        if (fetch) {
            hr_fetch_bone(pose, block.stride * (ptrdiff_t)sizeof(float));
        }
        hr_placed local = hr_load_local(pose, block.stride);
        world[slot] = hr_place_child(set, world[set->slots[slot].parent], local);
    }
    return world;
}

static inline hr_placed *hr_place_set(const hr_work *work, const hr_bone_set *set, hr_block block) {
    return hr_place_set_fetching(work, set, block, false);
}

HR_INLINE hr_vecs hr_point_on(hr_placed bone, hr_vec offset) {
    return hr_vecs_add(bone.position, hr_quats_rotate(bone.rotation, hr_vecs_splat(offset)));
}

/* Writes the local pose that puts a bone at `wanted` under `parent`. */
HR_INLINE void hr_put_bone(const hr_bone_set *set, hr_block block, int32_t bone, hr_placed parent,
                           hr_placed wanted) {
    hr_quats back = hr_quats_inverse(parent.rotation);
    hr_vecs offset = hr_quats_rotate(back, hr_vecs_sub(wanted.position, parent.position));
    hr_store_poses(hr_bone_in(block, bone), block.stride,
                   hr_vecs_scale(offset, hr_splat(set->unit)),
                   hr_quats_normalize(hr_quats_mul(back, wanted.rotation)));
}

HR_INLINE void hr_put_constant(hr_block block, int32_t bone, hr_pose local) {
    hr_store_poses(hr_bone_in(block, bone), block.stride, hr_vecs_splat(local.position),
                   hr_quats_splat(local.rotation));
}

/* Turns a bone by a rotation given in its own frame. */
HR_INLINE void hr_turn_locally(hr_block block, int32_t bone, hr_quats turn) {
    float *pose = hr_bone_in(block, bone);
    hr_store_rotations(pose, block.stride,
                       hr_quats_mul(hr_load_rotations(pose, block.stride), turn));
}

/* A turn in body space, as a bone with this world rotation sees it. */
HR_INLINE hr_quats hr_seen_from(hr_quats world, hr_quats turn) {
    hr_vecs axis = hr_quats_rotate(hr_quats_inverse(world), (hr_vecs){turn.x, turn.y, turn.z});
    return (hr_quats){axis.x, axis.y, axis.z, turn.w};
}

#endif
