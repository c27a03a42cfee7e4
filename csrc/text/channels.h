/* Between poses and rows of channels: positions, and Euler angles in degrees. */
#ifndef HR_CHANNELS_H
#define HR_CHANNELS_H

#include <stddef.h>
#include <stdint.h>

#include "math/backend.h"

/* Where one bone's channels are in a row. -1 marks a channel that the bone lacks. */
typedef struct {
    int32_t position[3]; /* the columns of x, y and z */
    int32_t angle[3];    /* the columns of the rotations, the outermost first */
    int32_t axis[3];     /* of those rotations: 0, 1 or 2 */
} hr_columns;

typedef struct {
    ptrdiff_t frames, bones, width;
    const hr_columns *columns; /* [bones] */
    const float *offsets;      /* [bones][3]; stands in for a missing position channel */
    float *rows;               /* [frames][width] */
    float *poses;              /* [frames][bones][7] */
} hr_channels;

typedef void hr_channels_to_poses_fn(const hr_channels *channels);
HR_DECLARE_KERNEL(hr_channels_to_poses_fn, hr_channels_to_poses);

#endif
