/* Whittaker's smoother. Each column y becomes the s that minimises
 *
 *     sum weight[i] (s[i] - y[i])^2  +  stiffness sum (difference of s, of some order)[i]^2
 *
 * It has no lag, needs no padding at the ends, and costs the same however stiff it is. The banded
 * system is factored once as L D L', and then solved for all columns in one sweep each way. */
#include "math/lanes.h"
#include "repair/repair.h"

enum { BAND = HR_HIGHEST_ORDER };
static const double DIFFERENCES[BAND + 1][2 * BAND + 1] = {
    {1}, {1, -1}, {1, -2, 1}, {1, -3, 3, -1}};

typedef struct {
    double inverse;    /* of D */
    double left[BAND]; /* of L's diagonal, the nearest first */
} factor;

/* The entry of the differences' normal matrix that is `back` to the left of row i's diagonal. */
static double penalty(const hr_smoothing *job, ptrdiff_t i, int back) {
    const double *taps = DIFFERENCES[job->order];
    double sum = 0;
    for (int tap = back; tap <= job->order; tap++) {
        bool fits = i - tap >= 0 && i - tap + job->order < job->frames;
        sum += fits ? taps[tap] * taps[tap - back] : 0;
    }
    return sum * job->stiffness;
}

static void factorize(const hr_smoothing *job, factor *rows) {
    factor a = {0}, b = a, c = a; /* the three rows above */
    double band[BAND + 1] = {0};
    for (ptrdiff_t i = 0; i < job->frames; i++) {
        for (int back = 0; back <= BAND && (i <= BAND || i + BAND >= job->frames); back++) {
            band[back] = penalty(job, i, back);
        }
        double far = band[3], middle = band[2] - far * b.left[0];
        double near = band[1] - middle * a.left[0] - far * a.left[1];
        factor row = {0, {near * a.inverse, middle * b.inverse, far * c.inverse}};
        double rest = band[0] + (job->weights ? job->weights[i] : 1) - far * row.left[2];
        row.inverse = 1 / (rest - middle * row.left[1] - near * row.left[0]);
        c = b;
        b = a;
        a = rows[i] = row;
    }
    memset(rows + job->frames, 0, BAND * sizeof *rows);
}

/* Keeps a decaying value out of the slow denormal range. */
HR_INLINE double flushed(double value) {
    return value + 1e-9 - 1e-9;
}

/* Works on each column's change from its first value, so that a constant one stays exactly so. */
HR_INLINE void solve(const hr_smoothing *job, ptrdiff_t width, const factor *rows,
                     double *restrict origin, double *restrict a, double *restrict b,
                     double *restrict c) {
    for (ptrdiff_t k = 0; k < width; k++) {
        origin[k] = job->rows[k];
        a[k] = b[k] = c[k] = 0;
    }
    for (ptrdiff_t i = 0; i < job->frames; i++) {
        float *row = job->rows + i * width;
        double weight = job->weights ? job->weights[i] : 1;
        factor its = rows[i];
        for (ptrdiff_t k = 0; k < width; k++) {
            double known = (row[k] - origin[k]) * weight - its.left[2] * c[k] - its.left[1] * b[k];
            c[k] = b[k];
            b[k] = a[k];
            a[k] = flushed(known) - its.left[0] * a[k];
            row[k] = (float)(a[k] * its.inverse);
        }
    }
    for (ptrdiff_t i = job->frames - 1; i >= 0; i--) {
        float *row = job->rows + i * width;
        double near = rows[i + 1].left[0], middle = rows[i + 2].left[1], far = rows[i + 3].left[2];
        for (ptrdiff_t k = 0; k < width; k++) {
            double known = row[k] - far * c[k] - middle * b[k];
            c[k] = b[k];
            b[k] = a[k];
            a[k] = flushed(known) - near * a[k];
            row[k] = (float)(a[k] + origin[k]);
        }
    }
}

void HR_KERNEL(hr_smooth_rows)(const hr_smoothing *job, void *scratch) {
    assert(job->order >= 1 && job->order <= HR_HIGHEST_ORDER);
    ptrdiff_t width = job->width;
    factor *rows = scratch;
    double *state = (double *)(rows + job->frames + BAND);
    if (job->frames > job->order) {
        factorize(job, rows);
        solve(job, width, rows, state, state + width, state + 2 * width, state + 3 * width);
    }
}
