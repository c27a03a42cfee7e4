/* The kernel: runs a program on one block of frames, one frame per lane. */
#ifndef HR_BLOCK_H
#define HR_BLOCK_H

#include <stddef.h>

#include "math/backend.h"
#include "solve/program.h"

/* Beyond these the kernel refuses a block: squares and sums would leave float32's range. */
#define HR_SMALLEST_SQUARED_NORM 1e-30f
#define HR_LARGEST_SQUARED_NORM 1e30f
#define HR_LARGEST_POSITION 1e25f

typedef struct {
    const float *input;     /* [HR_MAX_LANES] rows of [source_bones * 7] */
    ptrdiff_t input_stride; /* in floats */
    float *staged;   /* [HR_MAX_LANES][target_bones * 7], prefilled with the program's reference */
    void *registers; /* hr_register_bytes(), aligned to HR_ALIGNMENT */
    const char *upcoming; /* packed rows to prefetch meanwhile, or NULL */
} hr_block;

static inline size_t hr_register_bytes(const hr_program *program) {
    return ((size_t)program->source_bones + (size_t)program->op_count) * 4 * HR_MAX_LANES *
           sizeof(float);
}

/* False if a number that the program reads is out of range; `staged` is then unfinished. */
typedef bool hr_block_fn(const hr_program *program, const hr_block *block);
HR_DECLARE_KERNEL(hr_block_fn, hr_solve_block);

/* Copies floats, past the cache where the CPU can. Finish with a count of 0. */
typedef void hr_stream_fn(float *to, const float *from, size_t count);
HR_DECLARE_KERNEL(hr_stream_fn, hr_stream);

#endif
