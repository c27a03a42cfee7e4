#include "python/binding.h"

#include "skeleton/world.h"

static void doubles_to_world(const hr_tree *tree, hr_pose *poses, npy_intp frames) {
    for (npy_intp frame = 0; frame < frames; frame++) {
        hr_to_world(tree, poses + frame * tree->bones);
    }
}

HR_FUNCTION(to_world, hr_call *call) {
    hr_tree tree = hr_hierarchy(call);
    int type = hr_float_type(call, "poses");
    void *poses =
        hr_writable_array(call, "poses", type, HR_SHAPE(HR_ANY_SIZE, tree.bones, HR_POSE_WIDTH));
    npy_intp frames = call->shape[0];
    hr_backend backend = hr_chosen_backend(call);
    if (type == NPY_FLOAT32) {
        void *scratch = hr_scratch(call, hr_world_scratch_bytes(&tree));
        HR_RUN(call, HR_PICK_KERNEL(hr_frames_to_world, backend)(&tree, poses, frames, scratch));
    } else {
        HR_RUN(call, doubles_to_world(&tree, poses, frames));
    }
    return HR_RESULT_OF(call, "");
}

const hr_exports hr_kinematics_exports = {.functions = (PyMethodDef[]){HR_METHOD(to_world), {0}}};
