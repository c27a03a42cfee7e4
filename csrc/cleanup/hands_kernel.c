/* Hand contacts. As the source's hands come together, the gap between the target's palms becomes
 * the source's, scaled. Hands that only come near are left alone.
 *
 * The turn that closes a gap with the least change of direction leans all four segments toward one
 * vector: the left arm's along it and the right arm's against it. That vector's length is about the
 * sine of the largest turn. Leaning alike, the segments of a straight arm stay in line. */
#include "cleanup/filters.h"
#include "cleanup/limb.h"

enum { LEAN_ROUNDS = 6 };
#define OVER_RELAXATION 1.4f

HR_INLINE hr_vecs leaned(hr_vecs segment, hr_vecs lean) {
    hr_lanes length = hr_vecs_length(segment);
    return hr_vecs_scale(hr_vecs_unit(hr_vecs_add(segment, hr_vecs_scale(lean, length))), length);
}

/* From the shoulder to the wrist. */
HR_INLINE hr_vecs leaned_span(const hr_limb_shape *arms, int side, hr_vecs lean) {
    lean = hr_vecs_scale(lean, hr_splat(side == HR_LEFT ? 1.0f : -1.0f));
    return hr_vecs_add(leaned(arms[side].upper, lean), leaned(arms[side].lower, lean));
}

/* Stopping after a few rounds also gives up on moves along the arms, which no lean can make. */
static hr_vecs find_lean(const hr_limb_shape *arms, hr_vecs closing) {
    hr_vecs lean = hr_vecs_splat(HR_ORIGIN), left = hr_span_of(arms[HR_LEFT]);
    hr_vecs wanted = hr_vecs_add(hr_vecs_sub(left, hr_span_of(arms[HR_RIGHT])), closing);
    hr_lanes length = hr_splat(0);
    for (int side = 0; side < HR_SIDES; side++) {
        length += hr_vecs_length(arms[side].upper) + hr_vecs_length(arms[side].lower);
    }
    for (int pass = 0; pass < LEAN_ROUNDS; pass++) {
        hr_vecs now =
            hr_vecs_sub(leaned_span(arms, HR_LEFT, lean), leaned_span(arms, HR_RIGHT, lean));
        lean = hr_vecs_add(lean, hr_vecs_scale(hr_vecs_sub(wanted, now), OVER_RELAXATION / length));
        lean = hr_at_most(lean, hr_splat(HR_LARGEST_LEAN));
    }
    return lean;
}

static void join_hands(const hr_work *work, hr_block block, hr_lanes meeting) {
    const hr_cleanup_plan *plan = work->plan;
    const hr_placed *world = hr_place_set(work, &plan->arms, block);
    hr_vecs gap = hr_vecs_sub(hr_point_on(world[plan->arm[HR_LEFT].end], plan->palm[HR_LEFT]),
                              hr_point_on(world[plan->arm[HR_RIGHT].end], plan->palm[HR_RIGHT]));
    hr_vecs wanted =
        hr_vecs_scale(hr_load_vecs(work->tracks.gap, block.frame), hr_splat(plan->gap_scale));
    hr_vecs closing =
        hr_at_most(hr_vecs_sub(wanted, gap), hr_load(work->tracks.most_closing + block.frame));
    hr_limb_shape arms[HR_SIDES] = {hr_shape_of(&plan->arm[HR_LEFT], world, false),
                                    hr_shape_of(&plan->arm[HR_RIGHT], world, false)};
    hr_vecs lean = hr_vecs_scale(find_lean(arms, closing), meeting);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vecs goal = leaned_span(arms, side, lean);
        hr_lanes more = hr_bend_to_span(hr_reach_of(arms[side]), hr_vecs_dot(goal, goal));
        more = hr_select(hr_less(hr_splat(0), meeting), more, hr_splat(0));
        hr_quats bend = hr_turn_about(arms[side].axis, more);
        hr_pose_limb(&plan->arms, &plan->arm[side], world, block, bend,
                     hr_bent_span(arms[side], bend), goal, hr_quats_splat(HR_IDENTITY));
    }
}

/* A clap closes at almost any cost. Hands that are held for long shape the whole pose, so they
 * close only as far as shoulders that are moderately wider would need. */
static void limit_closing(const hr_work *work) {
    const float *touch = work->tracks.touch;
    for (ptrdiff_t first = 0, stop = 0; first < work->frames; first = stop) {
        ptrdiff_t touching = 1;
        for (; stop < work->frames && (touch[stop] > 0) == (touch[first] > 0); stop++) {
            touching += work->tracks.nearness[stop] > HR_REALLY_TOUCHING;
        }
        double brevity = fmax(HR_LONG_HOLD_S * work->job->fps / (double)touching, 1);
        float most = (float)fmin(work->plan->held_closing * brevity * brevity, HR_FARTHEST);
        for (ptrdiff_t i = first; i < stop; i++) {
            work->tracks.most_closing[i] = most;
        }
    }
}

void HR_KERNEL(hr_weigh_touches)(hr_work *work) {
    hr_envelop(work, work->tracks.touch, HR_TOUCH_BLEND_S);
    limit_closing(work);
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
