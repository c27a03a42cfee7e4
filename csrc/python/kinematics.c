#include "python/binding.h"

static void floats_to_world(const hr_tree *tree, float *frame, double *wide) {
    size_t count = (size_t)tree->bones * HR_POSE_WIDTH;
    for (size_t i = 0; i < count; i++) {
        wide[i] = frame[i];
    }
    hr_to_world(tree, (hr_pose *)wide);
    for (size_t i = 0; i < count; i++) {
        frame[i] = (float)wide[i];
    }
}

static PyObject *to_world(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents, *order, *poses;
    hr_tree tree;
    if (!PyArg_ParseTuple(args, "OOO!", &parents, &order, &PyArray_Type, &poses) ||
        !hr_read_tree(parents, order, &tree)) {
        return NULL;
    }
    int type = PyArray_TYPE((PyArrayObject *)poses) == NPY_FLOAT32 ? NPY_FLOAT32 : NPY_FLOAT64;
    hr_array_spec spec = {"poses", type, 3, {HR_ANY_SIZE, tree.bones, HR_POSE_WIDTH}, true};
    void *data = hr_array_data(poses, &spec);
    if (!data) {
        return NULL;
    }
    double *wide = PyMem_Calloc((size_t)tree.bones + 1, sizeof(hr_pose));
    if (!wide) {
        return PyErr_NoMemory();
    }
    PyThreadState *released = PyEval_SaveThread();
    for (npy_intp frame = 0; frame < spec.shape[0]; frame++) {
        if (type == NPY_FLOAT32) {
            floats_to_world(&tree, (float *)data + frame * tree.bones * HR_POSE_WIDTH, wide);
        } else {
            hr_to_world(&tree, (hr_pose *)data + frame * tree.bones);
        }
    }
    PyEval_RestoreThread(released);
    PyMem_Free(wide);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {{"to_world", to_world, METH_VARARGS, NULL}, {0}};

const hr_exports hr_kinematics_exports = {.functions = functions};
