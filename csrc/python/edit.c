#include "python/binding.h"

#include "edit/features.h"
#include "edit/layouts.h"
#include "edit/mirror.h"
#include "edit/resample.h"
#include "edit/seam.h"
#include "edit/signs.h"

HR_FUNCTION(resample, hr_call *call) {
    hr_resampling job;
    hr_clip_poses(call, "source", HR_ANY_SIZE, &job.source);
    job.result = hr_writable_array(call, "result", hr_float_type(call, "source"),
                                   HR_SHAPE(HR_ANY_SIZE, job.source.bones, HR_POSE_WIDTH));
    job.frames = call->shape[0];
    job.step = hr_positive(call, "step");
    job.size = hr_positive(call, "size");
    hr_backend backend = hr_chosen_backend(call);
    ptrdiff_t frames = job.source.frames;
    hr_require(call, frames > 0 && (double)(job.frames - 1) * job.step <= (double)frames,
               "the result does not fit the source");
    double *scratch = hr_scratch(call, hr_resampling_scratch(&job) * sizeof *scratch);
    bool sound = true;
    HR_RUN(call, sound = HR_PICK_KERNEL(hr_resample, backend)(&job, scratch));
    return sound ? HR_RESULT_OF(call, "") : hr_fault(call, "s", "bad_pose");
}

HR_FUNCTION(mirror, hr_call *call) {
    int type = hr_float_type(call, "poses");
    hr_mirroring job = {.is_double = type == NPY_FLOAT64};
    job.poses = hr_array(call, "poses", type, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH));
    job.frames = call->shape[0], job.bones = call->shape[1];
    job.result =
        hr_writable_array(call, "result", type, HR_SHAPE(job.frames, job.bones, HR_POSE_WIDTH));
    job.maps = hr_array(call, "maps", type, HR_SHAPE(job.bones, 8, 4));
    job.sources = hr_bone_numbers(call, "sources", job.bones, job.bones);
    hr_backend backend = hr_chosen_backend(call);
    bool sound = true;
    HR_RUN(call, sound = HR_PICK_KERNEL(hr_mirror, backend)(&job));
    return sound ? HR_RESULT_OF(call, "") : hr_fault(call, "s", "bad_pose");
}

HR_FUNCTION(settle_signs, hr_call *call) {
    int type = hr_float_type(call, "poses");
    void *poses =
        hr_writable_array(call, "poses", type, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH));
    ptrdiff_t frames = call->shape[0], bones = call->shape[1];
    hr_backend backend = hr_chosen_backend(call);
    HR_RUN(call,
           HR_PICK_KERNEL(hr_settle_signs, backend)(poses, frames, bones, type == NPY_FLOAT64));
    return HR_RESULT_OF(call, "");
}

HR_FUNCTION(measure_seam, hr_call *call) {
    hr_seam_job job = {.tree = hr_hierarchy(call)};
    hr_clip_poses(call, "poses", job.tree.bones, &job.poses);
    job.joints = hr_bone_numbers(call, "joints", HR_ANY_SIZE, job.tree.bones);
    job.joint_count = call->shape[0];
    job.hips = (int32_t)hr_integer(call, "hips", -1, job.tree.bones - 1);
    job.up = hr_vector(call, "up");
    job.meters_per_unit = hr_positive(call, "meters_per_unit");
    hr_require(call, job.poses.frames >= 2, "there is no seam");
    hr_seam seam = {0};
    HR_RUN(call, seam = hr_measure_seam(&job));
    return HR_RESULT_OF(call, "ddO", seam.widest, seam.stride,
                        seam.stops_short ? Py_True : Py_False);
}

static const char *const LAYOUTS[HR_LAYOUT_COUNT] = {
    [HR_XYZW] = "xyzw",
    [HR_WXYZ] = "wxyz",
    [HR_MATRIX] = "matrix",
    [HR_AXIS_ANGLE] = "axis_angle",
    [HR_6D_COLUMNS] = "6d_columns",
    [HR_6D_ROWS] = "6d_rows",
    [HR_6D_INTERLEAVED] = "6d_interleaved",
};

static void *read_rows(hr_call *call, const char *name, int type, hr_shape shape, bool writable) {
    return writable ? hr_writable_array(call, name, type, shape)
                    : (void *)hr_array(call, name, type, shape);
}

static ptrdiff_t to_layout(const hr_layout_job *job, hr_backend backend) {
    bool is_done = !job->is_double && HR_PICK_KERNEL(hr_floats_to_layout, backend)(job);
    return is_done ? -1 : hr_poses_to_layout(job);
}

HR_FUNCTION(convert_layout, hr_call *call) {
    hr_layout_job job = {.layout = hr_choice(call, "layout", LAYOUTS, HR_LAYOUT_COUNT)};
    bool to_poses = hr_flag(call, "to_poses");
    int type = hr_float_type(call, "poses");
    job.is_double = type == NPY_FLOAT64;
    job.poses = read_rows(call, "poses", type, HR_SHAPE(HR_ANY_SIZE, HR_POSE_WIDTH), to_poses);
    job.count = call->shape[0];
    job.rotations = read_rows(call, "rotations", type,
                              HR_SHAPE(job.count, hr_layout_width(job.layout)), !to_poses);
    hr_backend backend = hr_chosen_backend(call);
    ptrdiff_t bad = -1;
    HR_RUN(call, bad = to_poses ? hr_layout_to_poses(&job) : to_layout(&job, backend));
    return bad < 0 ? HR_RESULT_OF(call, "") : hr_fault(call, "sn", "bad_rotation", bad);
}

HR_FUNCTION(encode_features, hr_call *call) {
    hr_feature_job job = {.tree = hr_hierarchy(call)};
    int32_t bones = job.tree.bones;
    hr_clip_poses(call, "poses", bones, &job.poses);
    job.hips = (int32_t)hr_integer(call, "hips", 0, bones - 1);
    job.hangs = hr_array(call, "hangs", NPY_BOOL, HR_SHAPE(bones));
    job.left = hr_vector(call, "left");
    job.forward = hr_vector(call, "forward");
    job.space_from_world = hr_rotation(call, "space_from_world");
    job.meters_per_unit = hr_positive(call, "meters_per_unit");
    job.fps = hr_positive(call, "fps");
    job.features =
        hr_writable_array(call, "features", NPY_FLOAT32, HR_SHAPE(job.poses.frames, HR_ANY_SIZE));
    job.width = call->shape[1];
    hr_require(call, job.width >= hr_feature_columns(bones), "the rows are too short");
    hr_backend backend = hr_chosen_backend(call);
    void *scratch = hr_scratch(call, hr_features_scratch_bytes(bones));
    bool sound = true;
    HR_RUN(call, sound = HR_PICK_KERNEL(hr_encode_features, backend)(&job, scratch));
    return sound ? HR_RESULT_OF(call, "") : hr_fault(call, "s", "bad_pose");
}

const hr_exports hr_edit_exports = {.functions = (PyMethodDef[]){HR_METHOD(resample),
                                                                 HR_METHOD(mirror),
                                                                 HR_METHOD(settle_signs),
                                                                 HR_METHOD(measure_seam),
                                                                 HR_METHOD(convert_layout),
                                                                 HR_METHOD(encode_features),
                                                                 {0}}};
