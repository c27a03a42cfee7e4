#include "python/binding.h"

#include "rotations/layouts.h"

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

PyMethodDef hr_positions_methods[] = {{"convert_layout", convert_layout, METH_VARARGS, NULL}, {0}};
