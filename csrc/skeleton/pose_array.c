#include "skeleton/pose_array.h"

/* Member by member: clearing the unused axes would show in a call on one frame. */
void hr_begin_pose_array(hr_pose_array *array, void *data, bool is_double, int32_t bones) {
    array->data = data;
    array->is_double = is_double;
    array->bones = bones;
    array->number_stride = is_double ? sizeof(double) : sizeof(float);
    array->bone_stride = HR_POSE_WIDTH * array->number_stride;
    array->axes = 1;
    array->frames = array->extent[0] = 1;
    array->stride[0] = 0;
}

void hr_pack_poses(hr_pose_array *array, float *poses, ptrdiff_t frames, int32_t bones) {
    hr_begin_pose_array(array, poses, false, bones);
    hr_add_frame_axis(array, frames, bones * array->bone_stride);
}

void hr_add_frame_axis(hr_pose_array *array, ptrdiff_t extent, ptrdiff_t stride) {
    int last = array->axes - 1;
    if (extent == 1) {
        return;
    }
    array->frames *= extent;
    if (array->extent[last] == 1 || array->stride[last] == extent * stride) {
        extent *= array->extent[last];
    } else {
        assert(array->axes < HR_MAX_FRAME_AXES);
        last = array->axes++;
    }
    array->extent[last] = extent;
    array->stride[last] = stride;
}

static char *frame_address(const hr_pose_array *array, ptrdiff_t frame) {
    char *address = array->data;
    for (int axis = array->axes - 1; axis > 0; axis--) {
        address += frame % array->extent[axis] * array->stride[axis];
        frame /= array->extent[axis];
    }
    return address + frame * array->stride[0];
}

static bool is_packed(const hr_pose_array *array) {
    ptrdiff_t size = array->is_double ? sizeof(double) : sizeof(float);
    return array->number_stride == size && array->bone_stride == HR_POSE_WIDTH * size;
}

hr_rows hr_packed_rows(const hr_pose_array *array, ptrdiff_t first) {
    const ptrdiff_t size = sizeof(float);
    char *address = frame_address(array, first);
    ptrdiff_t stride = array->stride[array->axes - 1], extent = array->extent[array->axes - 1];
    if (array->is_double || !is_packed(array) || (uintptr_t)address % size != 0 ||
        stride % size != 0) {
        return (hr_rows){NULL, 0, 0};
    }
    return (hr_rows){(float *)(void *)address, stride / size,
                     extent - (array->axes > 1 ? first % extent : first)};
}

void hr_read_frame(const hr_pose_array *array, ptrdiff_t frame, float *row) {
    const char *address = frame_address(array, frame);
    size_t count = (size_t)array->bones * HR_POSE_WIDTH;
    if (is_packed(array) && !array->is_double) {
        memcpy(row, address, count * sizeof *row);
    } else if (is_packed(array)) {
        for (size_t i = 0; i < count; i++) {
            row[i] = (float)hr_read_number(address + i * sizeof(double), true);
        }
    } else {
        for (int32_t bone = 0; bone < array->bones; bone++) {
            for (int i = 0; i < HR_POSE_WIDTH; i++) {
                *row++ = (float)hr_read_number(address + bone * array->bone_stride +
                                                   i * array->number_stride,
                                               array->is_double);
            }
        }
    }
}

void hr_write_frame(const hr_pose_array *array, ptrdiff_t frame, const float *row) {
    assert(!array->is_double);
    char *address = frame_address(array, frame);
    if (is_packed(array)) {
        memcpy(address, row, (size_t)array->bones * HR_POSE_WIDTH * sizeof *row);
        return;
    }
    for (int32_t bone = 0; bone < array->bones; bone++) {
        for (int i = 0; i < HR_POSE_WIDTH; i++) {
            memcpy(address + bone * array->bone_stride + i * array->number_stride, row++,
                   sizeof *row);
        }
    }
}

bool hr_read_rescaled_rotation(const hr_pose_array *array, ptrdiff_t frame, int32_t bone,
                               float *rotation) {
    const char *address = frame_address(array, frame) + bone * array->bone_stride;
    double parts[4], largest = 0;
    for (int i = 0; i < 4; i++) {
        parts[i] = hr_read_number(address + (3 + i) * array->number_stride, array->is_double);
        if (!isfinite(parts[i])) {
            return false;
        }
        largest = fmax(largest, fabs(parts[i]));
    }
    int exponent;
    frexp(largest, &exponent);
    for (int i = 0; i < 4; i++) {
        rotation[i] = (float)ldexp(parts[i], -exponent);
    }
    return largest > 0;
}
