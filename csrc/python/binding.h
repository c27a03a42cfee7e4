/* What every binding file shares. Include it first.
 *
 * A binding takes keyword arguments only, and reads each by name; that is quickest in the caller's
 * order. After the first that is wrong, the readers do nothing and give zeros, so one test of
 * hr_accepted() follows them all.
 *
 * A binding fails only by raising. What a user can cause is an hr_fault(), which Python words. The
 * readers' TypeError and ValueError only keep memory safe from mistakes in the Python layer. */
#pragma once

#define PY_SSIZE_T_CLEAN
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
#include "skeleton/pose_array.h"

enum { HR_ANY_SIZE = -1, HR_MOST_AXES = 4 };

typedef struct {
    PyObject *module, *names; /* the keywords, as a tuple */
    PyObject *const *values;
    Py_ssize_t count, read, last_found;
    bool failed;                  /* an exception is set */
    npy_intp shape[HR_MOST_AXES]; /* of the array that was read last */
    void *scratch;
} hr_call;

/* Begins the definition of a binding: `HR_FUNCTION(solve, hr_call *call) { ... }`. */
#define HR_FUNCTION(name, call)                                                                    \
    static PyObject *name(call);                                                                   \
    static PyObject *name##_entry(PyObject *module, PyObject *const *values,                       \
                                  Py_ssize_t positional, PyObject *names) {                        \
        return hr_run_binding(name, module, values, positional, names);                            \
    }                                                                                              \
    static PyObject *name(call)

/* Its row in a table of functions. */
#define HR_METHOD(name)                                                                            \
    { #name, (PyCFunction)(void (*)(void))name##_entry, METH_FASTCALL | METH_KEYWORDS, NULL }

PyObject *hr_run_binding(PyObject *(*binding)(hr_call *), PyObject *module, PyObject *const *values,
                         Py_ssize_t positional, PyObject *names);

/* An integer of the module or, with `names`, an enum: the tuple of its `value` members' names. */
typedef struct {
    const char *name;
    long value;
    const char *const *names;
} hr_constant;

#define HR_NUMBER(name)                                                                            \
    { #name, HR_##name, NULL }
#define HR_ENUM(names)                                                                             \
    { #names, sizeof(names) / sizeof *(names), names }

/* What one file adds to the module; module.c lists them. Each table ends in a row of zeros. */
typedef struct {
    PyMethodDef *functions;
    const hr_constant *constants; /* or NULL */
} hr_exports;

/* Takes over the reference to `value`, which is NULL if making it failed. */
int hr_add_new(PyObject *module, const char *name, PyObject *value);
int hr_add_quaternion_ufuncs(PyObject *module);

/* Readers of arguments. What they return is borrowed for the length of the call. */
PyObject *hr_object(hr_call *call, const char *name);
bool hr_flag(hr_call *call, const char *name);
Py_ssize_t hr_integer(hr_call *call, const char *name, Py_ssize_t least, Py_ssize_t most);
double hr_number(hr_call *call, const char *name);
double hr_positive(hr_call *call, const char *name); /* and finite */
hr_vec hr_vector(hr_call *call, const char *name);
hr_quat hr_rotation(hr_call *call, const char *name);
const char *hr_bytes(hr_call *call, const char *name, size_t *size);
void *hr_handle(hr_call *call, const char *name, const char *capsule_name);
const hr_body *hr_body_handle(hr_call *call, const char *name);
hr_backend hr_chosen_backend(hr_call *call); /* "backend" */
hr_tree hr_hierarchy(hr_call *call);         /* "parents" and "order" */
hr_rig hr_read_rig(hr_call *call);           /* those, "reference", "tips" and "role_bones" */

/* The number of the enum member that a string names. */
int hr_choice(hr_call *call, const char *name, const char *const *names, int count);

/* Any other value, by a format of PyArg_Parse such as "(dd)". Failure leaves the targets unset. */
#define HR_UNPACK(call, name, ...)                                                                 \
    ((call)->failed = !hr_object(call, name) || !PyArg_Parse(hr_peek(call, name), __VA_ARGS__))

/* An argument that stays unread, or NULL. */
PyObject *hr_peek(hr_call *call, const char *name);

/* Whether an optional argument is there to be read. If it is None, it now counts as read. */
bool hr_given(hr_call *call, const char *name);

typedef struct {
    int axes;
    npy_intp extent[HR_MOST_AXES]; /* HR_ANY_SIZE accepts any */
} hr_shape;

#define HR_SHAPE(...)                                                                              \
    ((hr_shape){sizeof((npy_intp[]){__VA_ARGS__}) / sizeof(npy_intp), {__VA_ARGS__}})

/* The data of a C-contiguous, aligned array. `type` is NPY_FLOAT32 and so on. */
const void *hr_array(hr_call *call, const char *name, int type, hr_shape shape);
void *hr_writable_array(hr_call *call, const char *name, int type, hr_shape shape);

/* [count] numbers, each less than `bones` and none negative; `count` may be HR_ANY_SIZE. */
const int32_t *hr_bone_numbers(hr_call *call, const char *name, npy_intp count, npy_intp bones);

/* NPY_FLOAT32 if the argument is such an array, else NPY_FLOAT64. It stays unread. */
int hr_float_type(hr_call *call, const char *name);

/* (frames, bones, 7) poses of either float type and any strides; `bones` may be HR_ANY_SIZE. */
void hr_clip_poses(hr_call *call, const char *name, npy_intp bones, hr_pose_array *poses);

/* Views (..., bones, 7) poses. False, with no exception, for anything else. */
bool hr_view_poses(PyObject *object, npy_intp bones, hr_pose_array *poses);

/* Both raise unless the condition holds, and return whether the call is still sound. The first puts
 * `name` into `format`; the second raises ValueError. */
bool hr_check(hr_call *call, bool condition, PyObject *error, const char *format, const char *name);
bool hr_require(hr_call *call, bool condition, const char *message);

/* Memory that is aligned to HR_ALIGNMENT, not cleared, and freed after the call. One per call. */
void *hr_scratch(hr_call *call, size_t bytes);

/* A new reference to the array "scratch", the last argument, if it is large enough, else to a new
 * one. NumPy asks for huge pages, which saves most of the page faults of a long clip. */
PyObject *hr_kept_scratch(hr_call *call, npy_intp size);

/* Whether all went well so far, and no argument is left unread. */
bool hr_accepted(hr_call *call);

/* Runs the statement without the GIL, if the call is accepted. */
#define HR_RUN(call, ...)                                                                          \
    if (hr_accepted(call)) {                                                                       \
        PyThreadState *released = PyEval_SaveThread();                                             \
        __VA_ARGS__;                                                                               \
        PyEval_RestoreThread(released);                                                            \
    }

/* Py_BuildValue, for which "" is None; but NULL if the call has failed. */
#define HR_RESULT_OF(call, ...) ((call)->failed ? NULL : Py_BuildValue(__VA_ARGS__))

/* Raises `_core.Fault(name, *numbers)`, with these as Py_BuildValue takes them: "s" for the name
 * alone, or "sni". Returns NULL. */
PyObject *hr_fault(hr_call *call, const char *format, ...);

/* A capsule that owns `pointer`, which is NULL if memory ran out. Failure destroys it. */
PyObject *hr_new_handle(void *pointer, const char *capsule_name, void (*destroy)(void *));

/* Takes over the reference to `value`. Gives up `dict`, and returns NULL, if anything failed. */
PyObject *hr_with_item(PyObject *dict, const char *key, PyObject *value);
