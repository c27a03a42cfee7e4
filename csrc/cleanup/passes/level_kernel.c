/* Levels a path that the solver let climb or sink, by giving the hips the source's height. */
#include "cleanup/passes/outputs.h"

typedef struct {
    const hr_trace_output *trace;
    struct {
        float *lift;
    } tracks;
} level;

static void measure(const void *state, const hr_run *run, hr_block block) {
    const level *self = state;
    const int32_t *thigh = run->plan->thigh;
    hr_bone_set thighs = run->plan->legs;
    thighs.count = 1 + (thigh[HR_LEFT] > thigh[HR_RIGHT] ? thigh[HR_LEFT] : thigh[HR_RIGHT]);
    const hr_poses *world = hr_place_set(run, &thighs, block, false);
    hr_store(self->tracks.lift + block.first,
             -hr_hips_bias(self->trace, run->plan, world, block.first));
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    hr_lift_hips(run, block, hr_load(((const level *)state)->tracks.lift + block.first));
}

const hr_pass HR_KERNEL(hr_level_pass) = {HR_STATE(level), HR_INPUT(level, trace),
                                          HR_TRACKS(level, tracks), .measure = measure,
                                          .edit = edit};
