/* The AMC parser stays inside its arrays, and fills every frame that it counted. */
#include "text/amc.h"

#include <math.h>

#include "harness.h"

enum { BONES = 4, WIDTH = 10 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const hr_amc_bone table[BONES] = {
        {0, 1, 6, 1}, {1, 2, 7, 3}, {3, 1, 10, 0}, {4, 4, 0, 6}};
    int64_t last_seen[BONES];
    hr_amc job = {.text = (const char *)data,
                  .size = size,
                  .names = "aabcroot",
                  .table = table,
                  .bones = BONES,
                  .width = WIDTH,
                  .complete = size % 2,
                  .last_seen = last_seen};
    job.frames = hr_count_amc_frames(job.text, size);
    job.rows = allocate((size_t)job.frames * WIDTH, sizeof(float));
    hr_amc_outcome outcome = hr_parse_amc(&job);
    require(outcome.offset <= size, "a fault lies in the text");
    if (outcome.fault == HR_AMC_DONE) {
        require(outcome.frame + 1 == job.frames, "the frames were counted right");
        for (ptrdiff_t i = 0; i < job.frames * WIDTH; i++) {
            require(isfinite(job.rows[i]), "every number is finite");
        }
    }
    free(job.rows);
    return 0;
}
