/* Turns each twist bone by its share of a joint's roll. */
#include "cleanup/block.h"

/* Roll has no meaning at a swing of 180 degrees, and no sign at a roll of 180. It fades out toward
 * both, so that a share of it never jumps. */
HR_INLINE hr_lanes roll_of(const hr_twist_group *group, hr_quats local) {
    hr_quats change = hr_quats_mul(hr_quats_splat(hr_inverse(group->rest)), local);
    hr_lanes along =
        hr_vecs_dot((hr_vecs){change.x, change.y, change.z}, hr_vecs_splat(group->axis));
    hr_lanes roll = 2.0f * hr_atan2(hr_times_sign(along, change.w), hr_abs(change.w));
    return roll * hr_faded(hr_abs(roll), HR_ROLL_LIMIT) *
           hr_faded(along * along + change.w * change.w, HR_SWING_LIMIT);
}

static void share_roll(const hr_cleanup_plan *plan, const hr_twist_group *group, hr_block block) {
    float *driver = hr_bone_in(block, group->driver);
    hr_quats local = hr_load_rotations(driver, block.stride);
    hr_lanes roll = roll_of(group, local);
    bool chain_turned = false;
    for (int32_t i = group->first; i < group->first + group->count; i++) {
        const hr_twist_bone *twist = &plan->twist_bone[i];
        hr_sin_cos half = hr_sincos(roll * (twist->share / 2));
        hr_vecs v = hr_vecs_scale(hr_vecs_splat(twist->axis), half.sin);
        hr_quats turned =
            hr_quats_mul(hr_quats_splat(twist->rest), (hr_quats){v.x, v.y, v.z, half.cos});
        hr_store_rotations(hr_bone_in(block, twist->bone), block.stride, turned);
        if (twist->in_chain) { /* the driver hangs from it, and must not turn along */
            v = hr_vecs_scale(hr_vecs_splat(twist->axis_at_driver), -half.sin);
            local = hr_quats_mul((hr_quats){v.x, v.y, v.z, half.cos}, local);
            chain_turned = true;
        }
    }
    if (chain_turned) {
        hr_store_rotations(driver, block.stride, local);
    }
}

void HR_KERNEL(hr_share_twist)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        for (int32_t group = 0; group < plan->twist_groups; group++) {
            share_roll(plan, &plan->twist_group[group], hr_block_of(span, offset));
        }
    }
}
