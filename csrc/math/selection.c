/* Quickselect with a random pivot. */
#include "math/selection.h"

/* Moves the values that pass to the front, without a branch on them. Returns how many passed. */
static inline ptrdiff_t partition(float *values, ptrdiff_t count, float pivot, bool or_equal) {
    ptrdiff_t passed = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[passed];
        values[passed] = value;
        passed += or_equal ? !(value > pivot) : value < pivot;
    }
    return passed;
}

float hr_select_rank(float *values, ptrdiff_t count, ptrdiff_t rank) {
    assert(rank >= 0 && rank < count);
    uint32_t state = 1;
    while (count > 1) {
        float pivot = values[hr_random_below(&state, count)];
        ptrdiff_t passed = partition(values, count, pivot, false);
        if (rank < passed) {
            count = passed;
            continue;
        }
        if (passed == 0) {
            passed = partition(values, count, pivot, true);
            if (rank < passed) {
                return pivot;
            }
        }
        values += passed;
        count -= passed;
        rank -= passed;
    }
    return values[0];
}
