#include "python/binding.h"

#include "cleanup/cleanup.h"

static const char CAPSULE[] = "humanoid_retarget.cleanup";

static void destroy(PyObject *capsule) {
    hr_cleanup_plan_destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

static bool read_helpers(PyObject *marked, PyObject *named_twist, hr_cleanup_request *request) {
    const hr_tree *tree = &request->target->rig.tree;
    hr_array_spec bones = {"marked", NPY_INT32, 1, {tree->bones}, false};
    hr_array_spec flags = {"named_twist", NPY_BOOL, 1, {tree->bones}, false};
    request->marked = hr_array_data(marked, &bones);
    request->named_twist = request->marked ? hr_array_data(named_twist, &flags) : NULL;
    if (!request->named_twist) {
        return false;
    }
    bool valid = request->root_motion != HR_ROOT_EXTRACT ||
                 (request->root >= 0 &&
                  hr_is_above(tree->parent, request->root, request->target->rig.bone[HR_HIPS]));
    for (int32_t bone = 0; bone < tree->bones; bone++) {
        valid = valid && request->marked[bone] < tree->bones;
    }
    if (!valid) {
        PyErr_SetString(PyExc_ValueError, "the root or a marker does not fit the target");
    }
    return valid;
}

static PyObject *create_cleanup(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_cleanup_request request;
    PyObject *marked, *named_twist;
    int root_motion, tilted_path, copied;
    hr_quat *turn = &request.turn;
    if (!PyArg_ParseTuple(args, "O&O&Iii(dd)(dddd)ppOO", hr_body_argument, &request.source,
                          hr_body_argument, &request.target, &request.passes, &root_motion,
                          &request.root, &request.scale[0], &request.scale[1], &turn->x, &turn->y,
                          &turn->z, &turn->w, &tilted_path, &copied, &marked, &named_twist)) {
        return NULL;
    }
    request.root_motion = (hr_root_motion)root_motion;
    request.tilted_path = tilted_path;
    request.copied = copied;
    if (!read_helpers(marked, named_twist, &request)) {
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

static bool read_clip(PyObject *object, npy_intp bones, hr_pose_array *view) {
    if (!hr_view_poses(object, bones, view) || PyArray_NDIM((PyArrayObject *)object) != 3) {
        PyErr_SetString(PyExc_TypeError, "the clip's poses have the wrong dtype or shape");
        return false;
    }
    return true;
}

static bool check_positive(double number) {
    if (!(number > 0 && isfinite(number))) {
        PyErr_SetString(PyExc_ValueError, "a rate or size must be positive and finite");
        return false;
    }
    return true;
}

static bool read_outputs(PyObject *poses, PyObject *contacts, int32_t bones, hr_cleanup_job *job) {
    npy_intp frames = job->source.extent[0];
    hr_array_spec target = {"poses", NPY_FLOAT32, 3, {frames, bones, HR_POSE_WIDTH}, true};
    hr_array_spec labels = {"contacts", NPY_BOOL, 2, {frames, 4}, true};
    job->target = hr_array_data(poses, &target);
    job->contacts = job->target && contacts != Py_None ? hr_array_data(contacts, &labels) : NULL;
    return job->target && (job->contacts || contacts == Py_None);
}

/* A new reference to `offered` if it is large enough, else to a new array. NumPy asks for huge
 * pages, which saves most of the page faults of a long clip. */
static PyObject *scratch_of(PyObject *offered, npy_intp size) {
    if (offered != Py_None) {
        hr_array_spec spec = {"scratch", NPY_UINT8, 1, {HR_ANY_SIZE}, true};
        if (!hr_array_data(offered, &spec)) {
            return NULL;
        }
        if (spec.shape[0] >= size) {
            return Py_NewRef(offered);
        }
    }
    return PyArray_SimpleNew(1, &size, NPY_UINT8);
}

static PyObject *clean_up(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *capsule, *source, *poses, *contacts, *offered;
    hr_cleanup_job job;
    if (!PyArg_ParseTuple(args, "OOdOOOO&", &capsule, &source, &job.fps, &poses, &contacts,
                          &offered, hr_backend_argument, &job.backend)) {
        return NULL;
    }
    const hr_cleanup_plan *plan = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!plan || !check_positive(job.fps) || !read_clip(source, plan->source.bones, &job.source) ||
        !read_outputs(poses, contacts, plan->bones, &job)) {
        return NULL;
    }
    PyObject *scratch = scratch_of(offered, (npy_intp)hr_cleanup_scratch_size(plan, &job));
    if (!scratch) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_cleanup_outcome outcome = hr_clean_up(plan, PyArray_DATA((PyArrayObject *)scratch), &job);
    PyEval_RestoreThread(released);
    return Py_BuildValue("nd(dd)N", (Py_ssize_t)outcome.bad_frame, outcome.floor,
                         outcome.sole_tilt[HR_LEFT], outcome.sole_tilt[HR_RIGHT], scratch);
}

static PyMethodDef functions[] = {
    {"create_cleanup", create_cleanup, METH_VARARGS, NULL},
    {"clean_up", clean_up, METH_VARARGS, NULL},
    {0},
};

const hr_exports hr_cleanup_exports = {.functions = functions};
