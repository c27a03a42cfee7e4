#include "python/binding.h"

#include "edit/resample.h"

HR_FUNCTION(resample, hr_call *call) {
    hr_resampling job;
    hr_clip_poses(call, "source", HR_ANY_SIZE, &job.source);
    job.result = hr_writable_array(call, "result", hr_float_type(call, "source"),
                                   HR_SHAPE(HR_ANY_SIZE, job.source.bones, HR_POSE_WIDTH));
    job.frames = call->shape[0];
    job.step = hr_positive(call, "step");
    job.size = hr_positive(call, "size");
    hr_backend backend = hr_chosen_backend(call);
    ptrdiff_t frames = job.source.frames;
    hr_require(call, frames > 0 && (double)(job.frames - 1) * job.step <= (double)frames,
               "the result does not fit the source");
    double *scratch = hr_scratch(call, hr_resampling_scratch(&job) * sizeof *scratch);
    if (!hr_accepted(call)) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    bool sound = HR_PICK_KERNEL(hr_resample, backend)(&job, scratch);
    PyEval_RestoreThread(released);
    return sound ? Py_NewRef(Py_None) : hr_fault(call->module, "bad_pose", "");
}

const hr_exports hr_edit_exports = {.functions = (PyMethodDef[]){HR_METHOD(resample), {0}}};
