#include "skeleton/blocks.h"

static hr_block copied(const hr_pose_array *array, ptrdiff_t first, float *spare, bool shares_row) {
    assert(first >= 0 && first < array->frames);
    ptrdiff_t left = array->frames - first, width = (ptrdiff_t)array->bones * HR_POSE_WIDTH;
    hr_block block = {spare, left == 1 && shares_row ? 0 : width, first,
                      left < HR_MAX_LANES ? left : HR_MAX_LANES, NULL};
    for (ptrdiff_t row = 0; row < (block.stride ? HR_MAX_LANES : 1); row++) {
        hr_read_frame(array, first + (row < left ? row : left - 1), spare + row * width);
    }
    return block;
}

static hr_block opened(const hr_pose_array *array, ptrdiff_t first, float *spare, bool shares_row) {
    hr_rows rows = hr_packed_rows(array, first);
    return rows.frames >= HR_MAX_LANES
               ? (hr_block){rows.rows, rows.stride, first, HR_MAX_LANES, NULL}
               : copied(array, first, spare, shares_row);
}

hr_block hr_read_block(const hr_pose_array *array, ptrdiff_t first, float *spare) {
    return opened(array, first, spare, true);
}

hr_block hr_copy_block(const hr_pose_array *array, ptrdiff_t first, float *spare) {
    return copied(array, first, spare, true);
}

hr_block hr_edit_block(const hr_pose_array *array, ptrdiff_t first, float *spare) {
    return opened(array, first, spare, false);
}

void hr_write_block(const hr_pose_array *array, hr_block block) {
    if (block.poses != hr_packed_rows(array, block.first).rows) {
        for (ptrdiff_t row = 0; row < block.count; row++) {
            hr_write_frame(array, block.first + row, block.poses + row * block.stride);
        }
    }
}
