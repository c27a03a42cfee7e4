/* Makes each bone's pose a constant linear map of another bone's, which is all that a mirror does.
 */
#pragma once

#include <stddef.h>

#include "math/backend.h"

/* Every array but `sources` holds doubles or floats, as `is_double` says. */
typedef struct {
    ptrdiff_t frames, bones;
    const int32_t *sources; /* [bones] */
    /* [bones][8][4]: what each of the source's seven numbers adds to the position or to the
     * rotation, and then the position's offset */
    const void *maps;
    const void *poses; /* [frames][bones][7] */
    void *result;      /* the same */
    bool is_double;
} hr_mirroring;

/* False if a number of the result is not finite. */
typedef bool hr_mirror_fn(const hr_mirroring *job);
HR_DECLARE_KERNEL(hr_mirror_fn, hr_mirror);
