/* Works in double precision whatever the arrays hold. Matrices and 6D values are made orthonormal
 * by Gram-Schmidt, first vector first, as the models that emit them do. */
#include "edit/layouts.h"

#include "math/geometry.h"

/* Where the three numbers of a layout's first two basis vectors lie. */
typedef struct {
    int width, first, second, step;
} placement;

static const placement PLACEMENTS[HR_LAYOUT_COUNT] = {
    [HR_XYZW] = {4, 0, 0, 0},           [HR_WXYZ] = {4, 0, 0, 0},       [HR_MATRIX] = {9, 0, 1, 3},
    [HR_AXIS_ANGLE] = {3, 0, 0, 0},     [HR_6D_COLUMNS] = {6, 0, 3, 1}, [HR_6D_ROWS] = {6, 0, 3, 1},
    [HR_6D_INTERLEAVED] = {6, 0, 1, 2},
};
static const double LEAST_SINE = 1e-7; /* between two basis vectors that still span a plane */
static const hr_quat NO_ROTATION = {0, 0, 0, 0};

int hr_layout_width(hr_layout layout) {
    return PLACEMENTS[layout].width;
}

static void read_numbers(const void *array, bool is_double, ptrdiff_t at, int count, double *to) {
    for (int i = 0; i < count; i++) {
        to[i] = is_double ? ((const double *)array)[at + i] : ((const float *)array)[at + i];
    }
}

static void write_numbers(void *array, bool is_double, ptrdiff_t at, int count,
                          const double *from) {
    for (int i = 0; i < count; i++) {
        if (is_double) {
            ((double *)array)[at + i] = from[i];
        } else {
            ((float *)array)[at + i] = (float)from[i];
        }
    }
}

static hr_vec get_vector(const double *values, int at, int step) {
    return (hr_vec){values[at], values[at + step], values[at + 2 * step]};
}

static void put_vector(double *values, int at, int step, hr_vec v) {
    values[at] = v.x;
    values[at + step] = v.y;
    values[at + 2 * step] = v.z;
}

static bool make_unit(hr_quat *q) {
    double square = hr_quat_dot(*q, *q);
    *q = hr_normalize(*q);
    return square > 0 && isfinite(square);
}

static void encode(hr_layout layout, hr_quat q, double *values) {
    placement place = PLACEMENTS[layout];
    hr_vec axis = {q.x, q.y, q.z};
    if (layout == HR_XYZW || layout == HR_WXYZ) {
        put_vector(values, layout == HR_WXYZ, 1, axis);
        values[layout == HR_WXYZ ? 0 : 3] = q.w;
    } else if (layout == HR_AXIS_ANGLE) {
        put_vector(values, 0, 1,
                   hr_scale(hr_unit(axis), (q.w < 0 ? -1 : 1) * hr_rotation_angle(q)));
    } else {
        q = layout == HR_6D_ROWS ? hr_inverse(q) : q;
        hr_vec x = hr_rotate(q, HR_AXIS_X), y = hr_rotate(q, HR_AXIS_Y);
        put_vector(values, place.first, place.step, x);
        put_vector(values, place.second, place.step, y);
        if (layout == HR_MATRIX) {
            put_vector(values, 2, place.step, hr_cross(x, y));
        }
    }
}

static hr_quat decode_basis(hr_layout layout, const double *values) {
    placement place = PLACEMENTS[layout];
    hr_vec x = hr_unit(get_vector(values, place.first, place.step));
    hr_vec z = hr_cross(x, hr_unit(get_vector(values, place.second, place.step)));
    double sine = hr_length(z);
    double handedness = layout == HR_MATRIX ? hr_dot(z, get_vector(values, 2, place.step)) : 1;
    if (!(sine > LEAST_SINE && handedness > 0 && isfinite(handedness))) {
        return NO_ROTATION;
    }
    z = hr_scale(z, 1 / sine);
    hr_quat q = hr_from_axes(x, hr_cross(z, x), z);
    return layout == HR_6D_ROWS ? hr_inverse(q) : q;
}

static hr_quat decode(hr_layout layout, const double *values) {
    if (layout == HR_XYZW) {
        return (hr_quat){values[0], values[1], values[2], values[3]};
    }
    if (layout == HR_WXYZ) {
        return (hr_quat){values[1], values[2], values[3], values[0]};
    }
    if (layout == HR_AXIS_ANGLE) {
        hr_vec vector = get_vector(values, 0, 1);
        return hr_about(hr_unit(vector), hr_length(vector));
    }
    return decode_basis(layout, values);
}

ptrdiff_t hr_poses_to_layout(const hr_layout_job *job) {
    int width = hr_layout_width(job->layout);
    double values[HR_WIDEST_LAYOUT] = {0};
    for (ptrdiff_t entry = 0; entry < job->count; entry++) {
        read_numbers(job->poses, job->is_double, entry * HR_POSE_WIDTH + 3, 4, values);
        hr_quat q = decode(HR_XYZW, values);
        if (!make_unit(&q)) {
            return entry;
        }
        encode(job->layout, q, values);
        write_numbers(job->rotations, job->is_double, entry * width, width, values);
    }
    return -1;
}

ptrdiff_t hr_layout_to_poses(const hr_layout_job *job) {
    int width = hr_layout_width(job->layout);
    double values[HR_WIDEST_LAYOUT] = {0};
    for (ptrdiff_t entry = 0; entry < job->count; entry++) {
        read_numbers(job->rotations, job->is_double, entry * width, width, values);
        hr_quat q = decode(job->layout, values);
        if (!make_unit(&q)) {
            return entry;
        }
        encode(HR_XYZW, q, values);
        write_numbers(job->poses, job->is_double, entry * HR_POSE_WIDTH + 3, 4, values);
    }
    return -1;
}
