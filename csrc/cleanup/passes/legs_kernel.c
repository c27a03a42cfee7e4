/* Measures the target's legs against the source's. */
#include "cleanup/limb.h"
#include "cleanup/passes/outputs.h"

typedef struct {
    hr_legs_output out;
    const hr_trace_output *trace;
    const hr_standing_output *standing;
    const hr_floor_output *floor;
} legs;

HR_INLINE void measure_leg(const legs *self, const hr_cleanup_plan *plan, int side,
                           const hr_poses *world, hr_lanes bias, ptrdiff_t frame) {
    /* Soles that are not levelled stand as the reference has them. */
    const float *standing = plan->state[HR_PASS_soles] ? self->standing->height[side]
                                                       : plan->source_foot[side].standing;
    const hr_limb *leg = &plan->leg[side];
    const hr_leg_measures *out = &self->out.leg[side];
    hr_poses ankle = world[leg->end];
    hr_vecs ends[] = {ankle.position, hr_point_on(ankle, plan->foot[side].end[HR_BALL].offset)};
    hr_lanes clearance[HR_FOOT_ENDS], rise[HR_FOOT_ENDS];
    for (int end = 0; end < HR_FOOT_ENDS; end++) {
        hr_vecs source = hr_load_vecs(self->trace->foot[side].end[end], frame);
        hr_store(out->lead_x[end] + frame, source.x * plan->travel_scale - ends[end].x);
        hr_store(out->lead_z[end] + frame, source.z * plan->travel_scale - ends[end].z);
        clearance[end] = source.y - standing[end];
        rise[end] = clearance[end] * plan->height_scale + plan->foot[side].standing[end] + bias -
                    ends[end].y;
    }
    int first = plan->leading_end[side], second = 1 - first;
    /* An end that is under the floor, like the tip of a foot without toes, bears no more. */
    hr_lanes above = clearance[first] - hr_max(clearance[second], hr_splat(self->floor->underfoot));
    hr_lanes by_first = hr_faded(above, HR_END_LEADS);
    hr_lanes raised = rise[second] + (rise[first] - rise[second]) * by_first;
    hr_store(out->rise + frame, hr_clamp(raised, -HR_LARGEST_OFFSET, HR_LARGEST_OFFSET));
    hr_store_vecs(out->span, frame, hr_vecs_sub(ankle.position, world[leg->upper].position));

    hr_reach reach = hr_reach_of(hr_shape_of(leg, world, true));
    hr_store(out->bend + frame, reach.bend);
    hr_store(out->reach_base + frame, reach.base);
    hr_store(out->reach_range + frame, reach.range);
}

static void measure(const void *state, const hr_run *run, hr_block block) {
    const legs *self = state;
    const hr_poses *world = hr_place_set(run, &run->plan->legs, block, true);
    hr_lanes bias = hr_hips_bias(self->trace, run->plan, world, block.first);
    for (int side = 0; side < HR_SIDES; side++) {
        if (run->plan->leg[side].usable) {
            measure_leg(self, run->plan, side, world, bias, block.first);
        }
    }
}

static void decide(void *state, const hr_run *run) {
    for (int point = 0; point < HR_FOOT_POINTS; point++) {
        const hr_leg_measures *out = &((legs *)state)->out.leg[point / HR_FOOT_ENDS];
        hr_extend(run, out->lead_x[point % HR_FOOT_ENDS], 1);
        hr_extend(run, out->lead_z[point % HR_FOOT_ENDS], 1);
    }
}

const hr_pass HR_KERNEL(hr_legs_pass) = {
    HR_STATE(legs),       HR_INPUT(legs, trace),  HR_INPUT(legs, standing), HR_INPUT(legs, floor),
    HR_TRACKS(legs, out), .plan = hr_needs_a_leg, .measure = measure,       .decide = decide};
