/* Positive floats sort as their bits do, so a median is found by bisecting on those bits and
 * counting the values below. Unlike a partition, a count has no branches and moves nothing. */
#include "positions/lengths.h"

#include "positions/lanes_sticks.h"

static const float LARGEST_SQUARE = 1e30f; /* leaves room for products of two lengths */

typedef struct {
    float below, above; /* the nearest values under a pivot, and from the pivot up */
} neighbours;

static ptrdiff_t count_below(const float *values, ptrdiff_t padded, float pivot) {
    hr_mask counts = {0};
    for (ptrdiff_t at = 0; at < padded; at += 4 * (ptrdiff_t)HR_LANES) {
        for (ptrdiff_t part = 0; part < 4; part++) {
            counts -= hr_less(hr_load(values + at + part * HR_LANES), hr_splat(pivot));
        }
    }
    int32_t each[HR_LANES];
    memcpy(each, &counts, sizeof each);
    ptrdiff_t total = 0;
    for (int lane = 0; lane < HR_LANES; lane++) {
        total += each[lane];
    }
    return total;
}

static neighbours neighbours_of(const float *values, ptrdiff_t padded, float pivot) {
    hr_lanes below = hr_splat(0), above = hr_splat(INFINITY);
    for (ptrdiff_t at = 0; at < padded; at += HR_LANES) {
        hr_lanes value = hr_load(values + at);
        hr_mask is_below = hr_less(value, hr_splat(pivot));
        below = hr_max(below, hr_select(is_below, value, hr_splat(0)));
        above = hr_min(above, hr_select(is_below, hr_splat(INFINITY), value));
    }
    float belows[HR_LANES], aboves[HR_LANES];
    hr_store(belows, below);
    hr_store(aboves, above);
    neighbours found = {0, INFINITY};
    for (int lane = 0; lane < HR_LANES; lane++) {
        found.below = belows[lane] > found.below ? belows[lane] : found.below;
        found.above = aboves[lane] < found.above ? aboves[lane] : found.above;
    }
    return found;
}

typedef union {
    float value;
    int32_t bits;
} float_bits;

/* The padding holds infinities. */
static double median_of_roots(const float *squares, ptrdiff_t count, ptrdiff_t padded) {
    float_bits low = {neighbours_of(squares, padded, 0).above};
    float_bits high = {neighbours_of(squares, padded, INFINITY).below};
    ptrdiff_t under_low = 0;
    while (low.bits < high.bits && under_low < count / 2) {
        float_bits pivot = {.bits = low.bits + (high.bits - low.bits + 1) / 2};
        ptrdiff_t under = count_below(squares, padded, pivot.value);
        if (under <= count / 2) {
            low = pivot;
            under_low = under;
        } else {
            high.bits = pivot.bits - 1;
        }
    }
    neighbours middle = neighbours_of(squares, padded, low.value);
    bool between_two = count % 2 == 0 && under_low == count / 2;
    return (sqrt((double)middle.above) +
            sqrt((double)(between_two ? middle.below : middle.above))) /
           2;
}

static hr_lanes squared_distance(hr_vecs a, hr_vecs b) {
    hr_vecs between = hr_vecs_sub(a, b);
    return hr_vecs_dot(between, between);
}

bool HR_KERNEL(hr_median_lengths)(const hr_sticks *figure, float *scratch, double *lengths) {
    ptrdiff_t padded = hr_padded_frames(figure);
    hr_vecs points[HR_ROLES];
    for (ptrdiff_t first = 0; first < figure->frames; first += HR_LANES) {
        hr_load_sticks(figure, first, points);
        hr_mask good =
            hr_less(hr_splat(0), squared_distance(points[hr_limb_role(HR_LEFT, HR_UPPER_LEG)],
                                                  points[hr_limb_role(HR_RIGHT, HR_UPPER_LEG)]));
        for (int i = 1; i < figure->bones; i++) {
            int role = figure->role[i];
            hr_stick_joint joint = figure->joint[role];
            hr_lanes square = squared_distance(points[role], points[joint.parent]);
            good &= hr_less(square, hr_splat(LARGEST_SQUARE));
            hr_store(scratch + joint.bone * padded + first, square);
        }
        if (hr_any(~good)) {
            return false;
        }
    }
    for (int role = 0; role < HR_ROLES; role++) {
        lengths[role] = 0;
        if (role != HR_HIPS && hr_has_joint(figure, role)) {
            float *squares = scratch + figure->joint[role].bone * padded;
            for (ptrdiff_t at = figure->frames; at < padded; at++) {
                squares[at] = INFINITY;
            }
            lengths[role] = median_of_roots(squares, figure->frames, padded);
        }
    }
    return true;
}
