/* Canonical frames: axes for each joint that come from the body's shape, so that they mean the
 * same on every rig. X runs along the bone, Z is a secondary direction, and Y = Z x X. */
#pragma once

#include "solve/preset.h"

typedef struct {
    hr_quat rotation; /* in the world of the normalised rest */
    bool is_virtual;  /* X is a character axis, because the rig shows no direction here */
} hr_frame;

/* Consecutive entries of a chain. */
typedef struct {
    const int32_t *bone; /* [count] */
    int count;
} hr_chain;

/* A body, as one of a pair. */
typedef struct {
    const hr_body *body;
    const hr_preset *preset;
    hr_frame *frame; /* [bones]; set for the mapped bones and the trunk */
    int32_t *trunk;  /* the hips, `spine`, `neck` and the head */
    int trunk_count;
    hr_chain spine, neck; /* with their unmapped bones, if the preset drives those */
} hr_canonical;

/* `other` is the pair's other body: a finger's tip counts only if both have one. */
bool hr_canonical_create(hr_canonical *canonical, const hr_body *body, const hr_body *other,
                         const hr_preset *preset);
void hr_canonical_destroy(hr_canonical *canonical);

static inline hr_vec hr_frame_axis(const hr_canonical *canonical, int32_t bone, hr_vec axis) {
    return hr_rotate(canonical->frame[bone].rotation, axis);
}

/* The canonical frame as seen from the bone's own axes. */
static inline hr_quat hr_bone_from_canonical(const hr_canonical *canonical, int32_t bone) {
    return hr_mul(hr_inverse(canonical->body->rest[bone].rotation),
                  canonical->frame[bone].rotation);
}
