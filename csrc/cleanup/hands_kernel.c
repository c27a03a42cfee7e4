/* Hand contacts. As the source's hands come together, the gap between the target's palms becomes
 * the source's, scaled. Each arm does half. Hands that only come near are left alone. */
#include "cleanup/filters.h"
#include "cleanup/limb.h"

typedef struct {
    hr_limb_shape shape;
    hr_reach reach;
    hr_vecs goal; /* from the shoulder */
} arm_state;

/* Where straight arms cannot follow, the meeting point moves toward the shoulders or away. */
HR_INLINE void move_meeting_point(arm_state *arms) {
    hr_vecs outward = hr_vecs_add(arms[HR_LEFT].goal, arms[HR_RIGHT].goal);
    hr_lanes length = hr_max(hr_vecs_length(outward), hr_splat(HR_HANDS_NEAR.none));
    hr_vecs inward = hr_vecs_scale(outward, -1.0f / length);
    hr_vote vote = hr_no_votes();
    for (int side = 0; side < HR_SIDES; side++) {
        vote = hr_add_vote(vote, arms[side].reach, arms[side].goal, inward, hr_splat(1));
    }
    hr_lanes move = vote.pull / vote.weight, need = hr_splat(0);
    for (int side = 0; side < HR_SIDES; side++) {
        arms[side].goal = hr_vecs_sub(arms[side].goal, hr_vecs_scale(inward, move));
        need = hr_max(need, hr_shortfall(arms[side].reach, arms[side].goal, inward));
    }
    for (int side = 0; side < HR_SIDES; side++) {
        arms[side].goal = hr_vecs_add(arms[side].goal, hr_vecs_scale(inward, need));
    }
}

static void join_hands(const hr_work *work, hr_block block, hr_lanes meeting) {
    const hr_cleanup_plan *plan = work->plan;
    const hr_placed *world = hr_place_set(work, &plan->arms, block);
    hr_vecs gap = hr_vecs_sub(hr_point_on(world[plan->arm[HR_LEFT].end], plan->palm[HR_LEFT]),
                              hr_point_on(world[plan->arm[HR_RIGHT].end], plan->palm[HR_RIGHT]));
    hr_vecs wanted =
        hr_vecs_scale(hr_load_vecs(work->tracks.gap, block.frame), hr_splat(plan->gap_scale));
    arm_state arms[HR_SIDES];
    for (int side = 0; side < HR_SIDES; side++) {
        hr_limb_shape shape = hr_shape_of(&plan->arm[side], world, false);
        hr_vecs move =
            hr_vecs_scale(hr_vecs_sub(wanted, gap), meeting * (side == HR_LEFT ? 0.5f : -0.5f));
        hr_vecs goal = hr_moved_goal(hr_vecs_add(shape.upper, shape.lower), move);
        arms[side] = (arm_state){shape, hr_reach_of(shape), goal};
    }
    move_meeting_point(arms);
    for (int side = 0; side < HR_SIDES; side++) {
        const arm_state *arm = &arms[side];
        hr_lanes more = hr_bend_to_span(arm->reach, hr_vecs_dot(arm->goal, arm->goal)) *
                        hr_faded(arm->reach.bend, HR_ELBOW_FREEDOM);
        more = hr_select(hr_less(hr_splat(0), meeting), more, hr_splat(0));
        hr_quats bend = hr_turn_about(arm->shape.axis, more);
        hr_pose_limb(&plan->arms, &plan->arm[side], world, block, bend,
                     hr_bent_span(arm->shape, bend), arm->goal, hr_quats_splat(HR_IDENTITY));
    }
}

void HR_KERNEL(hr_weigh_touches)(hr_work *work) {
    hr_envelop(work, work->tracks.touch, HR_TOUCH_BLEND_S);
}

void HR_KERNEL(hr_join_hands)(const hr_work *work, hr_span span) {
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        ptrdiff_t frame = span.first + offset;

        hr_lanes meeting =
            hr_load(work->tracks.nearness + frame) * hr_load(work->tracks.touch + frame);
        if (hr_any(hr_less(hr_splat(0), meeting))) {
            join_hands(work, hr_block_of(span, offset), meeting);
        }
    }
}
