#include "math/geometry.h"

hr_vec hr_any_orthogonal(hr_vec v) {
    return hr_unit(hr_cross(v, fabs(v.x) < 0.7 ? HR_AXIS_X : HR_AXIS_Y));
}

hr_quat hr_swing(hr_vec from, hr_vec to, hr_vec half_turn_axis) {
    from = hr_unit(from);
    to = hr_unit(to);
    hr_vec axis = hr_cross(from, to);
    if (hr_length(axis) > 1e-9) {
        return hr_about(hr_unit(axis), hr_angle_between(from, to));
    }
    if (hr_dot(from, to) >= 0) {
        return HR_IDENTITY;
    }
    axis = hr_reject(hr_unit(half_turn_axis), from);
    return hr_about(hr_length(axis) > 1e-6 ? hr_unit(axis) : hr_any_orthogonal(from), HR_PI);
}

hr_quat hr_from_axes(hr_vec x, hr_vec y, hr_vec z) {
    /* Each row is the quaternion times one of its components; the largest is the most exact. */
    const hr_quat rows[] = {
        {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    const double diagonal[] = {rows[0].x, rows[1].y, rows[2].z, rows[3].w};
    int best = 3;
    for (int row = 0; row < 3; row++) {
        if (diagonal[row] > diagonal[best]) {
            best = row;
        }
    }
    return hr_normalize(rows[best]);
}

hr_vec hr_nearest_axis(hr_vec direction) {
    double x = fabs(direction.x), y = fabs(direction.y), z = fabs(direction.z);
    if (y >= x && y >= z) {
        return hr_scale(HR_AXIS_Y, copysign(1, direction.y));
    }
    return z >= x ? hr_scale(HR_AXIS_Z, copysign(1, direction.z))
                  : hr_scale(HR_AXIS_X, copysign(1, direction.x));
}
