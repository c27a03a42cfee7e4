#include "stance/stance.h"

#include <string.h>

static const double RIGID = 1 - 1e-7;      /* the length of a mean rotation that never varies */
static const double NEAR_PERMUTATION = 25; /* degrees */
static const double RELAXED = 75; /* degrees from straight, for a finger that never moves */
static const hr_vec THUMB = {0.75, -0.25, 0.6}; /* of a relaxed left hand, palm down */

static hr_quat tidied(hr_quat rotation) {
    hr_quat tidy = hr_nearest_permutation(rotation);
    return hr_degrees_apart(rotation, tidy) < NEAR_PERMUTATION ? tidy : rotation;
}

static void label_bones(const hr_rig *rig, hr_stance_bone *bones) {
    for (int bone = 0; bone < rig->tree.bones; bone++) {
        bones[bone] = (hr_stance_bone){.role = -1, .rigid = true};
    }
    for (int role = 0; role < HR_ROLES; role++) {
        if (hr_maps(rig, role)) {
            bones[rig->bone[role]].role = role;
        }
    }
    for (int step = 0; step < rig->tree.bones; step++) {
        int bone = rig->tree.order[step], parent = rig->tree.parent[bone];
        bones[bone].on_body = bones[bone].role >= 0 || (parent >= 0 && bones[parent].on_body);
    }
}

/* Gives each bone of the body its mean local rotation; for a bone without a role that is final. */
static void average_locals(const hr_samples *samples, hr_stance_bone *bones, hr_pose *pose) {
    const hr_tree *tree = &samples->rig->tree;
    for (int bone = 0; bone < tree->bones; bone++) {
        int parent = tree->parent[bone];
        if (parent < 0 || !bones[parent].on_body) {
            continue;
        }
        hr_quat sum = {0, 0, 0, 0};
        for (int frame = 0; frame < samples->frames; frame++) {
            hr_quat local = hr_local_rotation(hr_sample(samples, frame), bone);
            hr_accumulate(&sum, local, 1.0 / samples->frames);
        }
        bones[bone].rigid = hr_quat_dot(sum, sum) > RIGID;
        hr_quat mean = hr_normalize(sum);
        pose[bone].rotation = bones[bone].rigid || bones[bone].role >= 0 ? mean : tidied(mean);
    }
}

static hr_draft start_draft(const hr_rig *rig, const hr_pose *pose, hr_pose *typical) {
    memcpy(typical, pose, (size_t)rig->tree.bones * sizeof *pose);
    hr_to_world(&rig->tree, typical);
    hr_draft draft = {.typical = {rig, typical}};
    double least = 1e-4 * hr_leg_segments_length(draft.typical);
    for (int role = 0; role < HR_ROLES; role++) {
        hr_vec segment = hr_in_bone(draft.typical, role, hr_segment(draft.typical, role));
        draft.along[role] = hr_length(segment) > least ? hr_unit(segment) : HR_ORIGIN;
    }
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        draft.world[role] = HR_IDENTITY;
    }
    /* Exporters make up the tips of heads and hands, and point them anywhere. */
    draft.along[HR_HEAD] = HR_ORIGIN;
    for (int side = 0; side < HR_SIDES; side++) {
        if (hr_is_zero(hr_find_knuckles(draft.typical, side).line)) {
            draft.along[hr_limb_role(side, HR_HAND)] = HR_ORIGIN;
        }
    }
    return draft;
}

/* `carried` is the finger's usual rotation, in the character's axes. */
static hr_quat straighten_finger(const hr_draft *draft, int role, hr_quat carried,
                                 const hr_stance_job *job) {
    int digit = (role - HR_BODY_ROLES) / HR_DIGIT_JOINTS % HR_DIGITS;
    hr_vec out = hr_neutral_direction(role);
    if (digit == HR_THUMB) {
        hr_vec aside = hr_unit((hr_vec){THUMB.x * out.x, THUMB.y, THUMB.z});
        hr_quat aimed = hr_aimed(carried, draft->along[role], aside);
        return hr_rolled(aimed, aside, job->convention[role].forward, HR_AXIS_Z);
    }
    bool in_palm = (role - HR_BODY_ROLES) % HR_DIGIT_JOINTS == HR_METACARPAL;
    hr_quat straight = in_palm ? carried : hr_aimed(carried, draft->along[role], out);
    return draft->tidy ? tidied(straight) : straight;
}

static void assemble(const hr_stance_job *job, const hr_draft *draft, hr_stance_bone *bones,
                     hr_pose *pose) {
    const hr_tree *tree = &job->samples.rig->tree;
    int frames = job->samples.frames;
    for (int step = 0; step < tree->bones; step++) {
        int bone = tree->order[step], parent = tree->parent[bone], role = bones[bone].role;
        hr_quat above = parent < 0 ? hr_inverse(job->frame) : bones[parent].world;
        hr_quat world = hr_mul(above, pose[bone].rotation);
        bool is_clavicle = hr_is_limb_part(role, HR_CLAVICLE, HR_CLAVICLE);
        if (role >= HR_BODY_ROLES) {
            hr_quat straight = straighten_finger(draft, role, world, job);
            bool modelled =
                frames && bones[bone].rigid && hr_degrees_apart(world, straight) < RELAXED;
            world = modelled || job->legs_only ? world : straight;
        } else if (role >= 0 && !(is_clavicle && frames && bones[bone].rigid)) {
            world = draft->world[role];
        }
        bones[bone].world = world;
        if (role >= 0) {
            pose[bone].rotation = hr_normalize(hr_mul(hr_inverse(above), world));
        }
    }
}

void hr_infer_stance(const hr_stance_job *job, hr_stance_bone *scratch, hr_pose *typical,
                     hr_pose *pose) {
    const hr_samples *samples = &job->samples;
    assert(hr_maps(samples->rig, HR_HIPS));
    memcpy(pose, samples->rig->reference, (size_t)samples->rig->tree.bones * sizeof *pose);
    label_bones(samples->rig, scratch);
    if (samples->frames) {
        average_locals(samples, scratch, pose);
    }
    hr_draft draft = start_draft(samples->rig, pose, typical);
    if (samples->frames) {
        hr_draft_from_motion(&draft, samples, job->up);
        hr_snap_draft(&draft, samples->frames == 1);
        if (job->legs_only) {
            hr_keep_upper_body(&draft, hr_sample(samples, 0), job->up);
        }
    } else {
        hr_draft_from_geometry(&draft, job->convention);
    }
    assemble(job, &draft, scratch, pose);
}
