/* Converts between xyzw quaternions and the rotation layouts that models consume. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "math/backend.h"

enum { HR_WIDEST_LAYOUT = 9 };

typedef enum {
    HR_XYZW,
    HR_WXYZ,
    HR_MATRIX,
    HR_AXIS_ANGLE,
    HR_6D_COLUMNS,
    HR_6D_ROWS,
    HR_6D_INTERLEAVED,
    HR_LAYOUT_COUNT
} hr_layout;

typedef struct {
    hr_layout layout;
    ptrdiff_t count;
    void *poses;     /* [count][7]; only the rotations are touched */
    void *rotations; /* [count][hr_layout_width(layout)] */
    bool is_double;  /* both arrays; otherwise float */
} hr_layout_job;

int hr_layout_width(hr_layout layout);

/* Each returns the index of the first entry that holds no rotation, or -1. */
ptrdiff_t hr_poses_to_layout(const hr_layout_job *job);
ptrdiff_t hr_layout_to_poses(const hr_layout_job *job);

/* As hr_poses_to_layout, for floats. False if it takes that function to finish the job. */
typedef bool hr_floats_to_layout_fn(const hr_layout_job *job);
HR_DECLARE_KERNEL(hr_floats_to_layout_fn, hr_floats_to_layout);
