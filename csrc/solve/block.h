/* The kernel: runs a program on one block of frames, one frame per lane. */
#pragma once

#include <stddef.h>

#include "math/backend.h"
#include "solve/program.h"

/* Beyond these the kernel refuses a block: squares and sums would leave float32's range. */
#define HR_SMALLEST_SQUARED_NORM 1e-30f
#define HR_LARGEST_SQUARED_NORM 1e30f
#define HR_LARGEST_POSITION 1e25f

/* Memory traffic that the kernel spreads over its arithmetic, so that the two overlap: fetching
 * the next block's input, and writing out the previous block's result. */
typedef struct {
    const char *upcoming;
    size_t upcoming_bytes;
    const float *finished;
    float *destination;
    size_t finished_count;
    bool streams; /* write past the cache, where the CPU can */
} hr_traffic;

/* The frames of a block. More than the lanes hold would only crowd the first-level cache. */
static inline ptrdiff_t hr_solve_rows(hr_backend backend) {
    return backend == HR_AVX512 ? HR_MAX_LANES : HR_MAX_LANES / 2;
}

typedef struct {
    ptrdiff_t rows;
    const float *input;     /* [rows] rows of [source_bones * 7] */
    ptrdiff_t input_stride; /* in floats */
    float *output;          /* [rows][target_bones * 7]; holds the reference, unless it copies */
    void *registers;        /* hr_register_bytes(), aligned to HR_ALIGNMENT */
    bool normalizes;        /* false is faster, and refuses rotations that are not of unit length */
} hr_solve_task;

static inline size_t hr_register_bytes(const hr_program *program) {
    return ((size_t)program->source_bones + (size_t)program->op_count) * 4 * HR_MAX_LANES *
           sizeof(float);
}

/* False if it refuses a number; `output` is then not usable. The traffic is done either way. */
typedef bool hr_solve_block_fn(const hr_program *program, const hr_solve_task *block,
                               const hr_traffic *traffic);
HR_DECLARE_KERNEL(hr_solve_block_fn, hr_solve_block);

/* Does the traffic at once, and makes all streamed writes visible to other threads. */
typedef void hr_flush_fn(const hr_traffic *traffic);
HR_DECLARE_KERNEL(hr_flush_fn, hr_flush_traffic);
