/* Foot planting: where each ankle goes, how the pelvis helps, and how each knee bends.
 * The last two are smoothed over time, which is what keeps knees from popping. */
#include "cleanup/limb.h"
#include "cleanup/passes/anchor.h"
#include "cleanup/passes/outputs.h"

typedef struct {
    const hr_trace_output *trace;
    const hr_pins_output *pins;
    const hr_legs_output *legs;
    struct {
        hr_vec_track
            goal[HR_SIDES]; /* from the hip, before its lift, to where the ankle should be */
        float *extra_bend[HR_SIDES]; /* of the knee */
        float *lift;                 /* of the pelvis */
    } tracks;
} feet;

HR_INLINE hr_lanes between(const float *track, ptrdiff_t frame) {
    return (hr_load(track + frame + 1) + hr_load(track + frame)) * 0.5f;
}

/* 0 to 1: how firmly either end of a foot is planted. */
HR_INLINE hr_lanes firmness_of(const hr_foot_pins *foot, ptrdiff_t frame) {
    hr_lanes heel = hr_load(foot->pin[HR_HEEL] + frame), ball = hr_load(foot->pin[HR_BALL] + frame);
    return heel + ball - heel * ball;
}

HR_INLINE hr_reach reach_in(const hr_leg_measures *leg, ptrdiff_t frame) {
    return (hr_reach){hr_load(leg->bend + frame), hr_load(leg->reach_base + frame),
                      hr_load(leg->reach_range + frame)};
}

/* The step from each frame to the next that would cancel the slide. */
static void find_steps(const feet *self, const hr_run *run, int side, hr_anchoring steps) {
    const hr_leg_measures *leg = &self->legs->leg[side];
    float *const *pin = self->pins->foot[side].pin;
    int first = run->plan->leading_end[side], second = 1 - first;
    hr_vec_track hips = self->trace->hips;
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_vecs travel = {hr_change(hips.x, i), hr_splat(0), hr_change(hips.z, i)};
        hr_lanes joined =
            1.0f - hr_faded(hr_vecs_length(travel) * (float)run->job->fps, HR_CUT_SPEED);
        hr_lanes by_first = between(pin[first], i) * joined;
        hr_lanes by_second = between(pin[second], i) * (joined - by_first);
        hr_lanes loose = 1.0f - by_first - by_second;
        hr_store(steps.x + i, by_first * hr_change(leg->lead_x[first], i) +
                                  by_second * hr_change(leg->lead_x[second], i));
        hr_store(steps.z + i, by_first * hr_change(leg->lead_z[first], i) +
                                  by_second * hr_change(leg->lead_z[second], i));
        hr_store(steps.slack + i, loose * loose + HR_PINNED_SLACK);
    }
}

/* The slow part of a foot's rise is a mean in which planted frames count the most, so that a swing
 * through the air, where feet of different shapes differ the most, does not leak into a stance. */
static void smooth_rise(const hr_run *run, const hr_foot_pins *foot, const hr_leg_measures *leg,
                        float *slow) {
    float *weighted = run->spare[0], *total = run->spare[1];
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes firmness = firmness_of(foot, i);
        hr_store(weighted + i, firmness * firmness + HR_SWING_WEIGHT);
    }
    hr_smooth(run, weighted, total, HR_RISE_BLEND_S);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(weighted + i, hr_load(weighted + i) * hr_load(leg->rise + i));
    }
    hr_smooth(run, weighted, slow, HR_RISE_BLEND_S);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(slow + i, hr_load(slow + i) / hr_load(total + i));
    }
}

/* A foot near the floor takes the slow part of its rise, and a planted one a little of the rest. */
static void move_goals(const feet *self, const hr_run *run, int side, hr_anchoring anchored) {
    const hr_foot_pins *foot = &self->pins->foot[side];
    const hr_leg_measures *leg = &self->legs->leg[side];
    float *slow_rise = run->spare[2];
    smooth_rise(run, foot, leg, slow_rise);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_vecs offset = {hr_load(anchored.x + i), hr_splat(0), hr_load(anchored.z + i)};
        hr_lanes slow = hr_load(slow_rise + i);
        hr_lanes fast = (hr_load(leg->rise + i) - slow) * (1 / HR_LARGEST_FAST_RISE);
        fast *= HR_LARGEST_FAST_RISE / hr_sqrt(1.0f + fast * fast);
        offset.y = slow * hr_load(foot->hold + i) + fast * firmness_of(foot, i);
        /* A folded leg would swing wildly for a move that is small for a long one. */
        hr_vecs span = hr_load_vecs(leg->span, i);
        offset = hr_at_most(offset, hr_vecs_length(span) * HR_LARGEST_MOVE);
        hr_store_vecs(self->tracks.goal[side], i, hr_vecs_add(span, offset));
    }
}

HR_INLINE hr_vecs goal_after_lift(const feet *self, int side, ptrdiff_t i) {
    hr_vecs goal = hr_load_vecs(self->tracks.goal[side], i);
    goal.y -= hr_load(self->tracks.lift + i);
    return goal;
}

/* A nearly straight leg bends far for a small change of reach, so it is better to move the pelvis.
 * The legs vote on that move, the straighter and the more upright the louder. */
static void float_pelvis(const feet *self, const hr_run *run) {
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes pull = hr_splat(0), total = hr_splat(HR_ROOT_STIFFNESS);
        for (int side = 0; side < HR_SIDES; side++) {
            if (run->plan->leg[side].usable) {
                hr_reach reach = reach_in(&self->legs->leg[side], i);
                hr_vecs goal = hr_load_vecs(self->tracks.goal[side], i);
                hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f));
                hr_lanes upright = -goal.y / distance, bend = hr_max(reach.bend, hr_splat(0));
                hr_lanes weight = hr_load(self->pins->foot[side].hold + i) * upright /
                                  (bend * bend + HR_NEARLY_STRAIGHT * HR_NEARLY_STRAIGHT);
                pull += weight * (hr_reach_at(reach, reach.bend) - distance);
                total += weight * upright;
            }
        }
        hr_store(run->spare[0] + i, pull / total);
    }
    hr_smooth(run, run->spare[0], self->tracks.lift, HR_PELVIS_BLEND_S);
}

/* How far the hip must come down to bring the goal within the soft limit; 0 if it is. */
HR_INLINE hr_lanes shortfall(hr_reach reach, hr_vecs goal) {
    hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f));
    hr_lanes upright = hr_max(-goal.y / distance, hr_splat(0));
    hr_lanes kept = hr_min(reach.bend, reach.bend * HR_KEPT_BEND);
    hr_lanes excess = hr_max(distance - hr_reach_at(reach, kept), hr_splat(0));
    return excess * upright / hr_max(upright * upright, hr_splat(0.25f));
}

static void lower_pelvis(const feet *self, const hr_run *run) {
    float *drop = run->spare[1], *lift = self->tracks.lift;
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes most = hr_splat(0);
        for (int side = 0; side < HR_SIDES; side++) {
            if (run->plan->leg[side].usable) {
                hr_lanes need =
                    shortfall(reach_in(&self->legs->leg[side], i), goal_after_lift(self, side, i));
                most = hr_max(most, need * hr_load(self->pins->foot[side].hold + i));
            }
        }
        hr_store(drop + i, most);
    }
    hr_envelop(run, drop, HR_PELVIS_BLEND_S);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(lift + i, hr_clamp(hr_load(lift + i) - hr_load(drop + i), -HR_LARGEST_PELVIS_MOVE,
                                    HR_LARGEST_PELVIS_MOVE));
    }
}

static void bend_knee(const feet *self, const hr_run *run, int side) {
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_reach reach = reach_in(&self->legs->leg[side], i);
        hr_vecs goal = goal_after_lift(self, side, i);
        hr_lanes more = hr_bend_to_span(reach, hr_vecs_dot(goal, goal));
        /* A knee that is bent backward shortens its leg by coming forward, past straight. */
        hr_lanes back = hr_max(-reach.bend, hr_splat(1e-9f)), ahead = hr_max(more, hr_splat(0));
        hr_lanes forward =
            ahead * (1.0f + 2.0f * back / (ahead + back)) * hr_faded(reach.bend, HR_BACKWARD_BEND);
        hr_store(run->spare[0] + i, hr_select(hr_less(reach.bend, hr_splat(0)), forward, more));
    }
    hr_smooth(run, run->spare[0], self->tracks.extra_bend[side], HR_KNEE_BLEND_S);
}

static void decide(void *state, const hr_run *run) {
    const feet *self = state;
    const hr_limb *leg = run->plan->leg;
    /* Once the slack is used up, move_goals has the first three spare tracks. */
    hr_anchoring anchoring[] = {{run->spare[3], run->spare[4], run->spare[0]},
                                {run->spare[5], run->spare[6], run->spare[1]}};
    for (int side = 0; side < HR_SIDES; side++) { /* a lone leg stands in for the other */
        find_steps(self, run, leg[side].usable ? side : 1 - side, anchoring[side]);
    }
    hr_anchor_feet(anchoring[HR_LEFT], anchoring[HR_RIGHT], run->frames, run->job->fps);
    for (int side = 0; side < HR_SIDES; side++) {
        if (leg[side].usable) {
            move_goals(self, run, side, anchoring[side]);
        }
    }
    float_pelvis(self, run);
    lower_pelvis(self, run);
    for (int side = 0; side < HR_SIDES; side++) {
        if (leg[side].usable) {
            bend_knee(self, run, side);
        }
    }
}

/* One Newton step from the smoothed bend. It is damped, most for a straight knee, which would
 * magnify noise. A leg that is not upright cannot trade its miss for height, so it is hardly
 * damped. */
HR_INLINE hr_lanes refined_bend(const feet *self, int side, hr_lanes distance, hr_lanes upright,
                                ptrdiff_t frame) {
    const hr_leg_measures *leg = &self->legs->leg[side];
    hr_lanes extra = hr_load(self->tracks.extra_bend[side] + frame),
             bend = hr_load(leg->bend + frame) + extra;
    hr_sin_cos now = hr_sincos(bend);
    hr_lanes wanted = (distance * distance - hr_load(leg->reach_base + frame)) /
                      hr_load(leg->reach_range + frame);
    hr_lanes damping = HR_LEAST_DAMPING + HR_KNEE_DAMPING * hr_faded(upright, HR_UPRIGHT_LEG);
    hr_lanes step = (now.cos - wanted) * now.sin / (now.sin * now.sin + damping * damping);
    hr_lanes limit = hr_min(hr_abs(bend), HR_PI_F - hr_abs(bend)) * HR_KEPT_BEND;
    return extra +
           hr_min(hr_max(step, -limit), limit) * firmness_of(&self->pins->foot[side], frame);
}

HR_INLINE void fetch_tracks(const feet *self, int side, ptrdiff_t frame) {
    const hr_leg_measures *leg = &self->legs->leg[side];
    hr_vec_track goal = self->tracks.goal[side];
    float *const *pin = self->pins->foot[side].pin;
    const float *const read[] = {goal.x,           goal.y,          goal.z,
                                 leg->bend,        leg->reach_base, leg->reach_range,
                                 pin[HR_HEEL],     pin[HR_BALL],    self->tracks.extra_bend[side],
                                 self->tracks.lift};
    for (size_t track = 0; track < sizeof read / sizeof *read; track++) {
        hr_prefetch(read[track] + frame, (ptrdiff_t)2 * HR_ALIGNMENT);
    }
}

HR_INLINE void pose_leg(const feet *self, const hr_run *run, int side, const hr_poses *world,
                        hr_block block) {
    const hr_limb *leg = &run->plan->leg[side];
    fetch_tracks(self, side, block.first);
    hr_vecs goal = goal_after_lift(self, side, block.first);
    hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f));
    hr_lanes upright = -goal.y / distance;
    hr_limb_shape shape = hr_shape_of(leg, world, true);
    hr_quats bend =
        hr_turn_about(shape.axis, refined_bend(self, side, distance, upright, block.first));
    hr_vecs span = hr_bent_span(shape, bend);

    /* What the knee has left of the distance goes into the foot's height, not into a slide. */
    hr_lanes trade =
        (distance - hr_vecs_length(span)) * upright / hr_max(upright * upright, hr_splat(0.25f));
    goal.y += hr_clamp(trade, -HR_LARGEST_HEIGHT_TRADE, HR_LARGEST_HEIGHT_TRADE);
    hr_pose_limb(&run->plan->legs, leg, world, block, bend, span, goal);
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const feet *self = state;
    hr_lift_hips(run, block, hr_load(self->tracks.lift + block.first));
    const hr_poses *world = hr_place_set(run, &run->plan->legs, block, true);
    for (int side = 0; side < HR_SIDES; side++) {
        if (run->plan->leg[side].usable) {
            pose_leg(self, run, side, world, block);
        }
    }
}

const hr_pass HR_KERNEL(hr_feet_pass) = {HR_STATE(feet),          HR_INPUT(feet, trace),
                                         HR_INPUT(feet, pins),    HR_INPUT(feet, legs),
                                         HR_TRACKS(feet, tracks),

                                         .decide = decide,        .edit = edit};
