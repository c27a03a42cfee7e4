#include "skeleton/world.h"

#include "skeleton/lanes_kinematics.h"

/* For numbers whose squares leave float32's range, or that are no poses at all. */
static void in_double_precision(const hr_tree *tree, hr_block block, double *wide) {
    for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
        float *frame = hr_block_from(block, lane).poses;
        for (ptrdiff_t i = 0; i < block.stride; i++) {
            wide[i] = frame[i];
        }
        hr_to_world(tree, (hr_pose *)wide);
        for (ptrdiff_t i = 0; i < block.stride; i++) {
            frame[i] = (float)wide[i];
        }
    }
}

static void convert(const hr_tree *tree, const hr_bone_set *set, hr_block block, hr_poses *slots,
                    double *wide) {
    if (hr_any(~hr_load_bones(set, block, slots))) {
        in_double_precision(tree, block, wide);
        return;
    }
    hr_chain_bones(set, 1, set->count, slots);
    for (int32_t slot = 1; slot < set->count; slot++) {
        hr_store_poses(hr_bone_in(block, set->slots[slot].bone), block.stride, slots[slot].position,
                       slots[slot].rotation);
    }
}

void HR_KERNEL(hr_frames_to_world)(const hr_tree *tree, float *poses, ptrdiff_t frames,
                                   void *scratch) {
    int32_t count = tree->bones + 1;
    hr_poses *slots = scratch;
    float *spare = (float *)(slots + count);
    double *wide = (double *)((float *)scratch + 2 * hr_block_floats(count));
    hr_bone_set set = hr_whole_set(tree, (hr_pose *)wide + count);
    hr_pose_array array;
    hr_pack_poses(&array, poses, frames, tree->bones);
    for (ptrdiff_t first = 0; first < frames; first += HR_MAX_LANES) {
        hr_block block = hr_edit_block(&array, first, spare);
        for (ptrdiff_t lane = 0; lane < block.count; lane += HR_LANES) {
            convert(tree, &set, hr_block_from(block, lane), slots, wide);
        }
        hr_write_block(&array, block);
    }
}
