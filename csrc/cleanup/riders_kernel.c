/* Moves riders (IK markers, and mapped bones that hang outside their limb) onto the working
 * hierarchy, and back. Between the two, their rows hold poses relative to their carriers. */
#include "cleanup/block.h"

void HR_KERNEL(hr_attach_riders)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        hr_block block = hr_block_of(span, offset);
        const hr_placed *world = hr_place_set(work, &plan->real, block);
        for (const hr_rider *rider = plan->rider; rider < plan->rider + plan->riders; rider++) {
            if (rider->fixed) {
                hr_put_constant(block, rider->bone, rider->offset);
            } else {
                hr_put_bone(&plan->real, block, rider->bone, world[rider->real_carrier_slot],
                            world[rider->real_slot]);
            }
        }
    }
}

void HR_KERNEL(hr_release_riders)(const hr_work *work, hr_span span) {
    const hr_cleanup_plan *plan = work->plan;
    for (ptrdiff_t offset = 0; offset < span.frames; offset += HR_LANES) {
        hr_block block = hr_block_of(span, offset);
        const hr_placed *world = hr_place_set(work, &plan->working, block);
        for (const hr_rider *rider = plan->rider; rider < plan->rider + plan->riders; rider++) {
            hr_put_bone(&plan->working, block, rider->bone, world[rider->working_parent_slot],
                        world[rider->working_slot]);
        }
    }
}
