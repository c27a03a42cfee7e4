/* The target's legs: measured against the source's before the steps are planned, and posed after.
 */
#include "cleanup/limb.h"

/* `bias` is how far the target's mid-hips is above the height that the source's maps to. */
HR_INLINE void measure_leg(const hr_work *work, int side, const hr_placed *world, hr_lanes bias,
                           ptrdiff_t frame) {
    const hr_cleanup_plan *plan = work->plan;
    const hr_limb *leg = &plan->leg[side];
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    const float *standing =
        plan->passes & HR_PASS_SOLES ? work->standing[side] : plan->source.foot[side].standing;
    hr_placed ankle = world[leg->end];
    ankle.rotation = hr_quats_mul(ankle.rotation, hr_quats_splat(work->sole_fix[side]));
    hr_vecs ends[] = {ankle.position, hr_point_on(ankle, plan->foot[side].end[HR_BALL].offset)};
    hr_lanes clearance[HR_FOOT_ENDS], rise[HR_FOOT_ENDS];
    for (int end = 0; end < HR_FOOT_ENDS; end++) {
        hr_vecs source = hr_load_vecs(foot->end[end], frame);
        hr_store(foot->end[end].x + frame, source.x * plan->travel_scale - ends[end].x);
        hr_store(foot->end[end].z + frame, source.z * plan->travel_scale - ends[end].z);
        clearance[end] = source.y - standing[end];
        rise[end] = clearance[end] * plan->height_scale + plan->foot[side].standing[end] + bias -
                    ends[end].y;
    }
    int first = plan->leading_end[side], second = 1 - first;
    /* An end that is under the floor, like the tip of a foot without toes, bears no more. */
    hr_lanes above = clearance[first] - hr_max(clearance[second], hr_splat(work->floor));
    hr_lanes by_first = hr_faded(above, HR_END_LEADS);
    hr_lanes raised = rise[second] + (rise[first] - rise[second]) * by_first;
    hr_store(foot->rise + frame, hr_clamp(raised, -HR_LARGEST_OFFSET, HR_LARGEST_OFFSET));
    hr_store_vecs(foot->goal, frame, hr_vecs_sub(ankle.position, world[leg->upper].position));

    hr_reach reach = hr_reach_of(hr_shape_of(leg, world, true));
    hr_store(foot->bend + frame, reach.bend);
    hr_store(foot->reach_base + frame, reach.base);
    hr_store(foot->reach_range + frame, reach.range);
}

void HR_KERNEL(hr_measure_legs)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        hr_block block = hr_block_of(span, offset);
        const hr_placed *world = hr_place_set_fetching(work, &plan->legs, block, true);
        hr_lanes height =
            (world[plan->thigh[HR_LEFT]].position.y + world[plan->thigh[HR_RIGHT]].position.y) *
            0.5f;
        hr_lanes above_standing =
            hr_load(work->tracks.hips.y + block.frame) - plan->source.standing_height;
        hr_lanes bias = height - plan->standing_height - above_standing * plan->height_scale;
        if (plan->level_path) {
            hr_store(work->tracks.level + block.frame, -bias);
        }
        for (int side = 0; side < HR_SIDES; side++) {
            if ((plan->passes & HR_PASS_FEET) && plan->leg[side].usable) {
                measure_leg(work, side, world, bias, block.frame);
            }
        }
    }
}

void HR_KERNEL(hr_lift_hips)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    hr_slot hips = plan->trunk.slots[plan->hips];
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        hr_block block = hr_block_of(span, offset);
        hr_vecs lift = {hr_splat(0), hr_splat(work->shift), hr_splat(0)};
        if (plan->passes & HR_PASS_FEET) {
            lift.y += hr_load(work->tracks.lift + block.frame);
        }
        if (plan->level_path) {
            lift.y += hr_load(work->tracks.level + block.frame);
        }
        lift.y *= plan->trunk.unit;
        hr_quats above = hr_place_set(work, &plan->trunk, block)[hips.parent].rotation;
        float *pose = hr_bone_in(block, hips.bone);
        hr_placed local = hr_load_local(pose, block.stride);
        lift = hr_quats_rotate(hr_quats_inverse(above), lift);
        hr_store_poses(pose, block.stride, hr_vecs_add(local.position, lift), local.rotation);
    }
}

/* One Newton step from the smoothed bend. It is damped, most for a straight knee, which would
 * magnify noise. A leg that is not upright cannot trade its miss for height, so it is hardly
 * damped. */
HR_INLINE hr_lanes refined_bend(const hr_foot_tracks *foot, hr_lanes distance, hr_lanes upright,
                                ptrdiff_t frame) {
    hr_lanes extra = hr_load(foot->extra_bend + frame), bend = hr_load(foot->bend + frame) + extra;
    hr_sin_cos now = hr_sincos(bend);
    hr_lanes wanted = (distance * distance - hr_load(foot->reach_base + frame)) /
                      hr_load(foot->reach_range + frame);
    hr_lanes damping = HR_LEAST_DAMPING + HR_KNEE_DAMPING * hr_faded(upright, HR_UPRIGHT_LEG);
    hr_lanes step = (now.cos - wanted) * now.sin / (now.sin * now.sin + damping * damping);
    hr_lanes limit = hr_min(hr_abs(bend), HR_PI_F - hr_abs(bend)) * HR_KEPT_BEND;
    return extra + hr_min(hr_max(step, -limit), limit) * hr_firmness(foot, frame);
}

HR_INLINE void fetch_tracks(const hr_work *work, const hr_foot_tracks *foot, ptrdiff_t frame) {
    const float *const read[] = {foot->goal.x,      foot->goal.y,       foot->goal.z,
                                 foot->bend,        foot->extra_bend,   foot->reach_base,
                                 foot->reach_range, foot->pin[HR_HEEL], foot->pin[HR_BALL],
                                 work->tracks.lift};
    for (size_t track = 0; track < sizeof read / sizeof *read; track++) {
        hr_prefetch(read[track] + frame, (ptrdiff_t)2 * HR_ALIGNMENT);
    }
}

HR_INLINE void pose_leg(const hr_work *work, int side, const hr_placed *world, hr_block block) {
    const hr_limb *leg = &work->plan->leg[side];
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    fetch_tracks(work, foot, block.frame);
    hr_vecs goal = hr_load_vecs(foot->goal, block.frame);
    goal.y -= hr_load(work->tracks.lift + block.frame);
    hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f));
    hr_lanes upright = -goal.y / distance;
    hr_limb_shape shape = hr_shape_of(leg, world, true);
    hr_quats bend = hr_turn_about(shape.axis, refined_bend(foot, distance, upright, block.frame));
    hr_vecs span = hr_bent_span(shape, bend);

    /* What the knee has left of the distance goes into the foot's height, not into a slide. */
    hr_lanes trade =
        (distance - hr_vecs_length(span)) * upright / hr_max(upright * upright, hr_splat(0.25f));
    goal.y += hr_clamp(trade, -HR_LARGEST_HEIGHT_TRADE, HR_LARGEST_HEIGHT_TRADE);
    hr_pose_limb(&work->plan->legs, leg, world, block, bend, span, goal,
                 hr_quats_splat(work->sole_fix[side]));
}

void HR_KERNEL(hr_pose_legs)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        hr_block block = hr_block_of(span, offset);
        bool plants = plan->passes & HR_PASS_FEET;
        const hr_placed *world =
            plants ? hr_place_set_fetching(work, &plan->legs, block, true) : NULL;
        for (int side = 0; side < HR_SIDES; side++) {
            if (plan->leg[side].usable && plants) {
                pose_leg(work, side, world, block);
            } else if (plan->leg[side].usable) {
                hr_turn_locally(block, plan->legs.slots[plan->leg[side].end].bone,
                                hr_quats_splat(work->sole_fix[side]));
            }
        }
    }
}
