/* Walks a pose array in blocks of HR_MAX_LANES frames, which is what kernels work on:
 *
 *     for (ptrdiff_t first = 0; first < array->frames; first += HR_MAX_LANES) {
 *         hr_block block = hr_edit_block(array, first, spare);
 *         for (ptrdiff_t lane = 0; lane < block.count; lane += HR_LANES) {
 *             work_on(hr_block_from(block, lane));
 *         }
 *         hr_write_block(array, block);
 *     }
 *
 * Packed float32 rows are used where they lie. Any other layout, and a last short block, is copied
 * to `spare`, which holds hr_block_floats(). A short block repeats its last frame. */
#pragma once

#include "math/backend.h"
#include "skeleton/pose_array.h"

typedef struct {
    float value;
    ptrdiff_t frame;
} hr_peak;

typedef struct {
    float *poses;     /* a row of [bones][7] for every lane */
    ptrdiff_t stride; /* floats from row to row */
    ptrdiff_t first;  /* the frame in the first row */
    ptrdiff_t count;  /* the rows that are no padding */
    hr_peak *turns;   /* [bones]; where whoever edits the block notes its largest turns */
} hr_block;

static inline ptrdiff_t hr_block_floats(ptrdiff_t bones) {
    return bones * HR_POSE_WIDTH * HR_MAX_LANES;
}

/* The rest of a block, from one of its rows on. */
static inline hr_block hr_block_from(hr_block block, ptrdiff_t row) {
    return (hr_block){block.poses + row * block.stride, block.stride, block.first + row,
                      block.count - row, block.turns};
}

static inline float *hr_bone_in(hr_block block, int32_t bone) {
    return block.poses + (ptrdiff_t)bone * HR_POSE_WIDTH;
}

/* Not to be changed: it may be the caller's memory, and a lone frame is every row, at stride 0. */
hr_block hr_read_block(const hr_pose_array *array, ptrdiff_t first, float *spare);

/* The same, but always a copy. */
hr_block hr_copy_block(const hr_pose_array *array, ptrdiff_t first, float *spare);

/* To be changed, and then passed to hr_write_block. */
hr_block hr_edit_block(const hr_pose_array *array, ptrdiff_t first, float *spare);

/* Stores a block's frames in a float32 array, unless that is where they lie. */
void hr_write_block(const hr_pose_array *array, hr_block block);
