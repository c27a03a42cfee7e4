#include "python/binding.h"

#include "text/amc.h"
#include "text/channels.h"
#include "text/numbers.h"
#include "text/printing.h"
#include "text/survey.h"

/* What follows "start" in "text". */
static const char *read_text(hr_call *call, size_t *size, Py_ssize_t *start) {
    const char *text = hr_bytes(call, "text", size);
    *start = hr_integer(call, "start", 0, (Py_ssize_t)*size);
    *size -= (size_t)*start;
    return text ? text + *start : NULL;
}

HR_FUNCTION(count_words, hr_call *call) {
    hr_numbers numbers = {0};
    Py_ssize_t start;
    numbers.text = read_text(call, &numbers.size, &start);
    hr_backend backend = hr_chosen_backend(call);
    HR_RUN(call, HR_PICK_NARROW_KERNEL(hr_count_words, backend)(&numbers));
    return HR_RESULT_OF(call, "nn", (Py_ssize_t)numbers.words, (Py_ssize_t)numbers.lines);
}

HR_FUNCTION(parse_numbers, hr_call *call) {
    hr_numbers numbers = {0};
    Py_ssize_t start;
    numbers.text = read_text(call, &numbers.size, &start);
    numbers.values = hr_writable_array(call, "values", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE));
    numbers.words = (size_t)call->shape[0];
    numbers.line_ends = hr_writable_array(call, "line_ends", NPY_INT64, HR_SHAPE(HR_ANY_SIZE));
    numbers.lines = (size_t)call->shape[0];
    hr_backend backend = hr_chosen_backend(call);
    size_t stop = 0;
    HR_RUN(call, stop = HR_PICK_NARROW_KERNEL(hr_parse_numbers, backend)(&numbers));
    return HR_RESULT_OF(call, "n", start + (Py_ssize_t)stop);
}

HR_FUNCTION(count_amc_frames, hr_call *call) {
    size_t size;
    Py_ssize_t start, frames = 0;
    const char *text = read_text(call, &size, &start);
    HR_RUN(call, frames = hr_count_amc_frames(text, size));
    return HR_RESULT_OF(call, "n", frames);
}

static const char *const AMC_FAULTS[] = {
    [HR_AMC_UNKNOWN_BONE] = "unknown_bone", [HR_AMC_REPEATED_BONE] = "repeated_bone",
    [HR_AMC_BAD_NUMBER] = "bad_number",     [HR_AMC_WRONG_COUNT] = "wrong_count",
    [HR_AMC_MISSING_BONE] = "missing_bone", [HR_AMC_OUTSIDE_FRAMES] = "outside_frames",
};

HR_FUNCTION(parse_amc, hr_call *call) {
    hr_amc job = {0};
    size_t name_bytes;
    Py_ssize_t start;
    job.text = read_text(call, &job.size, &start);
    job.names = hr_bytes(call, "names", &name_bytes);
    job.table = hr_array(call, "table", NPY_INT32, HR_SHAPE(HR_ANY_SIZE, 4));
    job.bones = call->shape[0];
    job.complete = hr_flag(call, "complete");
    job.rows = hr_writable_array(call, "rows", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE));
    job.frames = call->shape[0];
    job.width = call->shape[1];
    job.last_seen = hr_writable_array(call, "last_seen", NPY_INT64, HR_SHAPE(job.bones));
    for (ptrdiff_t at = 0; at < job.bones; at++) {
        hr_amc_bone bone = job.table[at];
        hr_require(call,
                   (bone.name_start | bone.name_length | bone.column | bone.count) >= 0 &&
                       bone.name_length <= (ptrdiff_t)name_bytes - bone.name_start &&
                       bone.count <= job.width - bone.column,
                   "a name or a column is out of range");
    }
    hr_amc_outcome outcome = {.fault = HR_AMC_DONE};
    HR_RUN(call, outcome = hr_parse_amc(&job));
    if (outcome.fault == HR_AMC_DONE) {
        return HR_RESULT_OF(call, "n", outcome.jumps);
    }
    return hr_fault(call, "snnn", AMC_FAULTS[outcome.fault], start + (Py_ssize_t)outcome.offset,
                    outcome.frame, outcome.jumps);
}

static const hr_columns *read_columns(hr_call *call, npy_intp bones, npy_intp width) {
    const hr_columns *columns = hr_array(call, "columns", NPY_INT32, HR_SHAPE(bones, 3, 3));
    for (npy_intp bone = 0; columns && bone < bones; bone++) {
        for (int i = 0; i < 3; i++) {
            hr_require(call,
                       columns[bone].position[i] < width && columns[bone].angle[i] < width &&
                           columns[bone].axis[i] >= 0 && columns[bone].axis[i] <= 2,
                       "a column or an axis is out of range");
        }
    }
    return columns;
}

#define CLIP_SHAPE HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH)

HR_FUNCTION(channels_to_poses, hr_call *call) {
    hr_channel_reading job = {.poses = hr_writable_array(call, "poses", NPY_FLOAT32, CLIP_SHAPE)};
    job.frames = call->shape[0];
    job.bones = call->shape[1];
    job.rows = hr_array(call, "rows", NPY_FLOAT32, HR_SHAPE(job.frames, HR_ANY_SIZE));
    job.width = call->shape[1];
    job.columns = read_columns(call, job.bones, job.width);
    job.offsets = hr_array(call, "offsets", NPY_FLOAT32, HR_SHAPE(job.bones, 3));
    if (hr_given(call, "axes")) {
        job.axes = hr_array(call, "axes", NPY_FLOAT32, HR_SHAPE(job.bones, 3, 3));
    }
    hr_backend backend = hr_chosen_backend(call);
    HR_RUN(call, HR_PICK_NARROW_KERNEL(hr_channels_to_poses, backend)(&job));
    return HR_RESULT_OF(call, "");
}

HR_FUNCTION(poses_to_channels, hr_call *call) {
    hr_channel_writing job = {.poses = hr_array(call, "poses", NPY_FLOAT32, CLIP_SHAPE)};
    job.frames = call->shape[0];
    job.bones = call->shape[1];
    job.rows = hr_writable_array(call, "rows", NPY_FLOAT64, HR_SHAPE(1 + job.frames, HR_ANY_SIZE));
    job.width = call->shape[1];
    job.columns = read_columns(call, job.bones, job.width);
    job.maps =
        hr_array(call, "maps", NPY_FLOAT32, HR_SHAPE(job.bones, sizeof *job.maps / sizeof(float)));
    hr_backend backend = hr_chosen_backend(call);
    HR_RUN(call, HR_PICK_NARROW_KERNEL(hr_poses_to_channels, backend)(&job));
    return HR_RESULT_OF(call, "");
}

HR_FUNCTION(print_rows, hr_call *call) {
    const double *values = hr_array(call, "rows", NPY_FLOAT64, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE));
    size_t count = (size_t)call->shape[0], width = (size_t)call->shape[1];
    bool exponents = hr_flag(call, "exponents");
    hr_backend backend = hr_chosen_backend(call);
    char *text = hr_scratch(call, count * (width * HR_MOST_PRINTED + 1)), *end = text;
    HR_RUN(call, end = HR_PICK_NARROW_KERNEL(hr_print_rows, backend)(values, count, width,
                                                                     exponents, text));
    return HR_RESULT_OF(call, "y#", text, end - text);
}

HR_FUNCTION(find_bad_pose, hr_call *call) {
    const float *poses = hr_array(call, "poses", NPY_FLOAT32, CLIP_SHAPE);
    ptrdiff_t count = call->shape[0] * call->shape[1], found = 0;
    hr_backend backend = hr_chosen_backend(call);
    HR_RUN(call, found = HR_PICK_NARROW_KERNEL(hr_find_bad_pose, backend)(poses, count));
    return HR_RESULT_OF(call, "n", found);
}

HR_FUNCTION(measure_strays, hr_call *call) {
    const float *poses = hr_array(call, "poses", NPY_FLOAT32, CLIP_SHAPE);
    npy_intp frames = call->shape[0], bones = call->shape[1];
    const float *rest = hr_array(call, "rest", NPY_FLOAT32, HR_SHAPE(bones, HR_POSE_WIDTH));
    float *strays = hr_writable_array(call, "strays", NPY_FLOAT32, HR_SHAPE(bones, HR_POSE_WIDTH));
    hr_backend backend = hr_chosen_backend(call);
    hr_measure_strays_fn *measure = HR_PICK_NARROW_KERNEL(hr_measure_strays, backend);
    HR_RUN(call, measure(poses, frames, bones * HR_POSE_WIDTH, rest, strays));
    return HR_RESULT_OF(call, "");
}

const hr_exports hr_text_exports = {
    .functions = (PyMethodDef[]){HR_METHOD(count_words),
                                 HR_METHOD(parse_numbers),
                                 HR_METHOD(count_amc_frames),
                                 HR_METHOD(parse_amc),
                                 HR_METHOD(channels_to_poses),
                                 HR_METHOD(poses_to_channels),
                                 HR_METHOD(print_rows),
                                 HR_METHOD(find_bad_pose),
                                 HR_METHOD(measure_strays),
                                 {0}},
};
