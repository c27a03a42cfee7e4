#include "python/binding.h"

#include <string.h>

#include "solve/plan.h"
#include "solve/solve.h"

static const char CAPSULE[] = "humanoid_retarget.plan";

static void destroy(PyObject *capsule) {
    hr_plan_destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

static bool read_modes(const char *modes, Py_ssize_t count, hr_plan_options *options) {
    bool valid = count == HR_ROLES;
    for (int role = 0; valid && role < HR_ROLES; role++) {
        options->mode[role] = (uint8_t)modes[role];
        valid = options->mode[role] < HR_MODE_COUNT;
    }
    return valid;
}

static PyObject *create_plan(PyObject *Py_UNUSED(module), PyObject *args) {
    const hr_body *source, *target;
    const char *modes;
    Py_ssize_t mode_count;
    hr_plan_options options;
    int copies, judges_head;
    if (!PyArg_ParseTuple(args, "O&O&y#Ipp(dd)(dd)", hr_body_argument, &source, hr_body_argument,
                          &target, &modes, &mode_count, &options.still_digits, &copies,
                          &judges_head, &options.neutral_head_forward, &options.neutral_head_left,
                          &options.horizontal_scale, &options.vertical_scale)) {
        return NULL;
    }
    options.copies = copies;
    options.judges_head = judges_head;
    if (!read_modes(modes, mode_count, &options) || source->preset != target->preset ||
        (copies && source->rig.tree.bones != target->rig.tree.bones)) {
        PyErr_SetString(PyExc_ValueError, "the options do not fit these bodies");
        return NULL;
    }
    hr_plan *plan = hr_plan_create(source, target, &options);
    if (!plan) {
        return PyErr_NoMemory();
    }
    PyObject *capsule = PyCapsule_New(plan, CAPSULE, destroy);
    if (!capsule) {
        hr_plan_destroy(plan);
        return NULL;
    }
    return Py_BuildValue("Ny#y#(dd)", capsule, plan->mode, (Py_ssize_t)HR_ROLES, plan->reason,
                         (Py_ssize_t)HR_ROLES, plan->horizontal_scale, plan->vertical_scale);
}

typedef struct {
    uintptr_t low, high;
} address_range;

static address_range addresses(PyArrayObject *array) {
    address_range range = {(uintptr_t)PyArray_DATA(array),
                           (uintptr_t)PyArray_DATA(array) + PyArray_ITEMSIZE(array)};
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        npy_intp reach = (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
        *(reach < 0 ? &range.low : &range.high) += (uintptr_t)reach;
    }
    return range;
}

static bool is_plainly_apart(PyArrayObject *input, PyArrayObject *output) {
    address_range a = addresses(input), b = addresses(output);
    return PyArray_IS_C_CONTIGUOUS(output) && (a.high <= b.low || b.high <= a.low);
}

/* A new reference to the array to fill: `out`, or a new one. None if `out` is unfit. */
static PyObject *take_output(PyArrayObject *input, PyObject *out, int32_t bones, bool known_apart) {
    npy_intp shape[HR_MAX_FRAME_AXES + 2];
    int ndim = PyArray_NDIM(input);
    size_t shape_bytes = (size_t)ndim * sizeof *shape;
    memcpy(shape, PyArray_DIMS(input), shape_bytes);
    shape[ndim - 2] = bones;
    if (out == Py_None) {
        return PyArray_SimpleNew(ndim, shape, NPY_FLOAT32);
    }
    PyArrayObject *array = (PyArrayObject *)out;
    bool fits = PyArray_Check(out) && PyArray_TYPE(array) == NPY_FLOAT32 &&
                PyArray_ISNOTSWAPPED(array) && PyArray_ISWRITEABLE(array) &&
                PyArray_NDIM(array) == ndim &&
                memcmp(PyArray_DIMS(array), shape, shape_bytes) == 0 &&
                (known_apart || is_plainly_apart(input, array));
    return Py_NewRef(fits ? out : Py_None);
}

static bool read_threads(PyObject *object, int *threads) {
    int overflow;
    long count = PyLong_CheckExact(object) ? PyLong_AsLongAndOverflow(object, &overflow) : 0;
    *threads = count > 0 && count <= INT_MAX ? (int)count : 0;
    return object == Py_None || *threads > 0;
}

/* A call on one frame takes about a microsecond, so this is the one binding that takes users'
 * arguments unchecked. It answers None to anything unusual, and Python then says what is wrong. */
static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    enum { PLAN, POSES, OUT, THREADS, BACKEND, KNOWN_APART, ARGUMENTS };
    if (count != ARGUMENTS) {
        return PyErr_Format(PyExc_TypeError, "solve takes %d arguments", ARGUMENTS);
    }
    hr_job job;
    const hr_plan *plan = PyCapsule_GetPointer(args[PLAN], CAPSULE);
    if (!plan || !hr_backend_argument(args[BACKEND], &job.backend)) {
        return NULL;
    }
    const hr_program *program = &plan->program;
    if (!read_threads(args[THREADS], &job.threads) ||
        !hr_view_poses(args[POSES], program->source_bones, &job.input)) {
        Py_RETURN_NONE;
    }
    PyArrayObject *input = (PyArrayObject *)args[POSES];
    PyObject *output =
        take_output(input, args[OUT], program->target_bones, args[KNOWN_APART] == Py_True);
    if (!output || !hr_view_poses(output, program->target_bones, &job.output)) {
        return output;
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_outcome outcome = hr_solve(program, &job);
    PyEval_RestoreThread(released);
    if (outcome.status == HR_SOLVED) {
        return output;
    }
    Py_DECREF(output);
    return outcome.status == HR_SOLVE_NO_MEMORY ? PyErr_NoMemory()
                                                : Py_BuildValue("ni", outcome.frame, outcome.bone);
}

static PyMethodDef functions[] = {
    {"create_plan", create_plan, METH_VARARGS, NULL},
    {"solve", (PyCFunction)(void (*)(void))solve, METH_FASTCALL, NULL},
    {0},
};

const hr_exports hr_solve_exports = {.functions = functions};
