#include "python/binding.h"

#include "edit/layouts.h"
#include "positions/anatomy.h"
#include "positions/fit.h"
#include "positions/lengths.h"

static PyObject *convert_layout(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *poses, *rotations;
    int layout, to_poses;
    if (!PyArg_ParseTuple(args, "O!Oip", &PyArray_Type, &poses, &rotations, &layout, &to_poses)) {
        return NULL;
    }
    if (layout < 0 || layout >= HR_LAYOUT_COUNT) {
        PyErr_SetString(PyExc_ValueError, "unknown layout");
        return NULL;
    }
    bool is_double = PyArray_TYPE((PyArrayObject *)poses) == NPY_FLOAT64;
    int type = is_double ? NPY_FLOAT64 : NPY_FLOAT32;
    hr_array_spec spec = {"poses", type, 2, {HR_ANY_SIZE, HR_POSE_WIDTH}, to_poses};
    hr_layout_job job = {(hr_layout)layout, 0, hr_array_data(poses, &spec), NULL, is_double};
    job.count = spec.shape[0];
    spec =
        (hr_array_spec){"rotations", type, 2, {job.count, hr_layout_width(job.layout)}, !to_poses};
    job.rotations = job.poses ? hr_array_data(rotations, &spec) : NULL;
    if (!job.rotations) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    ptrdiff_t bad = to_poses ? hr_layout_to_poses(&job) : hr_poses_to_layout(&job);
    PyEval_RestoreThread(released);
    return PyLong_FromSsize_t(bad);
}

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

static bool read_figure(PyObject *joints, PyObject *positions, hr_sticks *figure) {
    hr_array_spec table = {"joints", NPY_INT32, 2, {HR_ROLES, 3}, false};
    hr_array_spec points = {"positions", NPY_FLOAT32, 3, {HR_ANY_SIZE, HR_ANY_SIZE, 3}, false};
    *figure = (hr_sticks){.joint = hr_array_data(joints, &table)};
    figure->positions = figure->joint ? hr_array_data(positions, &points) : NULL;
    if (!figure->positions) {
        return false;
    }
    figure->frames = points.shape[0];
    figure->columns = points.shape[1];
    for (int role = 0; role < HR_ROLES; role++) {
        if (hr_has_joint(figure, role)) {
            figure->role[figure->bones++] = role;
        }
    }
    if (!is_sound(figure)) {
        PyErr_SetString(PyExc_ValueError, "the joints form no figure");
        return false;
    }
    return true;
}

static PyObject *median_lengths(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *joints, *positions, *out;
    hr_backend backend;
    hr_sticks figure;
    if (!PyArg_ParseTuple(args, "OOOO&", &joints, &positions, &out, hr_backend_argument,
                          &backend) ||
        !read_figure(joints, positions, &figure)) {
        return NULL;
    }
    double *lengths =
        hr_array_data(out, &(hr_array_spec){"lengths", NPY_FLOAT64, 1, {HR_ROLES}, true});
    if (!lengths) {
        return NULL;
    }
    float *scratch =
        PyMem_Malloc((size_t)(figure.bones * hr_padded_frames(&figure)) * sizeof *scratch);
    if (!scratch) {
        return PyErr_NoMemory();
    }
    PyThreadState *released = PyEval_SaveThread();
    bool valid = HR_PICK_KERNEL(hr_median_lengths, backend)(&figure, scratch, lengths);
    PyEval_RestoreThread(released);
    PyMem_Free(scratch);
    return PyBool_FromLong(valid);
}

static bool read_anatomy(PyObject *lengths, PyObject *directions, hr_anatomy *anatomy) {
    hr_array_spec numbers = {"lengths", NPY_FLOAT64, 1, {HR_ROLES}, false};
    hr_array_spec vectors = {"directions", NPY_FLOAT64, 2, {HR_ROLES, 3}, false};
    anatomy->lengths = hr_array_data(lengths, &numbers);
    anatomy->directions = anatomy->lengths ? hr_array_data(directions, &vectors) : NULL;
    return anatomy->directions != NULL;
}

static PyObject *fit_poses(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *joints, *positions, *lengths, *directions, *stance_array, *poses;
    int is_known, keep_positions;
    hr_backend backend;
    hr_sticks figure;
    hr_anatomy anatomy;
    hr_stick_rules rules;
    hr_fit_job job = {.figure = &figure, .rules = &rules};
    if (!PyArg_ParseTuple(args, "OOOOp(ddd)dpOOO&", &joints, &positions, &lengths, &directions,
                          &is_known, &anatomy.up.x, &anatomy.up.y, &anatomy.up.z, &job.fps,
                          &keep_positions, &stance_array, &poses, hr_backend_argument, &backend) ||
        !read_figure(joints, positions, &figure) || !read_anatomy(lengths, directions, &anatomy)) {
        return NULL;
    }
    anatomy.is_known = is_known;
    job.keep_positions = keep_positions;
    hr_array_spec one = {"stance", NPY_FLOAT64, 2, {figure.bones, HR_POSE_WIDTH}, true};
    hr_array_spec all = {
        "poses", NPY_FLOAT32, 3, {figure.frames, figure.bones, HR_POSE_WIDTH}, true};
    hr_pose *stance = hr_array_data(stance_array, &one);
    job.poses = stance ? hr_array_data(poses, &all) : NULL;
    if (!job.poses) {
        return NULL;
    }
    job.scratch = PyMem_Malloc((size_t)hr_padded_frames(&figure) * sizeof *job.scratch);
    if (!job.scratch) {
        return PyErr_NoMemory();
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_find_anatomy(&figure, &anatomy, &rules, stance);
    HR_PICK_KERNEL(hr_fit_poses, backend)(&job);
    PyEval_RestoreThread(released);
    PyMem_Free(job.scratch);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {{"convert_layout", convert_layout, METH_VARARGS, NULL},
                                  {"median_lengths", median_lengths, METH_VARARGS, NULL},
                                  {"fit_poses", fit_poses, METH_VARARGS, NULL},
                                  {0}};

const hr_exports hr_positions_exports = {.functions = functions};
