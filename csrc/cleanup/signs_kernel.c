/* The last step on a block: it settles the signs, and fetches the next block on the way. */
#include "cleanup/edits.h"
#include "skeleton/lanes_signs.h"

void HR_KERNEL(hr_align_signs)(const void *state, const hr_run *run, hr_block block) {
    (void)state;
    /* A block may be a copy, so the frame before its first row is only in the target. */
    const float *own =
        block.first % HR_MAX_LANES ? block.poses : run->job->target + block.first * block.stride;
    hr_settle_rows(block.poses, block.first > 0 ? own - block.stride : NULL, HR_LANES,
                   block.stride / HR_POSE_WIDTH);
}
