#include "python/binding.h"

#include <string.h>

#include "evaluate/compare.h"
#include "evaluate/statistics.h"

static bool is_slot(const hr_compared_clip *clip, int32_t slot) {
    return slot >= 0 && slot <= clip->step_count;
}

static bool clip_is_sound(const hr_compared_clip *clip) {
    bool sound = clip->hips > 0 && is_slot(clip, clip->hips) && is_slot(clip, clip->thigh[0]) &&
                 is_slot(clip, clip->thigh[1]);
    for (int point = 0; point < HR_FOOT_POINTS; point++) {
        sound = sound && is_slot(clip, clip->foot_point[point]);
    }
    for (int32_t i = 0; sound && i < clip->step_count; i++) {
        hr_slot_step step = clip->steps[i];
        sound = step.bone >= 0 && step.bone < clip->bones && step.parent_slot >= 0 &&
                step.parent_slot <= i;
    }
    return sound;
}

static bool tables_are_sound(const hr_comparison *job) {
    bool sound = clip_is_sound(&job->clip[HR_SOURCE]) && clip_is_sound(&job->clip[HR_RESULT]);
    for (int32_t row = 0; row < job->role_count; row++) {
        const hr_compared_role *role = &job->roles[row];
        for (int i = 0; i < HR_CLIPS; i++) {
            sound = sound && is_slot(&job->clip[i], role->joint[i]) &&
                    is_slot(&job->clip[i], role->end[i]) &&
                    is_slot(&job->clip[HR_SOURCE], role->guide[i]);
        }
    }
    for (int i = 0; i < HR_LIMBS; i++) {
        hr_compared_limb limb = job->limb[i];
        uint32_t rows = (uint32_t)job->role_count;
        sound =
            sound && (limb.upper < 0 || ((uint32_t)limb.upper < rows &&
                                         (uint32_t)limb.lower < rows && (uint32_t)limb.end < rows));
    }
    if (!sound) {
        PyErr_SetString(PyExc_ValueError, "the comparison's tables point outside themselves");
    }
    return sound;
}

/* `*frames` is HR_ANY_SIZE, or the length that the clip must have. */
static bool read_clip(PyObject *poses, PyObject *layout, hr_compared_clip *clip, npy_intp *frames) {
    PyObject *steps, *soles;
    int32_t *foot = clip->foot_point;
    float *q = clip->to_character;
    if (!PyArg_ParseTuple(layout, "OOi(ii)(iiii)(ffff)f", &steps, &soles, &clip->hips,
                          &clip->thigh[0], &clip->thigh[1], foot, foot + 1, foot + 2, foot + 3, q,
                          q + 1, q + 2, q + 3, &clip->per_leg)) {
        return false;
    }
    hr_array_spec pose_spec = {"poses", NPY_FLOAT32, 3, {*frames, HR_ANY_SIZE, 7}, false};
    hr_array_spec step_spec = {"steps", NPY_INT32, 2, {HR_ANY_SIZE, 2}, false};
    hr_array_spec sole_spec = {"soles", NPY_FLOAT32, 2, {HR_FOOT_POINTS, 3}, false};
    clip->poses = hr_array_data(poses, &pose_spec);
    clip->steps = clip->poses ? hr_array_data(steps, &step_spec) : NULL;
    clip->to_sole = clip->steps ? hr_array_data(soles, &sole_spec) : NULL;
    *frames = pose_spec.shape[0];
    clip->bones = (int32_t)pose_spec.shape[1];
    clip->step_count = (int32_t)step_spec.shape[0];
    return clip->to_sole != NULL;
}

static bool read_tables(PyObject *roles, PyObject *limbs, PyObject *limits, hr_comparison *job) {
    npy_intp role_words = sizeof(hr_compared_role) / 4, limit_words = sizeof job->limits / 4;
    hr_array_spec role_spec = {"roles", NPY_INT32, 2, {HR_ANY_SIZE, role_words}, false};
    hr_array_spec limb_spec = {"limbs", NPY_INT32, 2, {HR_LIMBS, 3}, false};
    hr_array_spec limit_spec = {"limits", NPY_FLOAT32, 1, {limit_words}, false};
    job->roles = hr_array_data(roles, &role_spec);
    const void *limb_data = job->roles ? hr_array_data(limbs, &limb_spec) : NULL;
    const void *limit_data = limb_data ? hr_array_data(limits, &limit_spec) : NULL;
    if (!limit_data) {
        return false;
    }
    job->role_count = (int32_t)role_spec.shape[0];
    memcpy(job->limb, limb_data, sizeof job->limb);
    memcpy(&job->limits, limit_data, sizeof job->limits);
    return tables_are_sound(job);
}

enum { OUTPUTS = 5 };

static bool read_outputs(PyObject *const arrays[OUTPUTS], hr_comparison *job) {
    npy_intp frames = job->frames, roles = job->role_count;
    hr_array_spec specs[OUTPUTS] = {
        {"errors", NPY_FLOAT32, 3, {HR_MEASURES, roles, frames}, true},
        {"tracks", NPY_FLOAT32, 4, {HR_CLIPS, 3, HR_TRACKED_POINTS, frames}, true},
        {"jerks", NPY_FLOAT32, 2, {HR_CLIPS, frames}, true},
        {"flips", NPY_UINT8, 2, {roles, frames}, true},
        {"flip_counts", NPY_INT32, 1, {roles}, true},
    };
    void *data[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++) {
        data[i] = hr_array_data(arrays[i], &specs[i]);
        if (!data[i]) {
            return false;
        }
    }
    job->errors = data[0];
    job->tracks = data[1];
    job->jerks = data[2];
    job->flips = data[3];
    job->flip_counts = data[4];
    return true;
}

static PyObject *compare_clips(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *source, *source_layout, *result, *result_layout, *roles, *limbs, *limits;
    PyObject *out[OUTPUTS];
    hr_backend backend;
    hr_comparison job;
    npy_intp frames = HR_ANY_SIZE;
    if (!PyArg_ParseTuple(args, "OO!OO!OOOOOOOOO&", &source, &PyTuple_Type, &source_layout, &result,
                          &PyTuple_Type, &result_layout, &roles, &limbs, &limits, &out[0], &out[1],
                          &out[2], &out[3], &out[4], hr_backend_argument, &backend) ||
        !read_clip(source, source_layout, &job.clip[HR_SOURCE], &frames) ||
        !read_clip(result, result_layout, &job.clip[HR_RESULT], &frames)) {
        return NULL;
    }
    job.frames = frames;
    if (!read_tables(roles, limbs, limits, &job) || !read_outputs(out, &job)) {
        return NULL;
    }
    char *memory = PyMem_Calloc(hr_comparison_scratch_size(&job) + HR_ALIGNMENT, 1);
    if (!memory) {
        return PyErr_NoMemory();
    }
    void *scratch = memory + (HR_ALIGNMENT - (uintptr_t)memory % HR_ALIGNMENT);
    PyThreadState *released = PyEval_SaveThread();
    bool sound = HR_PICK_KERNEL(hr_compare, backend)(&job, scratch);
    PyEval_RestoreThread(released);
    PyMem_Free(memory);
    return PyBool_FromLong(sound);
}

static PyObject *summarize_series(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *series, *out;
    double share;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "OdOO&", &series, &share, &out, hr_backend_argument, &backend)) {
        return NULL;
    }
    hr_array_spec spec = {"series", NPY_FLOAT32, 2, {HR_ANY_SIZE, HR_ANY_SIZE}, false};
    const float *values = hr_array_data(series, &spec);
    hr_array_spec out_spec = {"out", NPY_FLOAT64, 2, {spec.shape[0], 4}, true};
    hr_summary *summaries = values ? hr_array_data(out, &out_spec) : NULL;
    if (!summaries) {
        return NULL;
    }
    npy_intp count = spec.shape[1];
    if (count == 0 || !(share >= 0 && share <= 1)) {
        return PyErr_Format(PyExc_ValueError, "a quantile needs values, and a share from 0 to 1");
    }
    float *scratch = PyMem_Malloc((size_t)(count + 1) * sizeof *scratch);
    if (!scratch) {
        return PyErr_NoMemory();
    }
    PyThreadState *released = PyEval_SaveThread();
    for (npy_intp row = 0; row < spec.shape[0]; row++) {
        summaries[row] =
            HR_PICK_KERNEL(hr_summarize, backend)(values + row * count, count, share, scratch);
    }
    PyEval_RestoreThread(released);
    PyMem_Free(scratch);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {{"compare_clips", compare_clips, METH_VARARGS, NULL},
                                  {"summarize_series", summarize_series, METH_VARARGS, NULL},
                                  {0}};

const hr_exports hr_evaluate_exports = {.functions = functions};
