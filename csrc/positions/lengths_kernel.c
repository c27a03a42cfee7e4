#include "positions/lengths.h"

#include "math/selection.h"
#include "positions/lanes_sticks.h"

static const float LARGEST_SQUARE = 1e30f; /* leaves room for products of two lengths */

static hr_lanes squared_distance(hr_vecs a, hr_vecs b) {
    hr_vecs between = hr_vecs_sub(a, b);
    return hr_vecs_dot(between, between);
}

bool HR_KERNEL(hr_median_lengths)(const hr_sticks *figure, float *scratch, double *lengths) {
    ptrdiff_t padded = hr_padded_frames(figure);
    assert(figure->frames > 0 && figure->role[0] == HR_HIPS);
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
            hr_quantile squares =
                HR_KERNEL(hr_find_quantile)(scratch + figure->joint[role].bone * padded,
                                            figure->frames, 0.5, scratch + figure->bones * padded);
            lengths[role] = (sqrt(squares.below) + sqrt(squares.above)) / 2;
        }
    }
    return true;
}
