/* The source's floor: the lowest level on which its feet rest for a while. Without one, it is the
 * level that the body's underside keeps coming down to. But a body may also lie on a bed, hang or
 * swim, so height 0 stays the floor unless the feet show that they bear the body on that level. */
#include "cleanup/passes/outputs.h"
#include "math/selection.h"

typedef struct {
    hr_floor_output out;
    bool authored; /* the source's rig was modelled on its floor */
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

static float find_lowest_level(const floor_finder *self, const hr_run *run) {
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

/* A foot that dangles may be still too, but it is not flat, and it goes where the hips go. */
static bool bears_the_body(const floor_finder *self, const hr_run *run, int side, ptrdiff_t i) {
    const hr_foot_trace *foot = &self->trace->foot[side];
    hr_vec_track hips = self->trace->hips;
    float x = hips.x[i + 1] - hips.x[i], z = hips.z[i + 1] - hips.z[i];
    float travel = sqrtf(x * x + z * z) * (float)run->job->fps;
    float speed = self->speeds->of[side][HR_BALL][i];
    const float *height = foot->end[HR_BALL].y + i;
    ptrdiff_t window = hr_speed_window(run);
    double seconds = fmax(2 * (double)window, 1) / run->job->fps;
    float climb = fabsf(height[window] - height[-window]) / (float)seconds;
    float tilt = foot->tilt_x[i] * foot->tilt_x[i] + foot->tilt_z[i] * foot->tilt_z[i];
    float flat = self->authored ? HR_FLAT_SOLE : HR_LARGEST_TILT;
    bool stands = climb < HR_RESTING_SPEED && tilt < flat * flat;
    bool runs = travel > HR_RUNNING_SPEED && speed < HR_LEFT_BEHIND * travel;
    /* As on tiptoe. An animator may hold one foot of a swimmer still, but an actor cannot. */
    bool steps = !self->authored && speed < HR_RESTING_SPEED &&
                 self->speeds->of[1 - side][HR_BALL][i] > HR_RUNNING_SPEED;
    return hips.y[i] - foot->end[HR_HEEL].y[i] > HR_UNDER_THE_HIPS && (stands || runs || steps);
}

static bool stands_on(const floor_finder *self, const hr_run *run, float level, float margin) {
    double needed = fmin(HR_FLOOR_SUPPORT_S * run->job->fps, HR_LOWEST_SHARE * (double)run->frames);
    for (ptrdiff_t i = 0; i < run->frames && needed > 0; i += run->sample_step) {
        for (int side = 0; side < HR_SIDES; side++) {
            float off = hr_foot_clearance(self->trace, self->standing, side, i) - level;
            if (fabsf(off) < margin && bears_the_body(self, run, side, i)) {
                needed -= (double)run->sample_step;
            }
        }
    }
    return needed <= 0;
}

/* A rig with no floor of its own does not know its soles either, so it takes a level near 0 on
 * trust. It also takes any level under 0, as its origin may be the hips or a camera, unless the
 * body only lies there, no deeper than its guessed thickness. */
static float find_floor(const floor_finder *self, const hr_run *run, float level) {
    if (!self->authored && level < HR_ON_THE_FLOOR) {
        bool may_lie = level < 0 && level > -HR_FAR_BELOW;
        return may_lie && !stands_on(self, run, level, HR_ON_THE_FLOOR) ? 0 : level;
    }
    bool is_near = level < HR_OWN_FLOOR && level > -HR_OWN_FLOOR_DIP;
    if (self->authored && (is_near || stands_on(self, run, 0, HR_OWN_FLOOR))) {
        return 0;
    }
    return stands_on(self, run, level, HR_ON_THE_FLOOR) ? level : 0;
}

static const char *plan(void *state, const hr_planning *planning) {
    ((floor_finder *)state)->authored = planning->request->source_has_floor;
    return NULL;
}

static bool study(void *state, const hr_run *run) {
    floor_finder *self = state;
    float level = find_lowest_level(self, run);
    self->out.height = find_floor(self, run, level);
    self->out.underfoot = fabsf(level) < HR_OWN_FLOOR ? level : self->out.height;
    hr_record(run, "floor", self->out.height);
    return false;
}

const hr_pass HR_KERNEL(hr_floor_pass) = {HR_STATE(floor_finder),
                                          HR_INPUT(floor_finder, trace),
                                          HR_INPUT(floor_finder, speeds),
                                          HR_INPUT(floor_finder, standing),
                                          .plan = plan,
                                          .study = study};
