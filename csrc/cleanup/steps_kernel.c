/* Foot planting, on tracks: where each ankle goes, how the pelvis helps, and how each knee bends.
 * The last two are smoothed over time, which is what keeps knees from popping. */
#include "cleanup/filters.h"
#include "cleanup/limb.h"

HR_INLINE hr_lanes change(const float *track, ptrdiff_t frame) {
    return hr_load(track + frame + 1) - hr_load(track + frame);
}

HR_INLINE hr_lanes between(const float *track, ptrdiff_t frame) {
    return (hr_load(track + frame + 1) + hr_load(track + frame)) * 0.5f;
}

HR_INLINE hr_reach reach_in(const hr_foot_tracks *foot, ptrdiff_t frame) {
    return (hr_reach){hr_load(foot->bend + frame), hr_load(foot->reach_base + frame),
                      hr_load(foot->reach_range + frame)};
}

/* The step from each frame to the next that would cancel the slide. */
static void find_steps(const hr_work *work, int side) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    int leading = work->plan->leading_end[side];
    hr_vec_track first = foot->end[leading], second = foot->end[1 - leading];
    hr_vec_track hips = work->tracks.hips;
    float *const read_ahead[] = {second.x, second.z,           first.x,           first.z, hips.x,
                                 hips.z,   foot->pin[HR_HEEL], foot->pin[HR_BALL]};
    for (size_t track = 0; track < sizeof read_ahead / sizeof *read_ahead; track++) {
        hr_extend(work, read_ahead[track], 1);
    }
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_vecs travel = {change(hips.x, i), hr_splat(0), change(hips.z, i)};
        hr_lanes joined =
            1.0f - hr_faded(hr_vecs_length(travel) * (float)work->job->fps, HR_CUT_SPEED);
        hr_lanes by_first = between(foot->pin[leading], i) * joined;
        hr_lanes by_second = between(foot->pin[1 - leading], i) * (joined - by_first);
        hr_lanes loose = 1.0f - by_first - by_second;
        hr_store(foot->step_x + i, by_first * change(first.x, i) + by_second * change(second.x, i));
        hr_store(foot->step_z + i, by_first * change(first.z, i) + by_second * change(second.z, i));
        hr_store(foot->slack + i, loose * loose + HR_PINNED_SLACK);
    }
}

/* The slow part of a foot's rise is a mean in which planted frames count the most, so that a swing
 * through the air, where feet of different shapes differ the most, does not leak into a stance. */
static void smooth_rise(const hr_work *work, const hr_foot_tracks *foot, float *slow) {
    float *weighted = work->tracks.spare[0], *total = work->tracks.spare[1];
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_lanes firmness = hr_firmness(foot, i);
        hr_store(weighted + i, firmness * firmness + HR_SWING_WEIGHT);
    }
    hr_smooth(work, weighted, total, HR_RISE_BLEND_S);
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_store(weighted + i, hr_load(weighted + i) * hr_load(foot->rise + i));
    }
    hr_smooth(work, weighted, slow, HR_RISE_BLEND_S);
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_store(slow + i, hr_load(slow + i) / hr_load(total + i));
    }
}

/* A foot near the floor takes the slow part of its rise, and a planted one a little of the rest. */
static void move_goals(const hr_work *work, const hr_foot_tracks *foot) {
    float *slow_rise = work->tracks.spare[2];
    smooth_rise(work, foot, slow_rise);
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_vecs offset = {hr_load(foot->step_x + i), hr_splat(0), hr_load(foot->step_z + i)};
        hr_lanes slow = hr_load(slow_rise + i);
        hr_lanes fast = (hr_load(foot->rise + i) - slow) * (1 / HR_LARGEST_FAST_RISE);
        fast *= HR_LARGEST_FAST_RISE / hr_sqrt(1.0f + fast * fast);
        offset.y = slow * hr_load(foot->hold + i) + fast * hr_firmness(foot, i);
        /* A folded leg would swing wildly for a move that is small for a long one. */
        hr_vecs span = hr_load_vecs(foot->goal, i);
        offset = hr_at_most(offset, hr_vecs_length(span) * HR_LARGEST_MOVE);
        hr_store_vecs(foot->goal, i, hr_vecs_add(span, offset));
    }
}

HR_INLINE hr_vecs goal_after_lift(const hr_work *work, const hr_foot_tracks *foot, ptrdiff_t i) {
    hr_vecs goal = hr_load_vecs(foot->goal, i);
    goal.y -= hr_load(work->tracks.lift + i);
    return goal;
}

/* A nearly straight leg bends far for a small change of reach, so it is better to move the pelvis.
 * The legs vote on that move, the straighter and the more upright the louder. */
static void float_pelvis(const hr_work *work) {
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_lanes pull = hr_splat(0), total = hr_splat(HR_ROOT_STIFFNESS);
        for (int side = 0; side < HR_SIDES; side++) {
            const hr_foot_tracks *foot = &work->tracks.foot[side];
            if (work->plan->leg[side].usable) {
                hr_reach reach = reach_in(foot, i);
                hr_vecs goal = hr_load_vecs(foot->goal, i);
                hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f));
                hr_lanes upright = -goal.y / distance, bend = hr_max(reach.bend, hr_splat(0));
                hr_lanes weight = hr_load(foot->hold + i) * upright /
                                  (bend * bend + HR_NEARLY_STRAIGHT * HR_NEARLY_STRAIGHT);
                pull += weight * (hr_reach_at(reach, reach.bend) - distance);
                total += weight * upright;
            }
        }
        hr_store(work->tracks.spare[0] + i, pull / total);
    }
    hr_smooth(work, work->tracks.spare[0], work->tracks.lift, HR_PELVIS_BLEND_S);
}

/* How far the hip must come down to bring the goal within the soft limit; 0 if it is. */
HR_INLINE hr_lanes shortfall(hr_reach reach, hr_vecs goal) {
    hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f));
    hr_lanes upright = hr_max(-goal.y / distance, hr_splat(0));
    hr_lanes kept = hr_min(reach.bend, reach.bend * HR_KEPT_BEND);
    hr_lanes excess = hr_max(distance - hr_reach_at(reach, kept), hr_splat(0));
    return excess * upright / hr_max(upright * upright, hr_splat(0.25f));
}

static void lower_pelvis(const hr_work *work) {
    float *drop = work->tracks.spare[1], *lift = work->tracks.lift;
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_lanes most = hr_splat(0);
        for (int side = 0; side < HR_SIDES; side++) {
            const hr_foot_tracks *foot = &work->tracks.foot[side];
            if (work->plan->leg[side].usable) {
                hr_lanes need = shortfall(reach_in(foot, i), goal_after_lift(work, foot, i));
                most = hr_max(most, need * hr_load(foot->hold + i));
            }
        }
        hr_store(drop + i, most);
    }
    hr_envelop(work, drop, HR_PELVIS_BLEND_S);
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_store(lift + i, hr_clamp(hr_load(lift + i) - hr_load(drop + i), -HR_LARGEST_PELVIS_MOVE,
                                    HR_LARGEST_PELVIS_MOVE));
    }
}

static void bend_knee(const hr_work *work, const hr_foot_tracks *foot) {
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_reach reach = reach_in(foot, i);
        hr_vecs goal = goal_after_lift(work, foot, i);
        hr_lanes more = hr_bend_to_span(reach, hr_vecs_dot(goal, goal));
        /* A knee that is bent backward shortens its leg by coming forward, past straight. */
        hr_lanes back = hr_max(-reach.bend, hr_splat(1e-9f)), ahead = hr_max(more, hr_splat(0));
        hr_lanes forward =
            ahead * (1.0f + 2.0f * back / (ahead + back)) * hr_faded(reach.bend, HR_BACKWARD_BEND);
        hr_store(work->tracks.spare[0] + i,
                 hr_select(hr_less(reach.bend, hr_splat(0)), forward, more));
    }
    hr_smooth(work, work->tracks.spare[0], foot->extra_bend, HR_KNEE_BLEND_S);
}

void HR_KERNEL(hr_plan_steps)(hr_work *work) {
    for (int side = 0; side < HR_SIDES; side++) {
        find_steps(work, side);
    }
    hr_anchor_feet(work);
    for (int side = 0; side < HR_SIDES; side++) {
        if (work->plan->leg[side].usable) {
            move_goals(work, &work->tracks.foot[side]);
        }
    }
    float_pelvis(work);
    lower_pelvis(work);
    for (int side = 0; side < HR_SIDES; side++) {
        if (work->plan->leg[side].usable) {
            bend_knee(work, &work->tracks.foot[side]);
        }
    }
}
