/* Sine, cosine and arctangent on lanes, good to a few float ulps. Each reduces its argument until
 * a short Taylor series is enough. */
#pragma once

#include "math/lanes.h"

#define HR_PI_F 3.14159265358979f
#define HR_DEGREES_PER_RADIAN (180 / HR_PI_F)

typedef struct {
    hr_lanes sin, cos;
} hr_sin_cos;

/* For angles within a million radians. */
HR_INLINE hr_sin_cos hr_sincos(hr_lanes radians) {
    /* Adding 1.5 * 2^23 rounds to a whole number, and leaves that number in the low bits. */
    const float rounder = 12582912.0f;
    hr_lanes shifted = radians * (2.0f / HR_PI_F) + rounder;
    hr_lanes quarters = shifted - rounder;
    /* pi / 2 in two parts; the first is short enough to multiply exactly. */
    hr_lanes x = (radians - quarters * 1.5703125f) - quarters * 4.83826794897e-4f;
    hr_lanes xx = x * x;
    hr_lanes s = -1.0f / 5040 + xx * (1.0f / 362880);
    s = x + x * xx * (-1.0f / 6 + xx * (1.0f / 120 + xx * s));
    hr_lanes c = -1.0f / 720 + xx * (1.0f / 40320);
    c = 1.0f + xx * (-0.5f + xx * (1.0f / 24 + xx * c));

    hr_mask quadrant = hr_bits(shifted);
    hr_mask odd = HR_AS_MASK((quadrant & 1) != 0);
    hr_mask sin_negative = HR_AS_MASK((quadrant & 2) != 0);
    return (hr_sin_cos){hr_times_sign(hr_select(odd, c, s), hr_from_bits(sin_negative)),
                        hr_times_sign(hr_select(odd, s, c), hr_from_bits(sin_negative ^ odd))};
}

/* 0 for (0, 0). */
HR_INLINE hr_lanes hr_atan2(hr_lanes y, hr_lanes x) {
    hr_lanes small = hr_min(hr_abs(x), hr_abs(y));
    hr_lanes large = hr_max(hr_max(hr_abs(x), hr_abs(y)), hr_splat(1e-37f));
    /* Past tan(pi / 8), measure from the diagonal instead. */
    hr_mask diagonal = hr_less(large * 0.41421356f, small);
    hr_lanes t =
        hr_select(diagonal, small - large, small) / hr_select(diagonal, small + large, large);
    hr_lanes tt = t * t;
    hr_lanes series = 1.0f / 9 + tt * (-1.0f / 11 + tt * (1.0f / 13 - tt * (1.0f / 15)));
    hr_lanes angle = t + t * tt * (-1.0f / 3 + tt * (1.0f / 5 + tt * (-1.0f / 7 + tt * series)));
    angle = hr_select(diagonal, angle + HR_PI_F / 4, angle);
    angle = hr_select(hr_less(hr_abs(x), hr_abs(y)), HR_PI_F / 2 - angle, angle);
    angle = hr_select(hr_less(x, hr_splat(0)), HR_PI_F - angle, angle);
    return hr_times_sign(angle, y);
}
