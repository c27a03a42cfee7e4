/* The busiest functions of base/quaternions.py, as NumPy's generalised ufuncs, which broadcast. */
#include "python/binding.h"

#include <numpy/ufuncobject.h>

static double part(const char *row, npy_intp step, npy_intp index) {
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

/* `sizes` holds the rows, and then the parts of one. */
static void normalize(char **arrays, const npy_intp *sizes, const npy_intp *steps, void *unused) {
    (void)unused;
    for (npy_intp row = 0; row < sizes[0]; row++) {
        const char *given = arrays[0] + row * steps[0];
        double square = 0;
        for (npy_intp index = 0; index < sizes[1]; index++) {
            square += part(given, steps[2], index) * part(given, steps[2], index);
        }
        double length = isgreater(square, 0) ? sqrt(square) : 1;
        for (npy_intp index = 0; index < sizes[1]; index++) {
            *(double *)(arrays[1] + row * steps[1] + index * steps[3]) =
                part(given, steps[2], index) / length;
        }
    }
}

int hr_add_quaternion_ufuncs(PyObject *module) {
    static const char TYPES[] = {NPY_FLOAT64, NPY_FLOAT64, NPY_FLOAT64};
    static void *const NO_DATA[] = {NULL};
    static struct {
        const char *name, *signature;
        PyUFuncGenericFunction loop;
        int inputs;
    } ufuncs[] = {
        {"multiply_quaternions", "(4),(4)->(4)", multiply, 2},
        {"rotate_vectors", "(4),(3)->(3)", rotate, 2},
        {"cross_vectors", "(3),(3)->(3)", cross, 2},
        {"normalize_vectors", "(n)->(n)", normalize, 1},
    };
    int status = PyUFunc_ImportUFuncAPI();
    for (size_t at = 0; status == 0 && at < sizeof ufuncs / sizeof *ufuncs; at++) {
        PyObject *ufunc = PyUFunc_FromFuncAndDataAndSignature(
            &ufuncs[at].loop, NO_DATA, TYPES, 1, ufuncs[at].inputs, 1, PyUFunc_None,
            ufuncs[at].name, NULL, 0, ufuncs[at].signature);
        status = hr_add_new(module, ufuncs[at].name, ufunc);
    }
    return status;
}
