/* The products of base/quaternions.py, as NumPy's generalised ufuncs, which broadcast. */
#include "python/binding.h"

#include <numpy/ufuncobject.h>

static double part(const char *row, npy_intp step, int index) {
    return *(const double *)(row + index * step);
}

static hr_vec vector_at(const char *row, npy_intp step) {
    return (hr_vec){part(row, step, 0), part(row, step, 1), part(row, step, 2)};
}

static hr_quat rotation_at(const char *row, npy_intp step) {
    hr_vec axis = vector_at(row, step);
    return (hr_quat){axis.x, axis.y, axis.z, part(row, step, 3)};
}

static void put(char *row, npy_intp step, const double *parts, int count) {
    for (int index = 0; index < count; index++) {
        *(double *)(row + index * step) = parts[index];
    }
}

/* `steps` holds the bytes from row to row of the three arrays, and then from part to part. */
static void multiply(char **arrays, const npy_intp *rows, const npy_intp *steps, void *unused) {
    (void)unused;
    for (npy_intp row = 0; row < *rows; row++) {
        hr_quat q = hr_mul(rotation_at(arrays[0] + row * steps[0], steps[3]),
                           rotation_at(arrays[1] + row * steps[1], steps[4]));
        put(arrays[2] + row * steps[2], steps[5], (double[]){q.x, q.y, q.z, q.w}, 4);
    }
}

static void rotate(char **arrays, const npy_intp *rows, const npy_intp *steps, void *unused) {
    (void)unused;
    for (npy_intp row = 0; row < *rows; row++) {
        hr_vec v = hr_rotate(rotation_at(arrays[0] + row * steps[0], steps[3]),
                             vector_at(arrays[1] + row * steps[1], steps[4]));
        put(arrays[2] + row * steps[2], steps[5], (double[]){v.x, v.y, v.z}, 3);
    }
}

static void cross(char **arrays, const npy_intp *rows, const npy_intp *steps, void *unused) {
    (void)unused;
    for (npy_intp row = 0; row < *rows; row++) {
        hr_vec v = hr_cross(vector_at(arrays[0] + row * steps[0], steps[3]),
                            vector_at(arrays[1] + row * steps[1], steps[4]));
        put(arrays[2] + row * steps[2], steps[5], (double[]){v.x, v.y, v.z}, 3);
    }
}

static int add_ufunc(PyObject *module, const char *name, PyUFuncGenericFunction *loop,
                     const char *signature) {
    static const char TYPES[] = {NPY_FLOAT64, NPY_FLOAT64, NPY_FLOAT64};
    static void *const NO_DATA[] = {NULL};
    return hr_add_new(module, name,
                      PyUFunc_FromFuncAndDataAndSignature(loop, NO_DATA, TYPES, 1, 2, 1,
                                                          PyUFunc_None, name, NULL, 0, signature));
}

int hr_add_quaternion_ufuncs(PyObject *module) {
    static PyUFuncGenericFunction loops[] = {multiply, rotate, cross};
    bool failed = PyUFunc_ImportUFuncAPI() < 0 ||
                  add_ufunc(module, "multiply_quaternions", loops, "(4),(4)->(4)") < 0 ||
                  add_ufunc(module, "rotate_vectors", loops + 1, "(4),(3)->(3)") < 0 ||
                  add_ufunc(module, "cross_vectors", loops + 2, "(3),(3)->(3)") < 0;
    return failed ? -1 : 0;
}
