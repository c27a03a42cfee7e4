/* Contact labels. A contact is a run of frames in which an end of a foot is slow and down, by the
 * loose limits throughout and by the strict ones at least once, so it reads the same backward.
 * Above the floor it must also last, and bear the body at some point: a stair, not a held leg. */
#include "cleanup/passes/outputs.h"

typedef struct {
    const hr_trace_output *trace;
    const hr_speeds_output *speeds;
    const hr_standing_output *standing;
    const hr_floor_output *floor;
} contacts;

static float raise_of(const contacts *self, int side, int end, ptrdiff_t frame) {
    return hr_clearance(self->trace, self->standing, side, end, frame) -
           hr_clearance(self->trace, self->standing, side, 1 - end, frame);
}

HR_INLINE bool within(const contacts *self, int side, int end, ptrdiff_t frame, bool strictly) {
    hr_fade speed = HR_CONTACT_SPEED, raise = HR_CONTACT_RAISE;
    return (self->speeds->of[side][end][frame] < (strictly ? speed.full : speed.none)) &
           (raise_of(self, side, end, frame) < (strictly ? raise.full : raise.none));
}

static bool is_contact(const contacts *self, const hr_run *run, int side, int end, ptrdiff_t first,
                       ptrdiff_t stop) {
    bool lasts = (double)(stop - first) >= HR_STEP_CONTACT_S * run->job->fps;
    for (ptrdiff_t i = first; i < stop; i++) {
        float level = hr_clearance(self->trace, self->standing, side, end, i);
        bool bears =
            lasts &&
            level < hr_foot_clearance(self->trace, self->standing, 1 - side, i) + HR_SAME_LEVEL &&
            level < self->trace->hips.y[i] - HR_UNDER_THE_HIPS;
        if (within(self, side, end, i, true) &&
            (bears || level < self->floor->underfoot + HR_ON_THE_FLOOR)) {
            return true;
        }
    }
    return false;
}

/* Works on copies, which no mark can overwrite, so that the compiler vectorises the loop. */
static void mark_loosely(const contacts *self, int side, int end, uint8_t *marks,
                         ptrdiff_t frames) {
    const hr_trace_output trace = *self->trace;
    const hr_speeds_output speeds = *self->speeds;
    const hr_standing_output standing = *self->standing;
    const contacts own = {&trace, &speeds, &standing, self->floor};
    for (ptrdiff_t i = 0; i < frames; i++) {
        marks[i] = within(&own, side, end, i, false);
    }
}

static void label_end(const contacts *self, const hr_run *run, int side, int end) {
    uint8_t *labels = run->job->contacts + (ptrdiff_t)side * HR_FOOT_ENDS + end;
    uint8_t *loose = (uint8_t *)run->spare[0];
    const ptrdiff_t frames = run->frames;
    mark_loosely(self, side, end, loose, frames);
    for (ptrdiff_t first = 0, stop; first < frames; first = stop) {
        const uint8_t *next = memchr(loose + first, !loose[first], (size_t)(frames - first));
        stop = next ? next - loose : frames;
        if (loose[first] && is_contact(self, run, side, end, first, stop)) {
            for (ptrdiff_t i = first; i < stop; i++) {
                labels[i * HR_FOOT_POINTS] = 1;
            }
        }
    }
}

static bool study(void *state, const hr_run *run) {
    if (run->job->contacts) {
        memset(run->job->contacts, 0, (size_t)run->frames * HR_FOOT_POINTS);
        for (int point = 0; point < HR_FOOT_POINTS; point++) {
            label_end(state, run, point / HR_FOOT_ENDS, point % HR_FOOT_ENDS);
        }
    }
    return false;
}

const hr_pass HR_KERNEL(hr_contacts_pass) = {
    HR_STATE(contacts),           HR_INPUT(contacts, trace), HR_INPUT(contacts, speeds),
    HR_INPUT(contacts, standing), HR_INPUT(contacts, floor), .study = study};
