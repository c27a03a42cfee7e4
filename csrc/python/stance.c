#include "python/binding.h"

#include "stance/posture.h"
#include "stance/stance.h"
#include "stance/vertical.h"

static bool is_sound(const hr_pose *poses, int bones) {
    double sum = 0;
    for (int bone = 0; bone < bones; bone++) {
        sum += hr_dot(poses[bone].position, poses[bone].position) + poses[bone].rotation.w;
    }
    return isfinite(sum);
}

/* Reads the rig, and overwrites the local "poses" with the world poses of their finite frames. */
static hr_samples read_samples(hr_call *call, hr_rig *rig) {
    *rig = hr_read_rig(call);
    int bones = rig->tree.bones;
    hr_pose *data =
        hr_writable_array(call, "poses", NPY_FLOAT64, HR_SHAPE(HR_ANY_SIZE, bones, HR_POSE_WIDTH));
    hr_samples samples = {rig, data, 0};
    for (npy_intp frame = 0; frame < call->shape[0] && frame < HR_STANCE_SAMPLES; frame++) {
        hr_pose *kept = data + (npy_intp)samples.frames * bones;
        memmove(kept, data + frame * bones, (size_t)bones * sizeof *kept);
        hr_to_world(&rig->tree, kept);
        samples.frames += is_sound(kept, bones);
    }
    return samples;
}

HR_FUNCTION(measure_posture, hr_call *call) {
    hr_rig rig;
    hr_samples samples = read_samples(call, &rig);
    hr_vec up = hr_given(call, "up") ? hr_vector(call, "up") : HR_ORIGIN;
    if (!hr_accepted(call)) {
        return NULL;
    }
    if (!samples.frames) {
        return hr_fault(call, "s", "bad_pose");
    }
    hr_posture p = hr_measure_posture(hr_sample(&samples, 0), up);
#define NAMED(field) #field, p.field
    return Py_BuildValue("{s(ddd)s(ddd)sdsdsdsdsdsdsdsdsdsdsdsdsdsd}", "up", p.up.x, p.up.y, p.up.z,
                         "facing", p.facing.x, p.facing.y, p.facing.z, NAMED(size),
                         NAMED(leg_length), NAMED(lean), NAMED(skew), NAMED(thigh_swing),
                         NAMED(thigh_splay), NAMED(knee_bend), NAMED(foot_swing),
                         NAMED(leg_asymmetry), NAMED(arm_swing), NAMED(arm_lift), NAMED(elbow_bend),
                         NAMED(arm_asymmetry), NAMED(limb_spread));
}

HR_FUNCTION(score_verticals, hr_call *call) {
    hr_rig rig;
    hr_samples samples = read_samples(call, &rig);
    if (!hr_accepted(call)) {
        return NULL;
    }
    double score[HR_SIGNED_AXES] = {0};
    if (samples.frames) {
        hr_score_verticals(&samples, score);
    }
    return Py_BuildValue("dddddd", score[0], score[1], score[2], score[3], score[4], score[5]);
}

HR_FUNCTION(measure_steps, hr_call *call) {
    hr_rig rig;
    hr_samples samples = read_samples(call, &rig);
    if (!hr_accepted(call)) {
        return NULL;
    }
    PyObject *steps = PyTuple_New(samples.frames ? samples.frames - 1 : 0);
    for (int at = 0; steps && at + 1 < samples.frames; at++) {
        PyObject *step = PyFloat_FromDouble(
            hr_measure_step(hr_sample(&samples, at), hr_sample(&samples, at + 1)));
        if (!step || PyTuple_SetItem(steps, at, step) < 0) {
            Py_CLEAR(steps);
        }
    }
    return steps;
}

HR_FUNCTION(infer_stance, hr_call *call) {
    hr_rig rig;
    hr_stance_job job = {.samples = read_samples(call, &rig)};
    int bones = rig.tree.bones;
    job.up = hr_vector(call, "up");
    job.frame = hr_rotation(call, "frame");
    job.convention = hr_array(call, "conventions", NPY_FLOAT64,
                              HR_SHAPE(HR_ROLES, sizeof(hr_convention) / sizeof(double)));
    job.legs_only = hr_flag(call, "legs_only");
    hr_pose *stance =
        hr_writable_array(call, "stance", NPY_FLOAT64, HR_SHAPE(bones, HR_POSE_WIDTH));
    hr_pose *typical = hr_scratch(call, (size_t)bones * (sizeof(hr_pose) + sizeof(hr_stance_bone)));
    HR_RUN(call, hr_infer_stance(&job, (hr_stance_bone *)(typical + bones), typical, stance));
    return HR_RESULT_OF(call, "i", job.samples.frames);
}

const hr_exports hr_stance_exports = {
    .functions = (PyMethodDef[]){HR_METHOD(measure_posture),
                                 HR_METHOD(score_verticals),
                                 HR_METHOD(measure_steps),
                                 HR_METHOD(infer_stance),
                                 {0}},
};
