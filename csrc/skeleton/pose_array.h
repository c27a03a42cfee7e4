/* A caller's (..., bones, 7) array with any strides, and the slow ways in and out of it. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "math/geometry.h"

enum { HR_MAX_FRAME_AXES = 64 };

/* Strides are in bytes. Frames are numbered in C order over the leading axes. */
typedef struct {
    char *data;
    bool is_double;
    int32_t bones;
    ptrdiff_t frames; /* the product of the extents */
    ptrdiff_t bone_stride, number_stride;
    int axes; /* at least 1 */
    ptrdiff_t extent[HR_MAX_FRAME_AXES], stride[HR_MAX_FRAME_AXES];
} hr_pose_array;

/* Starts an array as one packed frame. */
void hr_begin_pose_array(hr_pose_array *array, void *data, bool is_double, int32_t bones);

/* Makes it a view of [frames][bones][7] floats. */
void hr_pack_poses(hr_pose_array *array, float *poses, ptrdiff_t frames, int32_t bones);

/* Appends a leading axis, merging it with the one before where their strides allow. */
void hr_add_frame_axis(hr_pose_array *array, ptrdiff_t extent, ptrdiff_t stride);

/* Frames from `first` on that are aligned, packed float32 rows at one stride. */
typedef struct {
    float *rows;
    ptrdiff_t stride; /* in floats */
    ptrdiff_t frames; /* 0 if the layout is any other */
} hr_rows;

hr_rows hr_packed_rows(const hr_pose_array *array, ptrdiff_t first);

/* Copy one frame to and from a packed float32 row [bones * 7]. */
void hr_read_frame(const hr_pose_array *array, ptrdiff_t frame, float *row);
void hr_write_frame(const hr_pose_array *array, ptrdiff_t frame, const float *row);

/* Reads one rotation [4], scaled by a power of two to about unit length. False if it is zero or
 * not finite. */
bool hr_read_rescaled_rotation(const hr_pose_array *array, ptrdiff_t frame, int32_t bone,
                               float *rotation);

/* By memcpy, because a view into a file or a record need not be aligned. */
static inline double hr_read_number(const char *address, bool is_double) {
    double wide;
    float narrow;
    if (is_double) {
        memcpy(&wide, address, sizeof wide);
        return wide;
    }
    memcpy(&narrow, address, sizeof narrow);
    return narrow;
}

/* One bone of an array that has one frame axis. */
static inline hr_pose hr_view_pose(const hr_pose_array *view, ptrdiff_t frame, int32_t bone) {
    assert(view->axes == 1 && frame >= 0 && frame < view->frames && bone < view->bones);
    const char *at = view->data + frame * view->stride[0] + bone * view->bone_stride;
    double n[HR_POSE_WIDTH];
    for (int i = 0; i < HR_POSE_WIDTH; i++) {
        n[i] = hr_read_number(at + i * view->number_stride, view->is_double);
    }
    return (hr_pose){{n[0], n[1], n[2]}, {n[3], n[4], n[5], n[6]}};
}
