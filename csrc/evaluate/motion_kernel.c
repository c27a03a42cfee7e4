/* Works in tiles: first what each pose shows, and then what its points' tracks show. */
#include "evaluate/motion.h"

#include "math/lanes_trig.h"
#include "skeleton/lanes_kinematics.h"

static const float FAR = 1e9f;

typedef struct {
    const hr_motion *job;
    hr_bone_set set;
    hr_poses *slots;
    hr_vecs (*axes)[3]; /* [slots] */
    hr_vecs *places;    /* [points] */
    hr_motion_track *tracks;
    int32_t point_slot[HR_MOST_POINTS], joint_slot[HR_MOST_JOINTS][2];
    hr_lanes strains[HR_MOST_JOINTS][HR_WAYS];
} survey;

HR_INLINE float *series_at(const hr_motion *job, int series, ptrdiff_t frame) {
    return job->series + series * job->stride + frame;
}

HR_INLINE void find_axes(hr_quats q, hr_vecs axes[3]) {
    hr_lanes x = q.x + q.x, y = q.y + q.y, z = q.z + q.z;
    axes[0] = (hr_vecs){1.0f - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w};
    axes[1] = (hr_vecs){x * q.y - z * q.w, 1.0f - x * q.x - z * q.z, y * q.z + x * q.w};
    axes[2] = (hr_vecs){x * q.z + y * q.w, y * q.z - x * q.w, 1.0f - x * q.x - y * q.y};
}

static void place_points(survey *s) {
    for (int32_t slot = 1; slot < s->set.count; slot++) {
        find_axes(s->slots[slot].rotation, s->axes[slot]);
    }
    for (int32_t at = 0; at < s->job->point_count; at++) {
        int32_t slot = s->point_slot[at];
        hr_vecs place = s->slots[slot].position;
        for (int axis = 0; axis < 3; axis++) {
            hr_lanes offset = hr_splat(s->job->points[at].offset[axis]);
            place = hr_vecs_add(place, hr_vecs_scale(s->axes[slot][axis], offset));
        }
        s->places[at] = place;
    }
}

static void measure_joints(survey *s, ptrdiff_t frame) {
    for (int32_t at = 0; at < s->job->joint_count; at++) {
        const hr_judged_joint *joint = &s->job->joints[at];
        hr_quats ends[2];
        for (int end = 0; end < 2; end++) {
            ends[end] = hr_quats_mul(s->slots[s->joint_slot[at][end]].rotation,
                                     hr_quats_splat_floats(joint->frame[end]));
        }
        hr_quats turn = hr_quats_mul(hr_quats_inverse(ends[0]), ends[1]);
        hr_vecs axes[3];
        find_axes(turn, axes);
        hr_vecs along = axes[0];
        hr_lanes in_plane = hr_sqrt(along.x * along.x + along.y * along.y);
        hr_lanes angles[HR_WAYS] = {hr_atan2(hr_abs(along.y), along.x),
                                    hr_atan2(hr_abs(along.z), in_plane),
                                    2.0f * hr_atan2(hr_abs(turn.x), hr_abs(turn.w))};
        /* Far to the side a bend has no meaning, and far from mid-range a twist has none. */
        hr_lanes weights[HR_WAYS] = {in_plane, hr_splat(1), hr_clamp(along.x + 1.0f, 0, 1)};
        hr_lanes worst = hr_splat(0);
        for (int way = 0; way < HR_WAYS; way++) {
            hr_lanes beyond =
                (angles[way] * HR_DEGREES_PER_RADIAN - joint->most[way]) * weights[way];
            s->strains[at][way] = hr_max(s->strains[at][way], beyond);
            worst = hr_max(worst, beyond);
        }
        hr_store(series_at(s->job, HR_STRAINS + at, frame), worst);
    }
}

static void measure_heights(const survey *s, ptrdiff_t frame) {
    hr_lanes heights[HR_PART_GROUPS], lowest = hr_splat(FAR), mass = hr_splat(0);
    for (int group = 0; group < HR_PART_GROUPS; group++) {
        heights[group] = hr_splat(FAR);
    }
    for (int32_t at = HR_FIRST_END; at < s->job->point_count; at++) {
        const hr_body_point *point = &s->job->points[at];
        heights[point->group] = hr_min(heights[point->group], s->places[at].y - point->radius);
        mass += s->places[at].y * point->mass_share;
    }
    for (int group = 0; group < HR_PART_GROUPS; group++) {
        hr_store(series_at(s->job, HR_PART_HEIGHTS + group, frame), heights[group]);
        lowest = hr_min(lowest, heights[group]);
    }
    hr_store(series_at(s->job, HR_LOWEST, frame), lowest);
    hr_store(series_at(s->job, HR_MASS_HEIGHT, frame), mass);
}

static void measure_hands(const survey *s, ptrdiff_t frame) {
    hr_lanes depths[HR_SIDES] = {hr_splat(-FAR), hr_splat(-FAR)};
    for (int32_t at = HR_FIRST_END; at + 1 < s->job->point_count; at += 2) {
        if (!s->job->points[at].is_obstacle) {
            continue;
        }
        hr_vecs along = hr_vecs_sub(s->places[at + 1], s->places[at]);
        hr_lanes inverse = 1.0f / (hr_vecs_dot(along, along) + 1e-12f);
        for (int side = 0; side < HR_SIDES; side++) {
            hr_vecs apart = hr_vecs_sub(s->places[HR_PALM_POINTS + side], s->places[at]);
            hr_lanes share = hr_clamp(hr_vecs_dot(apart, along) * inverse, 0, 1);
            hr_lanes distance = hr_vecs_length(hr_vecs_sub(apart, hr_vecs_scale(along, share)));
            depths[side] = hr_max(depths[side], s->job->points[at].radius - distance);
        }
    }
    for (int side = 0; side < HR_SIDES; side++) {
        hr_store(series_at(s->job, HR_HAND_DEPTHS + side, frame), depths[side]);
    }
}

HR_INLINE hr_vecs middle_of(hr_vecs a, hr_vecs b) {
    return hr_vecs_scale(hr_vecs_add(a, b), hr_splat(0.5f));
}

static void measure_bearing(const survey *s, ptrdiff_t frame) {
    const hr_vecs *thighs = s->places + HR_THIGH_POINTS, *knees = s->places + HR_KNEE_POINTS;
    hr_vecs hips = middle_of(thighs[HR_LEFT], thighs[HR_RIGHT]);
    hr_vecs left = hr_vecs_unit(hr_vecs_sub(thighs[HR_LEFT], thighs[HR_RIGHT]));
    hr_lanes lead = hr_splat(0);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vecs shin = hr_vecs_sub(s->places[HR_ANKLE_POINTS + side], knees[side]);
        lead += hr_vecs_dot(hr_vecs_cross(hr_vecs_sub(knees[side], thighs[side]), shin), left);
    }
    hr_store(series_at(s->job, HR_HIPS_X, frame), hips.x);
    hr_store(series_at(s->job, HR_HIPS_Z, frame), hips.z);
    hr_store(series_at(s->job, HR_KNEES_LEAD, frame), lead);
    hr_store(series_at(s->job, HR_UPRIGHT, frame),
             hr_vecs_unit(hr_vecs_sub(s->places[HR_HEAD_POINT], hips)).y);
}

static bool measure_poses(survey *s, hr_block block) {
    if (hr_any(~hr_load_bones(&s->set, block, s->slots))) {
        return false;
    }
    hr_chain_bones(&s->set, 1, s->set.count, s->slots);
    place_points(s);
    measure_joints(s, block.first);
    measure_heights(s, block.first);
    measure_hands(s, block.first);
    measure_bearing(s, block.first);
    ptrdiff_t at = HR_MOTION_HISTORY + block.first % HR_MOTION_TILE;
    for (int point = 0; point < HR_PALM_POINTS; point++) {
        hr_store(&s->tracks[point][0][at], s->places[point].x);
        hr_store(&s->tracks[point][1][at], s->places[point].y);
        hr_store(&s->tracks[point][2][at], s->places[point].z);
    }
    return true;
}

HR_INLINE hr_vecs tracked(const survey *s, int point, ptrdiff_t at) {
    return (hr_vecs){hr_load(&s->tracks[point][0][at]), hr_load(&s->tracks[point][1][at]),
                     hr_load(&s->tracks[point][2][at])};
}

HR_INLINE hr_vecs moved(const survey *s, int point, ptrdiff_t at, ptrdiff_t frames) {
    return hr_vecs_sub(tracked(s, point, at), tracked(s, point, at - frames));
}

/* Taken about the middle frame, which keeps its precision far from the origin. */
HR_INLINE hr_vecs sixth_difference(const survey *s, int point, ptrdiff_t at) {
    static const float WEIGHTS[] = {15, -6, 1};
    ptrdiff_t lag = s->job->lag, middle = at - 3 * lag;
    hr_vecs sum = hr_vecs_splat(HR_ORIGIN);
    for (ptrdiff_t k = 1; k <= 3; k++) {
        hr_vecs both =
            hr_vecs_add(moved(s, point, middle, k * lag), moved(s, point, middle, -k * lag));
        sum = hr_vecs_add(sum, hr_vecs_scale(both, hr_splat(WEIGHTS[k - 1])));
    }
    return sum;
}

static void measure_steps(const survey *s, ptrdiff_t frame, ptrdiff_t at) {
    const float noise_gain = 924 * 3; /* the squared weights, on three axes */
    hr_vecs hips = middle_of(moved(s, HR_LEFT, at, 1), moved(s, HR_RIGHT, at, 1));
    hr_lanes steps = hr_splat(0), spike = hr_splat(0), noise = hr_splat(0);
    for (int point = 0; point < HR_MOVING_POINTS; point++) {
        hr_vecs back = moved(s, point, at, 1), out = moved(s, point, at - 1, 1);
        hr_vecs own = hr_vecs_sub(back, hips), rough = sixth_difference(s, point, at);
        steps += hr_vecs_dot(own, own);
        spike = hr_max(spike, -hr_vecs_dot(out, back) -
                                  hr_vecs_dot(hr_vecs_add(out, back), hr_vecs_add(out, back)));
        noise += hr_vecs_dot(rough, rough);
    }
    hr_store(series_at(s->job, HR_HIPS_STEP, frame), hr_vecs_length(hips));
    hr_store(series_at(s->job, HR_POSE_STEP, frame), hr_sqrt(steps * (1.0f / HR_MOVING_POINTS)));
    hr_store(series_at(s->job, HR_SPIKE, frame), hr_sqrt(spike));
    hr_store(series_at(s->job, HR_NOISE, frame),
             hr_sqrt(noise * (1 / (noise_gain * HR_MOVING_POINTS))));
}

static void measure_slip(const survey *s, ptrdiff_t frame, ptrdiff_t at) {
    hr_lanes band = hr_load(series_at(s->job, HR_LOWEST, frame)) + s->job->bearing_band;
    /* Feet may well slide while the body rests on something else. */
    for (int group = HR_LEG_GROUPS; group < HR_PART_GROUPS; group++) {
        hr_lanes height = hr_load(series_at(s->job, HR_PART_HEIGHTS + group, frame));
        band = hr_select(hr_less(height, band + s->job->bearing_band), hr_splat(-FAR), band);
    }
    hr_lanes least = hr_splat(FAR);
    hr_vecs slip = hr_vecs_splat(HR_ORIGIN);
    for (int sole = 0; sole < 4; sole++) {
        hr_vecs step = moved(s, HR_MOVING_POINTS + sole, at, s->job->lag);
        hr_mask bears =
            hr_less(hr_load(series_at(s->job, HR_PART_HEIGHTS + sole / 2, frame)), band);
        hr_lanes square = step.x * step.x + step.z * step.z;
        hr_mask slowest = bears & hr_less(square, least);
        least = hr_select(slowest, square, least);
        slip = hr_vecs_select(slowest, step, slip);
    }
    hr_store(series_at(s->job, HR_SLIP_X, frame), slip.x);
    hr_store(series_at(s->job, HR_SLIP_Z, frame), slip.z);
    hr_store(series_at(s->job, HR_SLIP, frame),
             hr_select(hr_less(least, hr_splat(FAR)), hr_sqrt(least), hr_splat(-1)));
}

static void measure_tracks(const survey *s, ptrdiff_t first, ptrdiff_t count) {
    for (int row = 0; first == 0 && row < 3 * HR_PALM_POINTS; row++) {
        float *track = s->tracks[row / 3][row % 3];
        for (int at = 0; at < HR_MOTION_HISTORY; at++) {
            track[at] = track[HR_MOTION_HISTORY];
        }
    }
    for (ptrdiff_t at = 0; at < count; at += HR_LANES) {
        measure_steps(s, first + at, HR_MOTION_HISTORY + at);
        measure_slip(s, first + at, HR_MOTION_HISTORY + at);
    }
    for (int row = 0; row < 3 * HR_PALM_POINTS; row++) {
        float *track = s->tracks[row / 3][row % 3];
        memcpy(track, track + HR_MOTION_TILE, HR_MOTION_HISTORY * sizeof *track);
    }
}

static void store_strains(const survey *s) {
    for (int row = 0; row < s->job->joint_count * HR_WAYS; row++) {
        float lanes[HR_LANES], most = 0;
        hr_store(lanes, s->strains[row / HR_WAYS][row % HR_WAYS]);
        for (int lane = 0; lane < HR_LANES; lane++) {
            most = fmaxf(most, lanes[lane]);
        }
        s->job->strains[row] = most;
    }
}

bool HR_KERNEL(hr_measure_motion)(const hr_motion *job, void *scratch) {
    ptrdiff_t slots = job->poses.bones + 1, frames = job->poses.frames;
    survey s = {.job = job, .slots = scratch};
    s.axes = (hr_vecs(*)[3])(s.slots + slots);
    s.places = (hr_vecs *)(s.axes + slots);
    float *spare = (float *)(s.places + job->point_count);
    s.tracks = (hr_motion_track *)(spare + hr_block_floats(slots));
    s.set =
        hr_empty_set(job->body, job->body->rig.tree.parent, (hr_slot *)(s.tracks + HR_PALM_POINTS));
    s.set.unit = job->unit;
    for (int32_t at = 0; at < job->point_count; at++) {
        s.point_slot[at] = hr_include(&s.set, job->points[at].bone);
    }
    for (int32_t at = 0; at < 2 * job->joint_count; at++) {
        s.joint_slot[at / 2][at % 2] = hr_include(&s.set, job->joints[at / 2].bone[at % 2]);
    }
    for (ptrdiff_t tile = 0; tile < frames; tile += HR_MOTION_TILE) {
        ptrdiff_t end = tile + HR_MOTION_TILE < frames ? tile + HR_MOTION_TILE : frames;
        for (ptrdiff_t first = tile; first < end; first += HR_MAX_LANES) {
            hr_block block = hr_read_block(&job->poses, first, spare);
            for (ptrdiff_t lane = 0; lane < block.count; lane += HR_LANES) {
                if (!measure_poses(&s, hr_block_from(block, lane))) {
                    return false;
                }
            }
        }
        measure_tracks(&s, tile, end - tile);
    }
    store_strains(&s);
    return true;
}
