#include "python/binding.h"

#include "solve/plan.h"
#include "solve/solve.h"

static const char CAPSULE[] = "humanoid_retarget.plan";

static const char *const MODES[HR_NO_MODE] = {
    [HR_ABSOLUTE] = "absolute", [HR_DELTA] = "delta", [HR_CHARACTER_DELTA] = "character_delta"};
static const char *const REASONS[HR_REASON_COUNT] = {
    [HR_BY_PRESET] = "preset",
    [HR_BY_CALLER] = "caller",
    [HR_BY_TOELESS_SOURCE] = "toeless_source",
    [HR_BY_POSED_HEAD] = "posed_head",
    [HR_BY_INTERPOLATION] = "interpolation",
    [HR_BY_FINGER_DIRECTION] = "finger_direction",
    [HR_BY_FINGER_CURL] = "finger_curl",
    [HR_BY_COPY] = "copy",
};

static void destroy(void *plan) {
    hr_plan_destroy(plan);
}

static double read_scale(hr_call *call, const char *name) {
    return hr_given(call, name) ? hr_number(call, name) : NAN;
}

HR_FUNCTION(create_plan, hr_call *call) {
    const hr_body *source = hr_body_handle(call, "source"),
                  *target = hr_body_handle(call, "target");
    hr_plan_options options = {
        .preset = &HR_PRESETS[hr_choice(call, "preset", HR_PRESET_NAMES, HR_PRESET_COUNT)]};
    const uint8_t *modes = hr_array(call, "modes", NPY_UINT8, HR_SHAPE(HR_ROLES));
    for (int role = 0; modes && role < HR_ROLES; role++) {
        options.mode[role] = modes[role];
        hr_require(call, modes[role] <= HR_NO_MODE, "a mode is out of range");
    }
    options.still_digits = (unsigned)hr_integer(call, "still_digits", 0, (1 << HR_DIGITS) - 1);
    options.changes_nothing = hr_flag(call, "changes_nothing");
    options.turns_world = hr_flag(call, "turns_world");
    options.horizontal_scale = read_scale(call, "horizontal_scale");
    options.vertical_scale = read_scale(call, "vertical_scale");
    if (!hr_accepted(call) ||
        !hr_require(call,
                    !options.changes_nothing || source->rig.tree.bones == target->rig.tree.bones,
                    "the rigs are not equal")) {
        return NULL;
    }
    hr_plan *plan = hr_plan_create(source, target, &options);
    PyObject *capsule = hr_new_handle(plan, CAPSULE, destroy);
    if (!capsule) {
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

/* A new reference to the array to fill: `out`, or a new one. */
static PyObject *take_output(hr_call *call, PyArrayObject *input, PyObject *out, int32_t bones,
                             bool known_apart) {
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
    return fits ? Py_NewRef(out) : hr_fault(call, "s", "unusual");
}

static bool read_threads(PyObject *object, int *threads) {
    int overflow;
    long count = PyLong_CheckExact(object) ? PyLong_AsLongAndOverflow(object, &overflow) : 0;
    *threads = count > 0 && count <= INT_MAX ? (int)count : 0;
    return object == Py_None || *threads > 0;
}

/* A call on one frame takes about a microsecond, so this is the one binding that takes users'
 * arguments unchecked. Python converts what is "unusual", or says what is wrong with it. */
HR_FUNCTION(solve, hr_call *call) {
    hr_job job;
    const hr_plan *plan = hr_handle(call, "plan", CAPSULE);
    PyObject *poses = hr_object(call, "poses"), *out = hr_object(call, "out");
    PyObject *threads = hr_object(call, "threads");
    bool known_apart = hr_flag(call, "known_apart");
    job.backend = hr_chosen_backend(call);
    if (!hr_accepted(call)) {
        return NULL;
    }
    const hr_program *program = &plan->program;
    if (!read_threads(threads, &job.threads) ||
        !hr_view_poses(poses, program->source_bones, &job.input)) {
        return hr_fault(call, "s", "unusual");
    }
    PyObject *output =
        take_output(call, (PyArrayObject *)poses, out, program->target_bones, known_apart);
    if (!output) {
        return NULL;
    }
    hr_view_poses(output, program->target_bones, &job.output);
    hr_outcome outcome = {.status = HR_SOLVED};
    HR_RUN(call, outcome = hr_solve(program, &job));
    if (outcome.status == HR_SOLVED) {
        return output;
    }
    Py_DECREF(output);
    return outcome.status == HR_SOLVE_NO_MEMORY
               ? PyErr_NoMemory()
               : hr_fault(call, "sni", "bad_pose", outcome.frame, outcome.bone);
}

const hr_exports hr_solve_exports = {
    (PyMethodDef[]){HR_METHOD(create_plan), HR_METHOD(solve), {0}},
    (hr_constant[]){{"PRESETS", HR_PRESET_COUNT, HR_PRESET_NAMES},
                    HR_ENUM(MODES),
                    HR_NUMBER(NO_MODE),
                    HR_ENUM(REASONS),
                    {0}},
};
