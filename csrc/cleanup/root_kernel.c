/* Root motion: drops the hips' travel over the ground, or hands it to the root bone. */
#include "cleanup/block.h"

/* The heading is the pelvis's twist about the vertical, which a lean in any direction leaves be. */
void HR_KERNEL(hr_measure_heading)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        hr_block block = hr_block_of(span, offset);
        hr_quats turn = hr_quats_mul(hr_place_set(work, &plan->trunk, block)[plan->hips].rotation,
                                     hr_quats_splat(hr_inverse(plan->hips_rest)));
        hr_lanes ww = turn.w * turn.w, yy = turn.y * turn.y;
        hr_store(work->tracks.heading + block.frame, hr_atan2(2.0f * turn.w * turn.y, ww - yy));
        hr_store(work->tracks.upright + block.frame, ww + yy);
    }
}

static void put_slot(const hr_work *work, hr_block block, int32_t slot, hr_placed wanted) {
    const hr_bone_set *trunk = &work->plan->trunk;
    hr_placed parent = hr_place_set(work, trunk, block)[trunk->slots[slot].parent];
    hr_put_bone(trunk, block, trunk->slots[slot].bone, parent, wanted);
}

static void move_root(const hr_work *work, hr_block block) {
    const hr_cleanup_plan *plan = work->plan;
    hr_placed hips = hr_place_set(work, &plan->trunk, block)[plan->hips];
    for (int32_t slot = 1; slot < plan->hips; slot++) { /* a copied clip may animate these */
        int32_t bone = plan->trunk.slots[slot].bone;
        hr_put_constant(block, bone, plan->reference[bone]);
    }
    if (plan->root_motion == HR_ROOT_EXTRACT) {
        hr_quats heading =
            hr_turn_about(hr_vecs_splat(HR_AXIS_Y), hr_load(work->tracks.heading + block.frame));
        hr_placed root = {hips.position,
                          hr_quats_mul(heading, hr_quats_splat(plan->root_rest.rotation))};
        root.position.y = hr_splat((float)plan->root_rest.position.y);
        put_slot(work, block, plan->root, root);
    } else {
        hips.position.x = hips.position.z = hr_splat(0);
    }
    put_slot(work, block, plan->hips, hips);
}

void HR_KERNEL(hr_move_root)(const hr_work *work, hr_span span) {
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        move_root(work, hr_block_of(span, offset));
    }
}
