/* Between poses and rows of channels: positions, and Euler angles in degrees. */
#pragma once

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
    const float *axes;         /* NULL, or [bones][3][3]: matrices that turn the rotation axes */
    const float *rows;         /* [frames][width] */
    float *poses;              /* [frames][bones][7] */
} hr_channel_reading;

typedef void hr_channels_to_poses_fn(const hr_channel_reading *job);
HR_DECLARE_KERNEL(hr_channels_to_poses_fn, hr_channels_to_poses);

/* The constant linear maps that take one bone's pose into the frames that the file uses. */
typedef struct {
    float position[3][3];
    /* To w + j, i + k, w - j, i - k, where i and j are the quaternion's parts along the first two
     * axes of rotation, and k is the part along their cross product. */
    float rotation[4][4];
} hr_channel_map;

/* A bone has either no angles, or three about different axes. */
typedef struct {
    ptrdiff_t frames, bones, width;
    const hr_columns *columns;  /* [bones] */
    const hr_channel_map *maps; /* [bones] */
    const float *poses;         /* [frames][bones][7]; finite, and no rotation is zero */
    double *rows;               /* [1 + frames][width]; the angles continue from the given row 0 */
} hr_channel_writing;

typedef void hr_poses_to_channels_fn(const hr_channel_writing *job);
HR_DECLARE_KERNEL(hr_poses_to_channels_fn, hr_poses_to_channels);
