#include "python/binding.h"

#include "repair/repair.h"

HR_FUNCTION(trace_points, hr_call *call) {
    hr_tracing job = {.body = hr_body_handle(call, "body")};
    if (!job.body) {
        return NULL;
    }
    int32_t bones = job.body->rig.tree.bones;
    float *poses =
        hr_writable_array(call, "poses", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, bones, HR_POSE_WIDTH));
    ptrdiff_t frames = call->shape[0];
    hr_pack_poses(&job.poses, poses, frames, bones);
    job.bone = hr_bone_numbers(call, "bones", HR_ANY_SIZE, bones);
    job.points = call->shape[0];
    job.offset = hr_array(call, "offsets", NPY_FLOAT64, HR_SHAPE(job.points, 3));
    job.tracks =
        hr_writable_array(call, "tracks", NPY_FLOAT32, HR_SHAPE(job.points, 3, HR_ANY_SIZE));
    job.stride = call->shape[2];
    job.faults = hr_writable_array(call, "faults", NPY_FLOAT32, HR_SHAPE(job.stride));
    hr_require(call, job.stride >= frames + HR_MAX_LANES, "the tracks are too short");
    hr_backend backend = hr_chosen_backend(call);
    void *scratch = hr_scratch(call, hr_tracing_scratch_bytes(&job));
    HR_RUN(call, HR_PICK_KERNEL(hr_trace_points, backend)(&job, scratch));
    return HR_RESULT_OF(call, "");
}

HR_FUNCTION(measure_leaps, hr_call *call) {
    const float *tracks =
        hr_array(call, "tracks", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, 3, HR_ANY_SIZE));
    ptrdiff_t points = call->shape[0], stride = call->shape[2];
    float *leaps = hr_writable_array(call, "leaps", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE));
    ptrdiff_t frames = call->shape[0] + 1;
    hr_require(call, frames >= 3 && frames <= stride, "the leaps do not fit the tracks");
    hr_backend backend = hr_chosen_backend(call);
    HR_RUN(call, HR_PICK_KERNEL(hr_measure_leaps, backend)(tracks, points, stride, frames, leaps));
    return HR_RESULT_OF(call, "");
}

HR_FUNCTION(smooth_rows, hr_call *call) {
    hr_smoothing job = {
        .rows = hr_writable_array(call, "rows", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE))};
    job.frames = call->shape[0];
    job.width = call->shape[1];
    if (hr_given(call, "weights")) {
        job.weights = hr_array(call, "weights", NPY_FLOAT32, HR_SHAPE(job.frames));
    }
    job.order = (int)hr_integer(call, "order", 1, HR_HIGHEST_ORDER);
    job.stiffness = hr_positive(call, "stiffness");
    hr_backend backend = hr_chosen_backend(call);
    void *scratch = hr_scratch(call, hr_smoothing_scratch_bytes(&job));
    HR_RUN(call, HR_PICK_KERNEL(hr_smooth_rows, backend)(&job, scratch));
    return HR_RESULT_OF(call, "");
}

const hr_exports hr_repair_exports = {
    .functions = (PyMethodDef[]){
        HR_METHOD(trace_points), HR_METHOD(measure_leaps), HR_METHOD(smooth_rows), {0}}};
