/* What every binding file shares. Include it first. */
#ifndef HR_BINDING_H
#define HR_BINDING_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define NPY_TARGET_VERSION NPY_1_25_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL hr_numpy_api
#ifndef HR_MODULE_FILE
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "math/backend.h"
#include "skeleton/body.h"

extern PyMethodDef hr_kinematics_methods[], hr_body_methods[], hr_solve_methods[],
    hr_text_methods[], hr_cleanup_methods[], hr_positions_methods[], hr_evaluate_methods[],
    hr_stance_methods[];

#define HR_ANY_SIZE ((npy_intp)-1)

/* What a binding demands of an array that the Python layer has already prepared. */
typedef struct {
    const char *name;
    int type; /* NPY_FLOAT32 and so on */
    int ndim;
    npy_intp shape[4]; /* HR_ANY_SIZE accepts any extent */
    bool writable;
} hr_array_spec;

/* The data of a C-contiguous, aligned array that fits `spec`, whose shape is then filled in.
 * Takes no reference. NULL, with an exception set, for anything else. */
void *hr_array_data(PyObject *object, hr_array_spec *spec);

/* Reads and checks a hierarchy from two int32 arrays, which must outlive `tree`. */
bool hr_read_tree(PyObject *parents, PyObject *order, hr_tree *tree);

/* "O&" converters: to an `hr_backend` that this CPU can run, and to a `const hr_body *`. */
int hr_backend_argument(PyObject *object, void *backend);
int hr_body_argument(PyObject *object, void *body);

#endif
