/* Follows points of a body through a clip, and finds where they leap. */
#include "repair/repair.h"
#include "skeleton/lanes_kinematics.h"

#define FARTHEST 1e5f /* leg lengths; float32 places no foot beyond this */

/* Returns 0 in the lanes whose poses are all near enough and hold rotations, else NaN. */
static hr_lanes normalize_rotations(hr_block block, int32_t bones, float leg_length) {
    hr_lanes fault = hr_splat(0), extent = hr_splat(0);
    for (int32_t bone = 0; bone < bones; bone++) {
        hr_poses pose = hr_load_bone(block, bone, true);
        hr_lanes norm = hr_quats_dot(pose.rotation, pose.rotation);
        extent += hr_vecs_dot(pose.position, pose.position);
        if (hr_any(~hr_less(hr_abs(norm - 1.0f), hr_splat(1e-6f)))) {
            hr_lanes inverse = 1.0f / hr_sqrt(norm);
            fault += (norm + inverse) * 0.0f;
            hr_store_rotations(hr_bone_in(block, bone), block.stride,
                               hr_quats_scale(pose.rotation, inverse));
        }
    }
    return hr_select(hr_less(hr_sqrt(extent), hr_splat(FARTHEST * leg_length)), fault,
                     hr_splat(NAN));
}

void HR_KERNEL(hr_trace_points)(const hr_tracing *job, void *scratch) {
    int32_t bones = job->poses.bones;
    hr_poses *world = scratch;
    float *spare = (float *)scratch + hr_block_floats(bones + 1);
    hr_slot *room = (hr_slot *)(spare + hr_block_floats(bones + 1));
    int32_t *slot = (int32_t *)(room + bones + 1);
    hr_bone_set set = hr_empty_set(job->body, job->body->rig.tree.parent, room);
    for (ptrdiff_t point = 0; point < job->points; point++) {
        slot[point] = hr_include(&set, job->bone[point]);
    }
    for (ptrdiff_t first = 0; first < job->poses.frames; first += HR_MAX_LANES) {
        hr_block block = hr_edit_block(&job->poses, first, spare);
        for (ptrdiff_t row = 0; row < block.count; row += HR_LANES) {
            hr_block lanes = hr_block_from(block, row);
            hr_store(job->faults + lanes.first, normalize_rotations(lanes, bones, set.unit));
            hr_place_bones(&set, lanes, false, world);
            for (ptrdiff_t point = 0; point < job->points; point++) {
                hr_poses bone = world[slot[point]];
                hr_vecs arm = hr_quats_rotate(bone.rotation, hr_vecs_splat(job->offset[point]));
                float *x = job->tracks + 3 * point * job->stride + lanes.first;
                hr_store(x, bone.position.x + arm.x);
                hr_store(x + job->stride, bone.position.y + arm.y);
                hr_store(x + 2 * job->stride, bone.position.z + arm.z);
            }
        }
        hr_write_block(&job->poses, block);
    }
}

/* Squared. `before` and `after` lead from this step to those that it is compared with. */
HR_INLINE float leap_at(const float *x, ptrdiff_t stride, ptrdiff_t before, ptrdiff_t after) {
    float early = 0, late = 0, both = 0;
    for (int axis = 0; axis < 3; axis++, x += stride) {
        float step = x[1] - x[0];
        float a = step - (x[before + 1] - x[before]), b = step - (x[after + 1] - x[after]);
        early += a * a;
        late += b * b;
        both += a * b;
    }
    float least = early < late ? early : late;
    return both < least ? both : least;
}

void HR_KERNEL(hr_measure_leaps)(const float *tracks, ptrdiff_t points, ptrdiff_t stride,
                                 ptrdiff_t frames, float *restrict leaps) {
    ptrdiff_t last = frames - 2;
    memset(leaps, 0, (size_t)(frames - 1) * sizeof *leaps);
    for (const float *x = tracks; x < tracks + 3 * points * stride; x += 3 * stride) {
        for (ptrdiff_t i = 1; i < last; i++) {
            float leap = leap_at(x + i, stride, -1, 1);
            leaps[i] = leap > leaps[i] ? leap : leaps[i];
        }
        ptrdiff_t inward = last > 1 ? 2 : 1;
        leaps[0] = fmaxf(leaps[0], leap_at(x, stride, 1, inward));
        leaps[last] = fmaxf(leaps[last], leap_at(x + last, stride, -1, -inward));
    }
    for (ptrdiff_t i = 0; i <= last; i++) {
        leaps[i] = sqrtf(leaps[i]);
    }
}
