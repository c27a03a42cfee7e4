/* Guards between Python and C. Users' mistakes are worded in Python; these only keep memory safe.
 */
#include "python/binding.h"

static bool fits(PyArrayObject *array, const hr_array_spec *spec) {
    if (PyArray_TYPE(array) != spec->type || PyArray_NDIM(array) != spec->ndim ||
        !PyArray_ISCARRAY_RO(array) || (spec->writable && !PyArray_ISWRITEABLE(array))) {
        return false;
    }
    for (int axis = 0; axis < spec->ndim; axis++) {
        if (spec->shape[axis] != HR_ANY_SIZE && spec->shape[axis] != PyArray_DIM(array, axis)) {
            return false;
        }
    }
    return true;
}

void *hr_array_data(PyObject *object, hr_array_spec *spec) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_Check(object) || !fits(array, spec)) {
        PyErr_Format(PyExc_TypeError, "%s has the wrong dtype, shape or memory layout", spec->name);
        return NULL;
    }
    for (int axis = 0; axis < spec->ndim; axis++) {
        spec->shape[axis] = PyArray_DIM(array, axis);
    }
    return PyArray_DATA(array);
}

static bool parents_come_first(const hr_tree *tree, bool *seen) {
    for (int32_t step = 0; step < tree->bones; step++) {
        int32_t bone = tree->order[step];
        if (bone < 0 || bone >= tree->bones || seen[bone]) {
            return false;
        }
        int32_t parent = tree->parent[bone];
        if (parent < -1 || parent >= tree->bones || (parent >= 0 && !seen[parent])) {
            return false;
        }
        seen[bone] = true;
    }
    return true;
}

bool hr_read_tree(PyObject *parents, PyObject *order, hr_tree *tree) {
    hr_array_spec spec = {"the hierarchy", NPY_INT32, 1, {HR_ANY_SIZE}, false};
    tree->parent = hr_array_data(parents, &spec);
    tree->order = tree->parent ? hr_array_data(order, &spec) : NULL;
    if (!tree->order) {
        return false;
    }
    tree->bones = (int32_t)spec.shape[0];
    bool *seen = PyMem_Calloc((size_t)tree->bones + 1, sizeof *seen);
    if (!seen) {
        PyErr_NoMemory();
        return false;
    }
    bool valid = parents_come_first(tree, seen);
    PyMem_Free(seen);
    if (!valid) {
        PyErr_SetString(PyExc_ValueError, "the order does not put parents before their children");
    }
    return valid;
}

int hr_backend_argument(PyObject *object, void *backend) {
    long number = PyLong_AsLong(object);
    if (number < 0 || number >= HR_BACKEND_COUNT || !hr_backend_available((hr_backend)number)) {
        PyErr_SetString(PyExc_ValueError, "this backend cannot run here");
        return 0;
    }
    *(hr_backend *)backend = (hr_backend)number;
    return 1;
}
