#include "python/binding.h"

#include <string.h>

#include "stance/posture.h"
#include "stance/stance.h"
#include "stance/vertical.h"

enum {
    POSTURE_WIDTH = sizeof(hr_posture) / sizeof(double),
    CONVENTION_WIDTH = sizeof(hr_convention) / sizeof(double),
};

static void *doubles(PyObject *array, const char *name, npy_intp rows, npy_intp width) {
    return hr_array_data(array, &(hr_array_spec){name, NPY_FLOAT64, 2, {rows, width}, false});
}

/* An "O&" converter for the tuple (parents, order, bone of each role, tips). */
static int figure_argument(PyObject *tuple, void *address) {
    hr_figure *figure = address;
    PyObject *parents, *order, *roles, *tips;
    if (!PyArg_Parse(tuple, "(OOOO)", &parents, &order, &roles, &tips) ||
        !hr_read_tree(parents, order, &figure->tree)) {
        return 0;
    }
    figure->bone = hr_array_data(roles, &(hr_array_spec){"roles", NPY_INT32, 1, {HR_ROLES}, false});
    figure->tip = figure->bone ? doubles(tips, "tips", figure->tree.bones, 3) : NULL;
    for (int role = 0; figure->tip && role < HR_ROLES; role++) {
        if (figure->bone[role] >= figure->tree.bones) {
            PyErr_SetString(PyExc_ValueError, "a role's bone is out of range");
            return 0;
        }
    }
    return figure->tip != NULL;
}

static bool is_sound(const hr_pose *poses, int bones) {
    double sum = 0;
    for (int bone = 0; bone < bones; bone++) {
        sum += hr_dot(poses[bone].position, poses[bone].position) + poses[bone].rotation.w;
    }
    return isfinite(sum);
}

/* Overwrites local poses with the world poses of their finite frames. */
static bool read_samples(const hr_figure *figure, PyObject *poses, hr_samples *samples) {
    int bones = figure->tree.bones;
    hr_array_spec spec = {"poses", NPY_FLOAT64, 3, {HR_ANY_SIZE, bones, HR_POSE_WIDTH}, true};
    hr_pose *data = hr_array_data(poses, &spec);
    *samples = (hr_samples){figure, data, 0};
    for (npy_intp frame = 0; data && frame < spec.shape[0] && frame < HR_MOST_SAMPLES; frame++) {
        hr_pose *kept = data + (npy_intp)samples->frames * bones;
        memmove(kept, data + frame * bones, (size_t)bones * sizeof *kept);
        hr_to_world(&figure->tree, kept);
        samples->frames += is_sound(kept, bones);
    }
    return data != NULL;
}

static bool read_figure_and_samples(PyObject *args, hr_figure *figure, hr_samples *samples) {
    PyObject *poses;
    return PyArg_ParseTuple(args, "O&O", figure_argument, figure, &poses) &&
           read_samples(figure, poses, samples);
}

static PyObject *tuple_of(const double *values, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyFloat_FromDouble(values[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

static PyObject *measure_posture(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_figure figure;
    hr_samples samples;
    PyObject *poses;
    hr_vec up;
    if (!PyArg_ParseTuple(args, "O&O(ddd)", figure_argument, &figure, &poses, &up.x, &up.y,
                          &up.z) ||
        !read_samples(&figure, poses, &samples)) {
        return NULL;
    }
    if (!samples.frames) {
        Py_RETURN_NONE;
    }
    union {
        hr_posture posture;
        double values[POSTURE_WIDTH];
    } result = {hr_measure_posture(hr_sample(&samples, 0), up)};
    return tuple_of(result.values, POSTURE_WIDTH);
}

static PyObject *score_verticals(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_figure figure;
    hr_samples samples;
    if (!read_figure_and_samples(args, &figure, &samples)) {
        return NULL;
    }
    double score[HR_SIGNED_AXES] = {0};
    if (samples.frames) {
        hr_score_verticals(&samples, score);
    }
    return tuple_of(score, HR_SIGNED_AXES);
}

static PyObject *measure_steps(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_figure figure;
    hr_samples samples;
    if (!read_figure_and_samples(args, &figure, &samples)) {
        return NULL;
    }
    double step[HR_MOST_SAMPLES];
    int count = 0;
    for (; count + 1 < samples.frames; count++) {
        step[count] = hr_measure_step(hr_sample(&samples, count), hr_sample(&samples, count + 1));
    }
    return tuple_of(step, count);
}

static PyObject *infer_stance(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_figure figure;
    hr_stance_job job;
    PyObject *poses, *conventions, *result;
    int legs_only;
    if (!PyArg_ParseTuple(args, "O&O(ddd)(dddd)OpO", figure_argument, &figure, &poses, &job.up.x,
                          &job.up.y, &job.up.z, &job.frame.x, &job.frame.y, &job.frame.z,
                          &job.frame.w, &conventions, &legs_only, &result) ||
        !read_samples(&figure, poses, &job.samples)) {
        return NULL;
    }
    size_t bones = (size_t)figure.tree.bones;
    hr_array_spec spec = {"pose", NPY_FLOAT64, 2, {figure.tree.bones, HR_POSE_WIDTH}, true};
    job.legs_only = legs_only;
    job.convention = doubles(conventions, "conventions", HR_ROLES, CONVENTION_WIDTH);
    hr_pose *pose = job.convention ? hr_array_data(result, &spec) : NULL;
    if (!pose) {
        return NULL;
    }
    hr_stance_bone *scratch = PyMem_Calloc(bones + 1, sizeof *scratch);
    hr_pose *typical = PyMem_Calloc(bones + 1, sizeof *typical);
    bool allocated = scratch && typical;
    if (allocated) {
        hr_infer_stance(&job, scratch, typical, pose);
    }
    PyMem_Free(scratch);
    PyMem_Free(typical);
    return allocated ? PyLong_FromLong(job.samples.frames) : PyErr_NoMemory();
}

static PyMethodDef functions[] = {
    {"measure_posture", measure_posture, METH_VARARGS, NULL},
    {"score_verticals", score_verticals, METH_VARARGS, NULL},
    {"measure_steps", measure_steps, METH_VARARGS, NULL},
    {"infer_stance", infer_stance, METH_VARARGS, NULL},
    {0},
};

const hr_exports hr_stance_exports = {.functions = functions};
