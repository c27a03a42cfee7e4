#include "skeleton/kinematics.h"

void hr_to_world(const hr_tree *tree, hr_pose *poses) {
    for (int32_t step = 0; step < tree->bones; step++) {
        int32_t bone = tree->order[step], parent = tree->parent[bone];
        assert(bone >= 0 && bone < tree->bones && parent < tree->bones);
        hr_pose local = {poses[bone].position, hr_normalize(poses[bone].rotation)};
        poses[bone] = parent < 0 ? local : hr_compose(poses[parent], local);
    }
}
