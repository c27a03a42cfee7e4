/* The flesh of a body: capsules that its bones carry. Lengths are in the rig's units. */
#pragma once

#include <stdint.h>

#include "math/geometry.h"

typedef struct {
    hr_vec from, to; /* in the bone's frame; the same for a sphere */
    double radius;
    int32_t bone;
    int16_t role;   /* the part of the body that it belongs to */
    int16_t fitted; /* 1 if measured; 0 if guessed from proportions, which is weak evidence */
} hr_volume;

typedef struct {
    int32_t count;
    const hr_volume *each; /* [count]; by rising role */
} hr_volumes;
