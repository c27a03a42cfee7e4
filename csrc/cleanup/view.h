/* Reads single bones from a pose array that has one frame axis. */
#ifndef HR_CLEANUP_VIEW_H
#define HR_CLEANUP_VIEW_H

#include <string.h>

#include "math/geometry.h"
#include "skeleton/pose_array.h"

static inline const char *hr_view_at(const hr_pose_array *view, ptrdiff_t frame, int32_t bone) {
    return view->data + frame * view->stride[0] + bone * view->bone_stride;
}

static inline double hr_view_number(const hr_pose_array *view, const char *pose, int number) {
    if (view->is_double) {
        double value;
        memcpy(&value, pose + number * view->number_stride, sizeof value);
        return value;
    }
    float value;
    memcpy(&value, pose + number * view->number_stride, sizeof value);
    return value;
}

static inline hr_pose hr_view_pose(const hr_pose_array *view, ptrdiff_t frame, int32_t bone) {
    const char *at = hr_view_at(view, frame, bone);
    return (hr_pose){
        {hr_view_number(view, at, 0), hr_view_number(view, at, 1), hr_view_number(view, at, 2)},
        {hr_view_number(view, at, 3), hr_view_number(view, at, 4), hr_view_number(view, at, 5),
         hr_view_number(view, at, 6)}};
}

#endif
