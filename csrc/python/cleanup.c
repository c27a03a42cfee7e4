#include "python/binding.h"

#include "cleanup/cleanup.h"

static const char CAPSULE[] = "humanoid_retarget.cleanup";
static const char *const ROOT_MOTIONS[HR_ROOT_MOTIONS] = {[HR_ROOT_KEEP] = "keep",
                                                          [HR_ROOT_IN_PLACE] = "in_place",
                                                          [HR_ROOT_EXTRACT] = "extract",
                                                          [HR_ROOT_TREADMILL] = "treadmill",
                                                          [HR_ROOT_SMOOTH] = "smooth_root"};

#define SMALLEST_BEND_DEG 0.1
#define SWITCH_OF(name, switch_name, sweep) switch_name,
static const char *const SWITCHES[] = {HR_PASS_TABLE(SWITCH_OF)};

static bool fits_the_target(const hr_cleanup_request *request) {
    const hr_rig *rig = &request->target->rig;
    bool fits =
        (request->root_motion != HR_ROOT_EXTRACT && request->root_motion != HR_ROOT_SMOOTH) ||
        (request->root >= 0 && hr_is_above(rig->tree.parent, request->root, rig->bone[HR_HIPS]));
    for (int32_t bone = 0; bone < rig->tree.bones; bone++) {
        fits = fits && request->marked[bone] < rig->tree.bones;
    }
    return fits;
}

HR_FUNCTION(create_cleanup, hr_call *call) {
    hr_cleanup_request request = {.source = hr_body_handle(call, "source")};
    request.target = hr_body_handle(call, "target");
    npy_intp bones = request.target ? request.target->rig.tree.bones : 0;
    request.wanted = hr_array(call, "wanted", NPY_BOOL, HR_SHAPE(HR_PASSES));
    request.root_motion = hr_choice(call, "root_motion", ROOT_MOTIONS, HR_ROOT_MOTIONS);
    request.root = (int32_t)hr_integer(call, "root", -1, bones - 1);
    HR_UNPACK(call, "scale", "(dd)", &request.scale[0], &request.scale[1]);
    request.turn = hr_rotation(call, "turn");
    request.copied = hr_flag(call, "copied");
    request.skinned = hr_flag(call, "skinned");
    request.source_has_floor = hr_flag(call, "source_has_floor");
    request.marked = hr_array(call, "marked", NPY_INT32, HR_SHAPE(bones));
    request.named_twist = hr_array(call, "named_twist", NPY_BOOL, HR_SHAPE(bones));
    if (!hr_accepted(call) || !request.target ||
        !hr_require(call, fits_the_target(&request),
                    "the root or a marker does not fit the target")) {
        return NULL;
    }
    hr_cleanup_plan *plan = hr_cleanup_plan_create(&request);
    PyObject *capsule = hr_new_handle(plan, CAPSULE, free);
    if (!capsule) {
        return NULL;
    }
    PyObject *lacks = PyDict_New();
    for (int pass = 0; lacks && pass < HR_PASSES; pass++) {
        if (plan->lacks[pass]) {
            lacks = hr_with_item(lacks, SWITCHES[pass], PyUnicode_FromString(plan->lacks[pass]));
        }
    }
    return Py_BuildValue("NN(ii)", capsule, lacks, plan->leg[HR_LEFT].usable,
                         plan->leg[HR_RIGHT].usable);
}

/* Takes over the reference to `row`. Gives up `list`, and returns NULL, if anything failed. */
static PyObject *with_row(PyObject *list, PyObject *row) {
    if (!row || PyList_Append(list, row) < 0) {
        Py_CLEAR(list);
    }
    Py_XDECREF(row);
    return list;
}

HR_FUNCTION(clean_up, hr_call *call) {
    const hr_cleanup_plan *plan = hr_handle(call, "plan", CAPSULE);
    if (!plan) {
        return NULL;
    }
    hr_cleanup_job job = {.fps = hr_positive(call, "fps")};
    hr_clip_poses(call, "source", plan->source_bones, &job.source);
    ptrdiff_t frames = job.source.frames;
    job.target =
        hr_writable_array(call, "poses", NPY_FLOAT32, HR_SHAPE(frames, plan->bones, HR_POSE_WIDTH));
    if (hr_given(call, "contacts")) {
        job.contacts =
            hr_writable_array(call, "contacts", NPY_BOOL, HR_SHAPE(frames, HR_FOOT_POINTS));
    }
    if (hr_given(call, "pins")) {
        job.pins = hr_array(call, "pins", NPY_FLOAT32, HR_SHAPE(HR_FOOT_POINTS, frames));
    }
    job.backend = hr_chosen_backend(call);
    PyObject *scratch =
        hr_kept_scratch(call, (npy_intp)hr_cleanup_scratch_size(plan, frames, job.fps));
    if (!scratch) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_cleanup_outcome outcome = hr_clean_up(plan, PyArray_DATA((PyArrayObject *)scratch), &job);
    PyEval_RestoreThread(released);
    if (outcome.bad_frame >= 0) {
        Py_DECREF(scratch);
        return hr_fault(call, "sn", "bad_frame", (Py_ssize_t)outcome.bad_frame);
    }
    PyObject *figures = PyDict_New();
    for (int i = 0; figures && i < outcome.figures; i++) {
        figures = hr_with_item(figures, outcome.figure[i].name,
                               PyFloat_FromDouble(outcome.figure[i].value));
    }
    PyObject *bends = PyList_New(0), *misses = PyList_New(0);
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        for (int pass = 0; pass < HR_PASSES; pass++) {
            double degrees = outcome.bent[pass][role] / HR_DEGREE;
            if (bends && degrees > SMALLEST_BEND_DEG) {
                bends = with_row(bends, Py_BuildValue("iid", role, pass, degrees));
            }
        }
        hr_peak miss = outcome.missed[role];
        if (misses && miss.value > 0) {
            misses = with_row(
                misses, Py_BuildValue("idn", role, (double)miss.value, (Py_ssize_t)miss.frame));
        }
    }
    return Py_BuildValue("NNNN", figures, bends, misses, scratch);
}

const hr_exports hr_cleanup_exports = {
    (PyMethodDef[]){HR_METHOD(create_cleanup), HR_METHOD(clean_up), {0}},
    (hr_constant[]){{"PASS_SWITCHES", HR_PASSES, SWITCHES},
                    {"ROOT_MOTIONS", HR_ROOT_MOTIONS, ROOT_MOTIONS},
                    {0}}};
