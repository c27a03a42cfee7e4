/* How far each part that can bear the source is above its floor, and where its wrists are. */
#include "cleanup/passes/outputs.h"
#include "cleanup/undersides.h"

typedef struct {
    hr_clearances_output out;
    const hr_floor_output *floor;
    hr_balls balls;
    int32_t wrist[HR_SIDES]; /* slots */
} clearances;

static const char *plan(void *state, const hr_planning *planning) {
    clearances *self = state;
    const hr_body *source = planning->request->source;
    hr_gather_bearers(&self->balls, &planning->plan->source, source, false);
    for (int side = 0; side < HR_SIDES; side++) {
        self->wrist[side] =
            hr_include(&planning->plan->source, hr_limb_bone(source, side, HR_HAND));
    }
    return NULL;
}

static void trace(const void *state, const hr_run *run, ptrdiff_t frame) {
    const clearances *self = state;
    const hr_poses *world = run->slots;
    for (int part = 0; part < HR_BEARERS; part++) {
        hr_store(self->out.of[part] + frame, hr_underside(&self->balls, part, world));
    }
    for (int side = 0; side < HR_SIDES; side++) {
        hr_store(self->out.wrist_x[side] + frame, world[self->wrist[side]].position.x);
        hr_store(self->out.wrist_z[side] + frame, world[self->wrist[side]].position.z);
    }
}

static bool study(void *state, const hr_run *run) {
    const clearances *self = state;
    for (int part = 0; part < HR_BEARERS; part++) {
        for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
            hr_store(self->out.of[part] + i, hr_load(self->out.of[part] + i) - self->floor->height);
        }
        hr_extend(run, self->out.of[part], 1);
    }
    for (int side = 0; side < HR_SIDES; side++) {
        hr_extend(run, self->out.wrist_x[side], 1);
        hr_extend(run, self->out.wrist_z[side], 1);
    }
    return false;
}

const hr_pass HR_KERNEL(hr_clearances_pass) = {HR_STATE(clearances),
                                               HR_INPUT(clearances, floor),
                                               HR_TRACKS(clearances, out),
                                               .plan = plan,
                                               .trace = trace,
                                               .study = study};
