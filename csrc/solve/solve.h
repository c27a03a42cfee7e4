/* Solves any number of frames, from and into arrays of any layout. */
#pragma once

#include "math/backend.h"
#include "skeleton/pose_array.h"
#include "solve/program.h"

typedef struct {
    hr_pose_array input, output; /* they do not overlap; the output is float32 */
    int threads;                 /* at most so many; 0 is automatic */
    hr_backend backend;
} hr_job;

typedef struct {
    enum { HR_SOLVED, HR_SOLVE_NO_MEMORY, HR_SOLVE_BAD_POSE } status;
    ptrdiff_t frame; /* of the first bad pose */
    int32_t bone;
} hr_outcome;

/* Scratch is a few blocks of frames per thread, however long the clip is. */
hr_outcome hr_solve(const hr_program *program, const hr_job *job);
