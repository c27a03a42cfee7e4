/* Moves riders (IK markers, and mapped bones that hang outside their limb) onto the working
 * hierarchy, and back. Between the two, their rows hold poses relative to their carriers. */
#include "cleanup/edits.h"

void HR_KERNEL(hr_attach_riders)(const void *state, const hr_run *run, hr_block block) {
    (void)state;
    const hr_cleanup_plan *plan = run->plan;
    const hr_poses *world = hr_place_set(run, &plan->real, block, false);
    for (const hr_rider *rider = plan->rider; rider < plan->rider + plan->riders; rider++) {
        if (rider->fixed) {
            hr_put_constant(block, rider->bone, rider->offset);
        } else {
            hr_put_bone(&plan->real, block, rider->bone, world[rider->real_carrier_slot],
                        world[rider->real_slot]);
        }
    }
}

void HR_KERNEL(hr_release_riders)(const void *state, const hr_run *run, hr_block block) {
    (void)state;
    const hr_cleanup_plan *plan = run->plan;
    const hr_poses *world = hr_place_set(run, &plan->working, block, false);
    for (const hr_rider *rider = plan->rider; rider < plan->rider + plan->riders; rider++) {
        hr_put_bone(&plan->working, block, rider->bone, world[rider->working_parent_slot],
                    world[rider->working_slot]);
    }
}
