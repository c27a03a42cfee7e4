#include "python/binding.h"

#include "evaluate/compare.h"
#include "evaluate/motion.h"
#include "evaluate/statistics.h"

static bool is_bone(const hr_compared_clip *clip, int32_t bone) {
    return bone >= -1 && bone < clip->body->rig.tree.bones;
}

static bool tables_are_sound(const hr_comparison *job) {
    bool sound = true;
    for (int which = 0; which < HR_CLIPS; which++) {
        const hr_compared_clip *clip = &job->clip[which];
        for (int point = 0; point < HR_SOLE_POINTS; point++) {
            sound = sound && is_bone(clip, job->feet[which][point]);
        }
        for (const hr_compared_role *role = job->roles; role < job->roles + job->role_count;
             role++) {
            sound = sound && is_bone(clip, role->joint[which]) && is_bone(clip, role->end[which]) &&
                    is_bone(&job->clip[HR_SOURCE], role->guide[which]);
        }
    }
    uint32_t rows = (uint32_t)job->role_count;
    for (const hr_compared_limb *limb = job->limb; limb < job->limb + HR_COMPARED_LIMBS; limb++) {
        sound = sound &&
                (limb->upper < 0 || ((uint32_t)limb->upper < rows && (uint32_t)limb->lower < rows &&
                                     (uint32_t)limb->end < rows));
    }
    return sound;
}

static void read_clip(hr_call *call, const char *body, const char *poses, hr_compared_clip *clip) {
    clip->body = hr_body_handle(call, body);
    hr_clip_poses(call, poses, clip->body ? clip->body->rig.tree.bones : 0, &clip->poses);
}

HR_FUNCTION(compare_clips, hr_call *call) {
    hr_comparison job;
    read_clip(call, "source_body", "source", &job.clip[HR_SOURCE]);
    read_clip(call, "result_body", "result", &job.clip[HR_RESULT]);
    npy_intp frames = job.frames = call->shape[0];
    hr_require(call, job.clip[HR_SOURCE].poses.frames == frames, "the clips differ in length");
    job.roles = hr_array(call, "roles", NPY_INT32, HR_SHAPE(HR_ANY_SIZE, sizeof *job.roles / 4));
    npy_intp roles = job.role_count = (int32_t)call->shape[0];
    job.limb = hr_array(call, "limbs", NPY_INT32, HR_SHAPE(HR_COMPARED_LIMBS, 3));
    job.feet = hr_array(call, "feet", NPY_INT32, HR_SHAPE(HR_CLIPS, HR_SOLE_POINTS));
    job.to_sole = hr_array(call, "to_soles", NPY_FLOAT32, HR_SHAPE(HR_CLIPS, HR_SOLE_POINTS, 3));
#define LIMIT(name) .name = (float)hr_number(call, #name)
    job.limits = (hr_compare_limits){LIMIT(flip_deg),        LIMIT(reach_deg),
                                     LIMIT(end_deg),         LIMIT(turn_per_swing),
                                     LIMIT(planting_legs),   LIMIT(planting_per_mismatch),
                                     LIMIT(hands_near_legs), LIMIT(hands_margin_legs)};
    job.errors =
        hr_writable_array(call, "errors", NPY_FLOAT32, HR_SHAPE(HR_MEASURES, roles, frames));
    job.tracks = hr_writable_array(call, "tracks", NPY_FLOAT32,
                                   HR_SHAPE(HR_CLIPS, 3, HR_TRACKED_POINTS, frames));
    job.jerks = hr_writable_array(call, "jerks", NPY_FLOAT32, HR_SHAPE(HR_CLIPS, frames));
    job.flips = hr_writable_array(call, "flips", NPY_UINT8, HR_SHAPE(roles, frames));
    job.flip_counts = hr_writable_array(call, "flip_counts", NPY_INT32, HR_SHAPE(roles));
    hr_backend backend = hr_chosen_backend(call);
    hr_require(call, hr_accepted(call) && roles <= HR_ROLES && tables_are_sound(&job),
               "a table is out of range");
    void *scratch = hr_scratch(call, hr_comparison_scratch_size(&job));
    bool sound = true;
    HR_RUN(call, sound = HR_PICK_KERNEL(hr_compare, backend)(&job, scratch));
    return sound ? HR_RESULT_OF(call, "") : hr_fault(call, "s", "bad_pose");
}

HR_FUNCTION(summarize_series, hr_call *call) {
    const float *values = hr_array(call, "series", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE));
    npy_intp rows = call->shape[0], count = call->shape[1];
    double share = hr_number(call, "share");
    double *figures = hr_writable_array(call, "figures", NPY_FLOAT64, HR_SHAPE(rows, HR_FIGURES));
    hr_backend backend = hr_chosen_backend(call);
    hr_summarize_fn *summarize = HR_PICK_KERNEL(hr_summarize, backend);
    hr_require(call, count > 0 && share >= 0 && share <= 1, "a quantile needs values and a share");
    float *scratch = hr_scratch(call, (size_t)(count + 1) * sizeof *scratch);
    HR_RUN(call, summarize(values, rows, count, share, scratch, figures));
    return HR_RESULT_OF(call, "");
}

static bool motion_tables_are_sound(const hr_motion *job) {
    uint32_t bones = (uint32_t)job->poses.bones;
    bool sound = job->joint_count <= HR_MOST_JOINTS && job->point_count >= HR_FIRST_END &&
                 job->point_count <= HR_MOST_POINTS;
    for (int32_t at = 0; sound && at < 2 * job->joint_count; at++) {
        sound = (uint32_t)job->joints[at / 2].bone[at % 2] < bones;
    }
    for (int32_t at = 0; sound && at < job->point_count; at++) {
        sound = (uint32_t)job->points[at].bone < bones &&
                (uint32_t)job->points[at].group < HR_PART_GROUPS;
    }
    return sound && job->stride >= job->poses.frames && job->stride % HR_MAX_LANES == 0;
}

HR_FUNCTION(measure_motion, hr_call *call) {
    hr_motion job;
    job.body = hr_body_handle(call, "body");
    hr_clip_poses(call, "poses", job.body ? job.body->rig.tree.bones : 0, &job.poses);
    job.joints = hr_array(call, "joints", NPY_INT32, HR_SHAPE(HR_ANY_SIZE, sizeof *job.joints / 4));
    npy_intp joints = job.joint_count = (int32_t)call->shape[0];
    job.points = hr_array(call, "points", NPY_INT32, HR_SHAPE(HR_ANY_SIZE, sizeof *job.points / 4));
    job.point_count = (int32_t)call->shape[0];
    job.lag = (int32_t)hr_integer(call, "lag", 1, HR_MOST_LAG);
    job.unit = (float)hr_positive(call, "unit");
    job.bearing_band = (float)hr_number(call, "bearing_band");
    job.series =
        hr_writable_array(call, "series", NPY_FLOAT32, HR_SHAPE(HR_STRAINS + joints, HR_ANY_SIZE));
    job.stride = call->shape[1];
    job.strains = hr_writable_array(call, "strains", NPY_FLOAT32, HR_SHAPE(joints, HR_WAYS));
    hr_backend backend = hr_chosen_backend(call);
    if (!hr_require(call, hr_accepted(call) && motion_tables_are_sound(&job),
                    "a table is out of range")) {
        return NULL;
    }
    void *scratch = hr_scratch(call, hr_motion_scratch_size(&job));
    bool sound = true;
    HR_RUN(call, sound = HR_PICK_KERNEL(hr_measure_motion, backend)(&job, scratch));
    return sound ? HR_RESULT_OF(call, "") : hr_fault(call, "s", "bad_pose");
}

const hr_exports hr_evaluate_exports = {
    (PyMethodDef[]){
        HR_METHOD(compare_clips), HR_METHOD(summarize_series), HR_METHOD(measure_motion), {0}},
    (hr_constant[]){HR_NUMBER(DIRECTION_ERROR),
                    HR_NUMBER(ROTATION_ERROR),
                    HR_NUMBER(POSITION_ERROR),
                    HR_NUMBER(REAL_ERROR),
                    HR_NUMBER(MEASURES),
                    HR_NUMBER(TRACKED_POINTS),
                    HR_NUMBER(MEAN),
                    HR_NUMBER(QUANTILE),
                    HR_NUMBER(MAXIMUM),
                    HR_NUMBER(WORST_FRAME),
                    HR_NUMBER(FIGURES),
                    HR_NUMBER(HIPS_X),
                    HR_NUMBER(MASS_HEIGHT),
                    HR_NUMBER(UPRIGHT),
                    HR_NUMBER(KNEES_LEAD),
                    HR_NUMBER(LOWEST),
                    HR_NUMBER(HIPS_STEP),
                    HR_NUMBER(POSE_STEP),
                    HR_NUMBER(SPIKE),
                    HR_NUMBER(NOISE),
                    HR_NUMBER(SLIP),
                    HR_NUMBER(HAND_DEPTHS),
                    HR_NUMBER(PART_HEIGHTS),
                    HR_NUMBER(STRAINS),
                    HR_NUMBER(MOST_LAG),
                    HR_NUMBER(MOST_POINTS),
                    HR_NUMBER(MAX_LANES),
                    {0}},
};
