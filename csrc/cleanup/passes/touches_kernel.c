/* Where the source's hands are against its body, and when they stay on it. */
#include "cleanup/passes/outputs.h"
#include "cleanup/passes/proximity.h"
#include "skeleton/landmarks.h"

typedef struct {
    hr_touches_output out;
    hr_figure source;
    float stoutness; /* by which the source is thicker than its volumes */
    float slack;     /* a gap this small on the source is none on the target */
} touches;

static const char *plan(void *state, const hr_planning *planning) {
    touches *self = state;
    const hr_body *source = planning->request->source;
    if (hr_is_skinned(planning->request->target) && !hr_is_skinned(source)) {
        double excess =
            hr_length(hr_trunk(hr_at_rest(source))) / source->leg_length - HR_ADULT_TRUNK;
        self->stoutness = (float)fmin(fmax(excess * HR_STOUTNESS, 0), HR_LARGEST_STOUTNESS);
        self->slack = HR_GUESSED_GAP + self->stoutness;
    }
    hr_gather_figure(&self->source, &planning->plan->source, source, false);
    return NULL;
}

static void trace(const void *state, const hr_run *run, ptrdiff_t frame) {
    const touches *self = state;
    hr_obstacles body;
    hr_cluster hand;
    hr_place_obstacles(&self->source.body, run->slots, &body);
    for (int side = 0; side < HR_SIDES; side++) {
        const hr_hand_touches *tracks = &self->out.hand[side];
        hr_vecs middle = hr_place_hand(&self->source.hands, side, run->slots, &hand);
        hr_proximity found = hr_sense(&body, &hand, middle, hr_splat(HR_SENSED_GAP));
        hr_lanes sure = hr_faded(found.gap, (hr_fade){HR_SENSED_GAP / 2, HR_SENSED_GAP});
        hr_store_vecs(tracks->outward, frame, hr_vecs_scale(found.outward, sure));
        hr_store(tracks->gap + frame, found.gap - self->slack);
        hr_store(tracks->lap_gap + frame, found.lap_gap - self->slack);
        hr_store(tracks->touch + frame, hr_faded(found.gap - self->stoutness, HR_TOUCHES));
    }
}

/* A hand that only swings past does not touch. */
static bool study(void *state, const hr_run *run) {
    const touches *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        float *touch = self->out.hand[side].touch;
        hr_smooth(run, touch, run->spare[0], HR_LONGEST_WINDOW_S);
        for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
            hr_store(touch + i, hr_faded(hr_load(run->spare[0] + i), HR_STAYS));
        }
    }
    return false;
}

const hr_pass HR_KERNEL(hr_touches_pass) = {HR_STATE(touches), HR_TRACKS(touches, out),
                                            .plan = plan, .trace = trace, .study = study};
