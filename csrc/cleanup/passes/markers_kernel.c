/* IK markers ride on their hand or foot: at their offset in the rest, or where a copy has them. */
#include "cleanup/pass.h"

static const char *plan(void *state, const hr_planning *planning) {
    (void)state;
    const hr_cleanup_request *request = planning->request;
    bool found = false;
    for (int32_t bone = 0; bone < planning->plan->bones; bone++) {
        if (request->marked[bone] >= 0 && !hr_leads_to_a_role(planning, bone)) {
            found |= hr_add_rider(planning, bone, request->marked[bone], !request->copied);
        }
    }
    return found ? NULL : "the target has no IK markers";
}

const hr_pass HR_KERNEL(hr_markers_pass) = {.plan = plan};
