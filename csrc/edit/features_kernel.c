#include "edit/features.h"

#include "math/lanes_trig.h"
#include "skeleton/lanes_kinematics.h"

typedef struct {
    const hr_feature_job *job;
    hr_bone_set set;
    int32_t hips;         /* a slot */
    hr_poses *now, *next; /* [slots] */
    hr_lanes *columns;    /* [hr_feature_columns] */
} encoder;

/* Where the pelvis faces on the floor. Its left axis tells while it lies on its back or front, and
 * its forward axis while it lies on its side. Left counts double, so a somersault keeps its way. */
HR_INLINE hr_sin_cos heading_of(const hr_feature_job *job, hr_quats hips) {
    hr_vecs left = hr_quats_rotate(hips, hr_vecs_splat(job->left));
    hr_vecs forward = hr_quats_rotate(hips, hr_vecs_splat(job->forward));
    hr_lanes x = forward.x - 2.0f * left.z, z = forward.z + 2.0f * left.x;
    z = hr_select(hr_less(x * x + z * z, hr_splat(1e-20f)), hr_splat(1), z);
    hr_lanes inverse = 1.0f / hr_sqrt(x * x + z * z);
    return (hr_sin_cos){x * inverse, z * inverse};
}

HR_INLINE hr_vecs seen_from(hr_sin_cos heading, hr_vecs v) {
    return (hr_vecs){heading.cos * v.x - heading.sin * v.z, v.y,
                     heading.sin * v.x + heading.cos * v.z};
}

HR_INLINE void put(hr_lanes *columns, hr_vecs v) {
    columns[0] = v.x;
    columns[1] = v.y;
    columns[2] = v.z;
}

HR_INLINE void put_rotation(hr_lanes *columns, hr_sin_cos heading, hr_quats q) {
    hr_lanes x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
    hr_vecs first = {1.0f - y2 * q.y - z2 * q.z, x2 * q.y + z2 * q.w, x2 * q.z - y2 * q.w};
    hr_vecs second = {x2 * q.y - z2 * q.w, 1.0f - x2 * q.x - z2 * q.z, y2 * q.z + x2 * q.w};
    put(columns, seen_from(heading, first));
    put(columns + 3, seen_from(heading, second));
}

/* `now` and `next` hold local poses, and end up with world poses. */
static void fill_columns(const encoder *e) {
    const hr_feature_job *job = e->job;
    ptrdiff_t bones = job->tree.bones;
    hr_lanes *rotations = e->columns + HR_ROOT_FEATURES;
    hr_lanes *positions = rotations + 6 * bones, *velocities = positions + 3 * bones;
    for (int32_t slot = 1; slot < e->set.count; slot++) {
        ptrdiff_t bone = e->set.slots[slot].bone;
        put_rotation(rotations + 6 * bone, (hr_sin_cos){hr_splat(0), hr_splat(1)},
                     e->now[slot].rotation);
    }
    hr_chain_bones(&e->set, 1, e->set.count, e->now);
    hr_chain_bones(&e->set, 1, e->set.count, e->next);

    hr_lanes fps = hr_splat((float)job->fps);
    hr_vecs hips = e->now[e->hips].position;
    hr_sin_cos heading = heading_of(job, e->now[e->hips].rotation);
    for (int32_t slot = 1; slot < e->set.count; slot++) {
        ptrdiff_t bone = e->set.slots[slot].bone;
        hr_vecs at = e->now[slot].position, step = hr_vecs_sub(e->next[slot].position, at);
        put(positions + 3 * bone, seen_from(heading, hr_vecs_sub(at, hips)));
        put(velocities + 3 * bone, seen_from(heading, hr_vecs_scale(step, fps)));
        if (!job->hangs[bone]) {
            put_rotation(rotations + 6 * bone, heading, e->now[slot].rotation);
        }
    }
    hr_sin_cos later = heading_of(job, e->next[e->hips].rotation);
    hr_vecs turn = seen_from(heading, (hr_vecs){later.sin, hr_splat(0), later.cos});
    const hr_lanes *travel = velocities + 3 * (ptrdiff_t)job->hips;
    put(e->columns, (hr_vecs){travel[0], travel[2], hr_atan2(turn.x, turn.z) * fps});
    e->columns[3] = hips.y;
}

static void store_rows(const encoder *e, float *rows, ptrdiff_t stride) {
    for (ptrdiff_t at = 0; at < hr_feature_columns(e->job->tree.bones); at += 4) {
        const hr_lanes *four = e->columns + at;
        hr_store_four(rows + at, stride, (hr_quats){four[0], four[1], four[2], four[3]});
    }
}

static bool load(const encoder *e, ptrdiff_t frame, float *spare, hr_poses *slots) {
    return !hr_any(~hr_load_bones(&e->set, hr_read_block(&e->job->poses, frame, spare), slots));
}

bool HR_KERNEL(hr_encode_features)(const hr_feature_job *job, void *scratch) {
    int32_t count = job->tree.bones + 1;
    ptrdiff_t width = hr_feature_columns(job->tree.bones), last = job->poses.frames - 1;
    encoder e = {.job = job, .now = scratch};
    e.next = e.now + count;
    e.columns = (hr_lanes *)(e.next + count);
    float *last_rows = (float *)(e.columns + width), *spare = last_rows + width * HR_MAX_LANES;
    e.set = hr_whole_set(&job->tree, spare + hr_block_floats(count));
    e.set.space_from_world = job->space_from_world;
    e.set.unit = (float)(1 / job->meters_per_unit);
    e.hips = hr_include(&e.set, job->hips);

    for (ptrdiff_t frame = 0; frame <= last; frame += HR_LANES) {
        if (!load(&e, frame, spare, e.now) || !load(&e, frame + (frame < last), spare, e.next)) {
            return false;
        }
        fill_columns(&e);
        float *rows = job->features + frame * job->width;
        if (frame + HR_LANES - 1 <= last) {
            store_rows(&e, rows, job->width);
            continue;
        }
        store_rows(&e, last_rows, width);
        for (ptrdiff_t row = 0; frame + row <= last; row++) {
            memcpy(rows + row * job->width, last_rows + row * width, width * sizeof *rows);
        }
    }
    return true;
}
