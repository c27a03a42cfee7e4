/* Reads a block of frames of a figure into lanes. For kernels only. */
#pragma once

#include "math/lanes_transpose.h"
#include "positions/sticks.h"

/* Fills `points` [HR_ROLES] for the roles that the figure has. Lanes past the end repeat the last
 * frame. */
static inline void hr_load_sticks(const hr_sticks *figure, ptrdiff_t first, hr_vecs *points) {
    ptrdiff_t stride = figure->columns * 3;
    /* A load reads one float past its joint, so the last block goes through a copy. */
    bool is_last = first + HR_LANES >= figure->frames;
    for (int i = 0; i < figure->bones; i++) {
        int role = figure->role[i];
        const float *joint = figure->positions + (ptrdiff_t)figure->joint[role].column * 3;
        if (!is_last) {
            points[role] = hr_load_positions(joint + first * stride, stride);
            continue;
        }
        float copy[HR_LANES * 4] = {0};
        for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
            ptrdiff_t frame = first + lane < figure->frames ? first + lane : figure->frames - 1;
            memcpy(copy + lane * 4, joint + frame * stride, 3 * sizeof *joint);
        }
        points[role] = hr_load_positions(copy, 4);
    }
}
