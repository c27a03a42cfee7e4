/* One vertical shift puts the source's floor at height 0. */
#include "cleanup/passes/outputs.h"

typedef struct {
    const hr_floor_output *floor;
} ground;

static bool study(void *state, const hr_run *run) {
    (void)run;
    return fabsf(((ground *)state)->floor->height) > HR_SMALLEST_SHIFT;
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const ground *self = state;
    hr_lift_hips(run, block, hr_splat(-self->floor->height * run->plan->height_scale));
}

const hr_pass HR_KERNEL(hr_ground_pass) = {HR_STATE(ground), HR_INPUT(ground, floor),
                                           .study = study, .edit = edit};
