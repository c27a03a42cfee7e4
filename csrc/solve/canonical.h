/* Canonical frames: axes for each joint that come from the body's shape, so that they mean the
 * same on every rig. X runs along the bone, Z is a secondary direction, and Y = Z x X. */
#ifndef HR_CANONICAL_H
#define HR_CANONICAL_H

#include "skeleton/body.h"

typedef struct {
    hr_quat rotation; /* in the world of the normalised rest */
    bool is_virtual;  /* X is a character axis, because the rig shows no direction here */
} hr_frame;

/* Consecutive entries of a chain. */
typedef struct {
    const int32_t *bone; /* [count] */
    int count;
} hr_span;

/* A body, as one of a pair. */
typedef struct {
    const hr_body *body;
    hr_frame *frame; /* [bones]; set for the mapped bones and the trunk */
    int32_t *trunk;  /* the hips, `spine`, `neck` and the head */
    int trunk_count;
    hr_span spine, neck; /* in the default preset, with the unmapped bones inside these chains */
} hr_anatomy;

/* `other` is the pair's other body: a finger's tip counts only if both have one. */
bool hr_anatomy_create(hr_anatomy *anatomy, const hr_body *body, const hr_body *other);
void hr_anatomy_destroy(hr_anatomy *anatomy);

/* The mapped bones of the roles `first` to `last`. Returns how many there are. */
int hr_mapped_bones(const hr_body *body, int first, int last, int32_t *bones);

static inline hr_vec hr_frame_axis(const hr_anatomy *anatomy, int32_t bone, hr_vec axis) {
    return hr_rotate(anatomy->frame[bone].rotation, axis);
}

/* The canonical frame as seen from the bone's own axes. */
static inline hr_quat hr_bone_from_canonical(const hr_anatomy *anatomy, int32_t bone) {
    return hr_mul(hr_inverse(anatomy->body->rest[bone].rotation), anatomy->frame[bone].rotation);
}

#endif
