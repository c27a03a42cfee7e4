/* A few frames from all over a clip. */
#pragma once

#include <stddef.h>

#include "skeleton/landmarks.h"
#include "skeleton/measures.h"

enum { HR_STANCE_SAMPLES = 64 };

typedef struct {
    const hr_rig *rig;
    const hr_pose *world; /* [frames][bones]; finite */
    int frames;           /* at most HR_STANCE_SAMPLES */
} hr_samples;

static inline hr_posed hr_sample(const hr_samples *samples, int frame) {
    assert(frame >= 0 && frame < samples->frames && samples->frames <= HR_STANCE_SAMPLES);
    return (hr_posed){samples->rig, samples->world + (ptrdiff_t)frame * samples->rig->tree.bones};
}

/* Of a bone that has a parent. */
static inline hr_quat hr_local_rotation(hr_posed posed, int bone) {
    hr_quat parent = posed.world[posed.rig->tree.parent[bone]].rotation;
    return hr_mul(hr_inverse(parent), posed.world[bone].rotation);
}
