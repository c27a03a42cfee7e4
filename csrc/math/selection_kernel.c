/* A sample brackets the quantile. One pass then counts the values outside the bracket and keeps
 * those inside, and selection runs on these few alone. If the sample misled, all are kept. */
#include "math/selection.h"

#include "math/lanes.h"

enum { SAMPLE = 1024, CHUNK = 512 };
static const double MARGIN_DEVIATIONS = 3.5; /* of the quantile's rank in the sample */

/* The values in sorted order are: those under `low`, ties with it, `inside`, ties with `high`. */
typedef struct {
    float low, high;
    ptrdiff_t under_low, up_to_low, up_to_high, inside;
} bracket;

static bracket sampled_bracket(const float *values, ptrdiff_t count, double share) {
    bracket around = {.low = -INFINITY, .high = INFINITY};
    if (count < (ptrdiff_t)4 * SAMPLE) {
        return around;
    }
    float sample[SAMPLE];
    uint32_t state = 1;
    ptrdiff_t step = count / SAMPLE, rank = (ptrdiff_t)(share * SAMPLE);
    ptrdiff_t margin = 1 + (ptrdiff_t)(MARGIN_DEVIATIONS * sqrt(SAMPLE * share * (1 - share)));
    for (ptrdiff_t i = 0; i < SAMPLE; i++) {
        sample[i] = values[i * count / SAMPLE + hr_random_below(&state, step)];
    }
    if (rank >= margin) {
        around.low = hr_select_rank(sample, SAMPLE, rank - margin);
    }
    if (rank + margin < SAMPLE) {
        around.high = hr_select_rank(sample, SAMPLE, rank + margin);
    }
    return around;
}

static ptrdiff_t count_of(hr_mask negated_counts) {
    int32_t lanes[HR_LANES];
    memcpy(lanes, &negated_counts, sizeof lanes);
    ptrdiff_t count = 0;
    for (int lane = 0; lane < HR_LANES; lane++) {
        count -= lanes[lane];
    }
    return count;
}

/* `count` is at most CHUNK. Only vectors with a value inside are looked at one value at a time. */
static void sift(const float *values, ptrdiff_t count, bracket *around, float *kept) {
    float low = around->low, high = around->high;
    hr_mask under_low = {0}, over_low = {0}, over_high = {0};
    ptrdiff_t whole = count - count % HR_LANES, hits = 0, inside = around->inside;
    int32_t hit[CHUNK + 1];
    for (ptrdiff_t i = 0; i < whole; i += HR_LANES) {
        hr_lanes lanes = hr_load(values + i);
        hr_mask over = hr_less(hr_splat(low), lanes);
        under_low += hr_less(lanes, hr_splat(low));
        over_low += over;
        over_high += hr_less(hr_splat(high), lanes);
        hit[hits] = (int32_t)i;
        hits += hr_any(over & hr_less(lanes, hr_splat(high)));
    }
    for (ptrdiff_t i = 0; i < hits; i++) {
        for (int lane = 0; lane < HR_LANES; lane++) {
            float value = kept[inside] = values[hit[i] + lane];
            inside += (low < value) & (value < high);
        }
    }
    around->under_low += count_of(under_low);
    around->up_to_low += whole - count_of(over_low);
    around->up_to_high += whole - count_of(over_high);
    for (ptrdiff_t i = whole; i < count; i++) {
        float value = kept[inside] = values[i];
        inside += low < value && value < high;
        around->under_low += value < low;
        around->up_to_low += value <= low;
        around->up_to_high += value <= high;
    }
    around->inside = inside;
}

static float value_of_rank(const bracket *around, float *kept, ptrdiff_t rank) {
    rank -= around->up_to_low;
    if (rank < 0) {
        return around->low;
    }
    return rank < around->inside ? hr_select_rank(kept, around->inside, rank) : around->high;
}

/* Follows value_of_rank for the rank before, which left the greater values behind that one. */
static float value_of_next_rank(const bracket *around, const float *kept, ptrdiff_t rank) {
    rank -= around->up_to_low;
    float least = rank < 0 ? around->low : around->high;
    for (ptrdiff_t at = rank; rank >= 0 && at < around->inside; at++) {
        least = kept[at] < least ? kept[at] : least;
    }
    return least;
}

hr_quantile HR_KERNEL(hr_find_quantile)(const float *values, ptrdiff_t count, double share,
                                        float *kept) {
    assert(count > 0 && share >= 0 && share <= 1);
    double place = share * (double)(count - 1);
    ptrdiff_t rank = (ptrdiff_t)place, next = rank + (place > (double)rank);
    bracket around = sampled_bracket(values, count, share);
    for (int attempt = 0; attempt < 2; attempt++) {
        for (ptrdiff_t first = 0; first < count; first += CHUNK) {
            sift(values + first, count - first < CHUNK ? count - first : CHUNK, &around, kept);
        }
        if (around.under_low <= rank && next < around.up_to_high) {
            double below = value_of_rank(&around, kept, rank);
            double above = next > rank ? value_of_next_rank(&around, kept, next) : below;
            return (hr_quantile){below, above, place - (double)rank};
        }
        around = (bracket){.low = -INFINITY, .high = INFINITY};
    }
    return (hr_quantile){NAN, NAN, 0};
}
