/* Tracks and edits of the target, on one frame per lane. For kernels only. */
#pragma once

#include "cleanup/pass.h"
#include "math/lanes_trig.h"
#include "skeleton/lanes_kinematics.h"

typedef struct {
    float *x, *y, *z;
} hr_vec_track;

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

HR_INLINE void hr_note_peak(hr_peak *peak, hr_block block, hr_lanes values) {
    if (hr_any(hr_less(hr_splat(peak->value), values))) {
        float lanes[HR_LANES];
        hr_store(lanes, values);
        for (ptrdiff_t lane = 0; lane < HR_LANES && lane < block.count; lane++) {
            *peak = lanes[lane] > peak->value ? (hr_peak){lanes[lane], block.first + lane} : *peak;
        }
    }
}

HR_INLINE hr_quats hr_turn_about(hr_vecs unit_axis, hr_lanes radians) {
    hr_sin_cos half = hr_sincos(radians * 0.5f);
    return (hr_quats){unit_axis.x * half.sin, unit_axis.y * half.sin, unit_axis.z * half.sin,
                      half.cos};
}

/* Fills `run->slots` for a set of the target's bones, and returns it. `fetch` is for the first
 * step of a sweep that reads these bones. */
static inline hr_poses *hr_place_set(const hr_run *run, const hr_bone_set *set, hr_block block,
                                     bool fetch) {
    hr_place_bones(set, block, fetch, run->slots);
    return run->slots;
}

HR_INLINE hr_vecs hr_point_on(hr_poses bone, hr_vec offset) {
    return hr_vecs_add(bone.position, hr_quats_rotate(bone.rotation, hr_vecs_splat(offset)));
}

/* Writes the local pose that puts a bone at `wanted` under `parent`. */
HR_INLINE void hr_put_bone(const hr_bone_set *set, hr_block block, int32_t bone, hr_poses parent,
                           hr_poses wanted) {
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

/* Turns a bone by a rotation given in its own frame. Passes bend joints only through this, which
 * notes the squared sine of the half angle for the result's record. */
HR_INLINE void hr_turn_locally(hr_block block, int32_t bone, hr_quats turn) {
    hr_note_peak(block.turns + bone, block, turn.x * turn.x + turn.y * turn.y + turn.z * turn.z);
    float *pose = hr_bone_in(block, bone);
    hr_store_rotations(pose, block.stride,
                       hr_quats_mul(hr_load_rotations(pose, block.stride), turn));
}

/* A turn in body space, as a bone with this world rotation sees it. */
HR_INLINE hr_quats hr_seen_from(hr_quats world, hr_quats turn) {
    hr_vecs axis = hr_quats_rotate(hr_quats_inverse(world), (hr_vecs){turn.x, turn.y, turn.z});
    return (hr_quats){axis.x, axis.y, axis.z, turn.w};
}

static inline void hr_lift_hips(const hr_run *run, hr_block block, hr_lanes height) {
    hr_bone_set above = run->plan->trunk;
    hr_slot hips = above.slots[--above.count];
    hr_quats back = hr_quats_inverse(hr_place_set(run, &above, block, false)[hips.parent].rotation);
    hr_vecs lift = hr_quats_rotate(back, (hr_vecs){hr_splat(0), height * above.unit, hr_splat(0)});
    float *pose = hr_bone_in(block, hips.bone);
    hr_poses local = hr_load_poses(pose, block.stride);
    hr_store_poses(pose, block.stride, hr_vecs_add(local.position, lift), local.rotation);
}
