/* The source's floor: the lowest level on which its feet rest for a while. Without one, it is the
 * level that the body's underside keeps coming down to. */
#include "cleanup/passes/outputs.h"
#include "math/selection.h"

typedef struct {
    hr_floor_output out;
    const hr_trace_output *trace;
    const hr_speeds_output *speeds;
    const hr_standing_output *standing;
} floor_finder;

/* The median of the values in a thin layer that starts at the one with this rank. */
static float layer_at(float *values, ptrdiff_t count, ptrdiff_t rank) {
    float bottom = hr_select_rank(values, count, rank);
    ptrdiff_t inside = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        float value = values[i];
        values[inside] = value;
        inside += fabsf(value - bottom) <= HR_FLOOR_THICKNESS;
    }
    return hr_median(values, inside);
}

static ptrdiff_t sample_resting_feet(const floor_finder *self, const hr_run *run, float *levels) {
    ptrdiff_t step = run->sample_step, count = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        for (ptrdiff_t i = 0; i < run->frames; i += step) {
            float level = hr_foot_clearance(self->trace, self->standing, side, i);
            levels[count] = level;
            count += (self->speeds->of[side][HR_BALL][i] < HR_RESTING_SPEED) &
                     (self->trace->hips.y[i] - level > HR_STANDING_OVER);
        }
    }
    return count;
}

static ptrdiff_t sample_underside(const floor_finder *self, const hr_run *run, float *levels) {
    ptrdiff_t step = run->sample_step, count = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        float left = hr_foot_clearance(self->trace, self->standing, HR_LEFT, i);
        float right = hr_foot_clearance(self->trace, self->standing, HR_RIGHT, i);
        float feet = left < right ? left : right, body = self->trace->lowest[i];
        levels[count++] = feet < body ? feet : body;
    }
    return count;
}

static bool often_far_below(const float *levels, ptrdiff_t count, float floor) {
    ptrdiff_t below = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        below += levels[i] < floor - HR_FAR_BELOW;
    }
    return 4 * below > count;
}

/* A run may rest only on tiptoe or in the air, while its feet keep passing lower down. */
static bool outvoted(const floor_finder *self, const hr_run *run, float floor, ptrdiff_t rests) {
    ptrdiff_t step = run->sample_step, below = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        for (ptrdiff_t i = 0; i < run->frames; i += step) {
            below += hr_foot_clearance(self->trace, self->standing, side, i) <
                     floor - HR_FLOOR_THICKNESS;
        }
    }
    return 2 * below > rests;
}

static float find_floor(const floor_finder *self, const hr_run *run) {
    float *resting = run->samples[0], *underside = run->samples[1];
    ptrdiff_t rests = sample_resting_feet(self, run, resting),
              frames = sample_underside(self, run, underside);
    double enough = HR_FLOOR_SUPPORT_S * run->job->fps / (double)run->sample_step;
    if ((double)rests > fmin(enough, (double)frames / 2)) {
        double faults = fmax(enough, HR_FLOOR_SUPPORT_SHARE * (double)rests);
        float floor = layer_at(resting, rests, (ptrdiff_t)fmin(faults, (double)rests / 4));
        if (!often_far_below(underside, frames, floor) && !outvoted(self, run, floor, rests)) {
            return floor;
        }
    }
    return hr_select_rank(underside, frames, (ptrdiff_t)(HR_LOWEST_SHARE * (double)frames));
}

static bool study(void *state, const hr_run *run) {
    floor_finder *self = state;
    self->out.height = find_floor(self, run);
    hr_record(run, "floor", self->out.height);
    return false;
}

const hr_pass HR_KERNEL(hr_floor_pass) = {HR_STATE(floor_finder), HR_INPUT(floor_finder, trace),
                                          HR_INPUT(floor_finder, speeds),
                                          HR_INPUT(floor_finder, standing), .study = study};
