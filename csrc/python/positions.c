#include "python/binding.h"

#include "positions/anatomy.h"
#include "positions/fit.h"
#include "positions/lengths.h"

static bool is_sound(const hr_sticks *figure) {
    uint64_t bones_seen = 0;
    for (int role = 0; role < HR_ROLES; role++) {
        hr_stick_joint joint = figure->joint[role];
        if (joint.bone == HR_ABSENT) {
            continue;
        }
        bool hangs = joint.parent >= 0 && joint.parent < role && hr_has_joint(figure, joint.parent);
        if (joint.bone < 0 || joint.bone >= figure->bones || bones_seen >> joint.bone & 1 ||
            joint.column < 0 || joint.column >= figure->columns || !(hangs || role == HR_HIPS)) {
            return false;
        }
        bones_seen |= (uint64_t)1 << joint.bone;
    }
    for (int side = 0; side < HR_SIDES; side++) {
        if (!hr_has_joint(figure, hr_limb_role(side, HR_UPPER_LEG)) ||
            !hr_has_joint(figure, hr_limb_role(side, HR_UPPER_ARM))) {
            return false;
        }
    }
    return figure->frames > 0;
}

static hr_sticks read_figure(hr_call *call) {
    hr_sticks figure = {.joint = hr_array(call, "joints", NPY_INT32, HR_SHAPE(HR_ROLES, 3))};
    figure.positions =
        hr_array(call, "positions", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE, 3));
    figure.frames = call->shape[0];
    figure.columns = call->shape[1];
    for (int role = 0; figure.joint && role < HR_ROLES; role++) {
        if (hr_has_joint(&figure, role)) {
            figure.role[figure.bones++] = role;
        }
    }
    hr_require(call, figure.joint && is_sound(&figure), "the joints form no figure");
    return figure;
}

HR_FUNCTION(median_lengths, hr_call *call) {
    hr_sticks figure = read_figure(call);
    double *lengths = hr_writable_array(call, "lengths", NPY_FLOAT64, HR_SHAPE(HR_ROLES));
    hr_backend backend = hr_chosen_backend(call);
    size_t floats = (size_t)((figure.bones + 1) * hr_padded_frames(&figure) + 1);
    float *scratch = hr_scratch(call, floats * sizeof *scratch);
    bool sound = true;
    HR_RUN(call, sound = HR_PICK_KERNEL(hr_median_lengths, backend)(&figure, scratch, lengths));
    return sound ? HR_RESULT_OF(call, "") : hr_fault(call, "s", "bad_position");
}

HR_FUNCTION(find_bearing, hr_call *call) {
    hr_sticks figure = read_figure(call);
    hr_bearing b = {0};
    HR_RUN(call, b = hr_find_bearing(&figure));
    return HR_RESULT_OF(call, "(ddd)dd", b.axis.x, b.axis.y, b.axis.z, b.knees, b.toes);
}

HR_FUNCTION(fit_poses, hr_call *call) {
    hr_sticks figure = read_figure(call);
    hr_anatomy anatomy = {.lengths = hr_array(call, "lengths", NPY_FLOAT64, HR_SHAPE(HR_ROLES))};
    anatomy.directions = hr_array(call, "directions", NPY_FLOAT64, HR_SHAPE(HR_ROLES, 3));
    anatomy.is_known = hr_flag(call, "is_known");
    anatomy.up = hr_vector(call, "up");
    hr_stick_rules rules;
    hr_fit_job job = {.figure = &figure, .rules = &rules, .fps = hr_positive(call, "fps")};
    job.keep_positions = hr_flag(call, "keep_positions");
    hr_pose *stance =
        hr_writable_array(call, "stance", NPY_FLOAT64, HR_SHAPE(figure.bones, HR_POSE_WIDTH));
    job.poses = hr_writable_array(call, "poses", NPY_FLOAT32,
                                  HR_SHAPE(figure.frames, figure.bones, HR_POSE_WIDTH));
    hr_backend backend = hr_chosen_backend(call);
    job.scratch = hr_scratch(call, (size_t)hr_padded_frames(&figure) * sizeof *job.scratch);
    HR_RUN(call, hr_find_anatomy(&figure, &anatomy, &rules, stance));
    HR_RUN(call, HR_PICK_KERNEL(hr_fit_poses, backend)(&job));
    return HR_RESULT_OF(call, "");
}

const hr_exports hr_positions_exports = {
    .functions = (PyMethodDef[]){
        HR_METHOD(median_lengths), HR_METHOD(find_bearing), HR_METHOD(fit_poses), {0}}};
