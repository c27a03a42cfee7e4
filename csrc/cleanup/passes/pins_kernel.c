/* How firmly the target's heels and toes must follow the source's. */
#include "cleanup/passes/outputs.h"

typedef struct {
    hr_pins_output out;
    const hr_trace_output *trace;
    const hr_speeds_output *speeds;
    const hr_standing_output *standing;
    const hr_floor_output *floor;
} pins;

HR_INLINE hr_lanes ground_step_squared(hr_vec_track point, ptrdiff_t frame) {
    hr_lanes x = hr_load(point.x + frame + 1) - hr_load(point.x + frame);
    hr_lanes z = hr_load(point.z + frame + 1) - hr_load(point.z + frame);
    return x * x + z * z;
}

/* Pins an end that is slow anywhere, or that stops on the floor for as little as one frame. */
static void weigh_foot(const pins *self, const hr_run *run, int side) {
    const hr_foot_pins *foot = &self->out.foot[side];
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes hold = hr_splat(0);
        for (int end = 0; end < HR_FOOT_ENDS; end++) {
            hr_vec_track point = self->trace->foot[side].end[end];
            hr_lanes height =
                hr_load(point.y + i) - (self->standing->height[side][end] + self->floor->underfoot);
            hr_lanes step =
                hr_min(ground_step_squared(point, i - 1), ground_step_squared(point, i));
            hr_lanes stops = hr_faded(hr_sqrt(step) * (float)run->job->fps, HR_PIN_STEP_SPEED);
            hr_lanes pin = hr_max(hr_faded(hr_load(self->speeds->of[side][end] + i), HR_PIN_SPEED),
                                  stops * hr_faded(height, HR_PIN_HEIGHT));
            hr_store(foot->pin[end] + i, pin);
            hold = hr_max(hold, hr_max(pin, hr_faded(height, HR_HOLD_HEIGHT)));
        }
        hr_store(foot->hold + i, hold);
    }
    for (int end = 0; end < HR_FOOT_ENDS; end++) {
        hr_envelop(run, foot->pin[end], HR_PIN_BLEND_S);
        hr_extend(run, foot->pin[end], 1);
    }
    hr_envelop(run, foot->hold, HR_HOLD_BLEND_S);
}

static void take_given(const pins *self, const hr_run *run, int side) {
    const hr_foot_pins *foot = &self->out.foot[side];
    for (int end = 0; end < HR_FOOT_ENDS; end++) {
        memcpy(foot->pin[end], run->job->pins + (side * HR_FOOT_ENDS + end) * run->frames,
               (size_t)run->frames * sizeof(float));
        hr_extend(run, foot->pin[end], 1);
    }
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(foot->hold + i,
                 hr_max(hr_load(foot->pin[HR_HEEL] + i), hr_load(foot->pin[HR_BALL] + i)));
    }
    hr_envelop(run, foot->hold, HR_HOLD_BLEND_S);
}

static bool study(void *state, const hr_run *run) {
    for (int side = 0; side < HR_SIDES; side++) {
        (run->job->pins ? take_given : weigh_foot)(state, run, side);
    }
    return false;
}

const hr_pass HR_KERNEL(hr_pins_pass) = {
    HR_STATE(pins),        HR_INPUT(pins, trace), HR_INPUT(pins, speeds), HR_INPUT(pins, standing),
    HR_INPUT(pins, floor), HR_TRACKS(pins, out),  .plan = hr_needs_a_leg, .study = study};
