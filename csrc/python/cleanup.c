#include "python/binding.h"

#include "cleanup/cleanup.h"

static const char CAPSULE[] = "humanoid_retarget.cleanup";
static const char *const ROOT_MOTIONS[HR_ROOT_MOTIONS] = {
    [HR_ROOT_KEEP] = "keep", [HR_ROOT_IN_PLACE] = "in_place", [HR_ROOT_EXTRACT] = "extract"};

static void destroy(PyObject *capsule) {
    hr_cleanup_plan_destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

static bool fits_the_target(const hr_cleanup_request *request) {
    const hr_rig *rig = &request->target->rig;
    bool fits =
        request->root_motion != HR_ROOT_EXTRACT ||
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
    request.passes = (unsigned)hr_integer(call, "passes", 0, 2 * HR_PASS_ALWAYS - 1);
    request.root_motion = hr_choice(call, "root_motion", ROOT_MOTIONS, HR_ROOT_MOTIONS);
    request.root = (int32_t)hr_integer(call, "root", -1, bones - 1);
    HR_UNPACK(call, "scale", "(dd)", &request.scale[0], &request.scale[1]);
    request.turn = hr_rotation(call, "turn");
    request.tilted_path = hr_flag(call, "tilted_path");
    request.copied = hr_flag(call, "copied");
    request.marked = hr_array(call, "marked", NPY_INT32, HR_SHAPE(bones));
    request.named_twist = hr_array(call, "named_twist", NPY_BOOL, HR_SHAPE(bones));
    if (!hr_accepted(call) || !request.target ||
        !hr_require(call, fits_the_target(&request),
                    "the root or a marker does not fit the target")) {
        return NULL;
    }
    hr_cleanup_plan *plan = hr_cleanup_plan_create(&request);
    if (!plan) {
        return PyErr_NoMemory();
    }
    PyObject *capsule = PyCapsule_New(plan, CAPSULE, destroy);
    if (!capsule) {
        hr_cleanup_plan_destroy(plan);
        return NULL;
    }
    return Py_BuildValue("NI(ii)", capsule, plan->passes, plan->leg[HR_LEFT].usable,
                         plan->leg[HR_RIGHT].usable);
}

HR_FUNCTION(cleanup_scratch_size, hr_call *call) {
    const hr_cleanup_plan *plan = hr_handle(call, "plan", CAPSULE);
    ptrdiff_t frames = hr_integer(call, "frames", 0, PY_SSIZE_T_MAX);
    double fps = hr_positive(call, "fps");
    return hr_accepted(call) ? PyLong_FromSize_t(hr_cleanup_scratch_size(plan, frames, fps)) : NULL;
}

/* The scratch is the caller's, who keeps it between clips. */
HR_FUNCTION(clean_up, hr_call *call) {
    const hr_cleanup_plan *plan = hr_handle(call, "plan", CAPSULE);
    if (!plan) {
        return NULL;
    }
    hr_cleanup_job job = {.fps = hr_positive(call, "fps")};
    hr_clip_poses(call, "source", plan->source.bones, &job.source);
    ptrdiff_t frames = job.source.frames;
    job.target =
        hr_writable_array(call, "poses", NPY_FLOAT32, HR_SHAPE(frames, plan->bones, HR_POSE_WIDTH));
    if (hr_given(call, "contacts")) {
        job.contacts =
            hr_writable_array(call, "contacts", NPY_BOOL, HR_SHAPE(frames, HR_FOOT_POINTS));
    }
    job.backend = hr_chosen_backend(call);
    void *scratch = hr_writable_array(call, "scratch", NPY_UINT8, HR_SHAPE(HR_ANY_SIZE));
    hr_require(call, (size_t)call->shape[0] >= hr_cleanup_scratch_size(plan, frames, job.fps),
               "the scratch is too small");
    if (!hr_accepted(call)) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_cleanup_outcome outcome = hr_clean_up(plan, scratch, &job);
    PyEval_RestoreThread(released);
    if (outcome.bad_frame >= 0) {
        return hr_fault(call->module, "bad_frame", "n", (Py_ssize_t)outcome.bad_frame);
    }
    return Py_BuildValue("d(dd)", outcome.floor, outcome.sole_tilt[HR_LEFT],
                         outcome.sole_tilt[HR_RIGHT]);
}

const hr_exports hr_cleanup_exports = {
    (PyMethodDef[]){
        HR_METHOD(create_cleanup), HR_METHOD(cleanup_scratch_size), HR_METHOD(clean_up), {0}},
    (hr_constant[]){{"ROOT_MOTIONS", HR_ROOT_MOTIONS, ROOT_MOTIONS}, {0}}};
