/* Contact labels. A contact is a run of frames in which an end of a foot is slow and down, by the
 * loose limits throughout and by the strict ones at least once, so it reads the same backward.
 * Above the floor it must also last, and bear the body at some point: a stair, not a held leg. */
#include "cleanup/work.h"

enum { LABELS = HR_SIDES * HR_FOOT_ENDS };

static float raise_of(const hr_work *work, int side, int end, ptrdiff_t frame) {
    return hr_clearance(work, side, end, frame) - hr_clearance(work, side, 1 - end, frame);
}

static bool within(const hr_work *work, int side, int end, ptrdiff_t frame, bool strictly) {
    hr_fade speed = HR_CONTACT_SPEED, raise = HR_CONTACT_RAISE;
    return (work->tracks.foot[side].speed[end][frame] < (strictly ? speed.full : speed.none)) &
           (raise_of(work, side, end, frame) < (strictly ? raise.full : raise.none));
}

static bool is_contact(const hr_work *work, int side, int end, ptrdiff_t first, ptrdiff_t stop) {
    bool lasts = (double)(stop - first) >= HR_STEP_CONTACT_S * work->job->fps;
    for (ptrdiff_t i = first; i < stop; i++) {
        float level = hr_clearance(work, side, end, i);
        bool bears = lasts && level < hr_foot_clearance(work, 1 - side, i) + HR_SAME_LEVEL &&
                     level < work->tracks.hips.y[i] - HR_UNDER_THE_HIPS;
        if (within(work, side, end, i, true) && (bears || level < work->floor + HR_ON_THE_FLOOR)) {
            return true;
        }
    }
    return false;
}

static void label_end(const hr_work *work, int side, int end) {
    uint8_t *labels = work->job->contacts + (ptrdiff_t)side * HR_FOOT_ENDS + end;
    uint8_t *loose = (uint8_t *)work->tracks.spare[0];
    const hr_work own = *work; /* so that the compiler knows that no label overwrites it */
    for (ptrdiff_t i = 0; i < own.frames; i++) {
        loose[i] = within(&own, side, end, i, false);
    }
    for (ptrdiff_t first = 0, stop; first < own.frames; first = stop) {
        const uint8_t *next = memchr(loose + first, !loose[first], (size_t)(own.frames - first));
        stop = next ? next - loose : own.frames;
        if (loose[first] && is_contact(&own, side, end, first, stop)) {
            for (ptrdiff_t i = first; i < stop; i++) {
                labels[i * LABELS] = 1;
            }
        }
    }
}

void hr_label_contacts(const hr_work *work) {
    memset(work->job->contacts, 0, (size_t)work->frames * LABELS);
    for (int label = 0; label < LABELS; label++) {
        label_end(work, label / HR_FOOT_ENDS, label % HR_FOOT_ENDS);
    }
}
