/* Forward kinematics of both clips with one frame per lane, then every role's errors.
 *
 * A bone's "turn" is its change from rest in character axes. Positions are kept relative to the
 * hips, so that a finger is measured as exactly a kilometre from the origin as on it. */
#include "evaluate/compare.h"

#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"
#include "math/prefetch.h"

#define DEGREES (180.0f / HR_PI_F)

enum { CACHE_LINE_FLOATS = 16 };

typedef struct {
    hr_vecs position;
    hr_quats rotation;
} slot;

/* One coordinate's value, first and second difference in the previous block. */
typedef struct {
    hr_lanes order[3];
} path_history;

typedef struct {
    hr_lanes error[HR_MEASURES];
    hr_quats offset; /* of the previous block */
} role_state;

typedef struct {
    hr_vecs origin[HR_CLIPS], mid_hips[HR_CLIPS]; /* mid_hips is relative to origin, as slots are */
    hr_lanes check;                               /* stays finite while every pose is sound */
    const hr_comparison *job;
    ptrdiff_t first, count; /* this block's frames */
    slot *slots[HR_CLIPS];
    role_state *roles;
    path_history *paths; /* [HR_CLIPS][HR_JERK_POINTS][3] */
} block;

/* A limb's middle and end joints, relative to its root. */
typedef struct {
    hr_vecs middle, end;
} limb_pose;

HR_INLINE hr_quats splat_rotation(const float q[4]) {
    return (hr_quats){hr_splat(q[0]), hr_splat(q[1]), hr_splat(q[2]), hr_splat(q[3])};
}

HR_INLINE hr_vecs carried(const slot *bone, const float v[3]) {
    return hr_quats_rotate(bone->rotation,
                           (hr_vecs){hr_splat(v[0]), hr_splat(v[1]), hr_splat(v[2])});
}

HR_INLINE hr_lanes distance(hr_vecs a, hr_vecs b) {
    return hr_vecs_length(hr_vecs_sub(a, b));
}

HR_INLINE hr_lanes degrees_between(hr_vecs a, hr_vecs b) {
    return hr_atan2(hr_vecs_length(hr_vecs_cross(a, b)), hr_vecs_dot(a, b)) * DEGREES;
}

HR_INLINE hr_lanes degrees_of(hr_quats q) {
    return hr_atan2(hr_vecs_length((hr_vecs){q.x, q.y, q.z}), hr_abs(q.w)) * (2 * DEGREES);
}

HR_INLINE hr_quats offset_between(hr_quats from, hr_quats to) {
    return hr_quats_mul(hr_quats_inverse(from), to);
}

HR_INLINE void put(const block *b, float *series, hr_lanes values) {
    if (b->count == HR_LANES) {
        /* There are too many series for the processor to see that each runs forward. */
        if (b->first + CACHE_LINE_FLOATS < b->job->frames) {
            hr_prefetch(series + b->first + CACHE_LINE_FLOATS, 0);
        }
        hr_store(series + b->first, values);
    } else {
        float lanes[HR_LANES];
        hr_store(lanes, values);
        memcpy(series + b->first, lanes, (size_t)b->count * sizeof(float));
    }
}

HR_INLINE slot load_local(const block *b, const hr_compared_clip *clip, int32_t bone) {
    ptrdiff_t stride = (ptrdiff_t)clip->bones * HR_POSE_WIDTH;
    const float *pose = clip->poses + b->first * stride + (ptrdiff_t)bone * HR_POSE_WIDTH;
    float padded[HR_LANES][HR_POSE_WIDTH];
    if (b->count < HR_LANES) {
        for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
            memcpy(padded[lane], pose + (lane < b->count ? lane : 0) * stride, sizeof *padded);
        }
        pose = (const float *)padded;
        stride = HR_POSE_WIDTH;
    } else if (b->first + (ptrdiff_t)2 * HR_LANES <= b->job->frames) {
        for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
            hr_prefetch(pose + (HR_LANES + lane) * stride + 3, 0);
        }
    }
    return (slot){hr_load_positions(pose, stride), hr_load_rotations(pose, stride)};
}

/* Apart from the kinematics, so that no bone's division waits for its parent's. */
static void load_clip(block *b, int which) {
    const hr_compared_clip *clip = &b->job->clip[which];
    hr_lanes check = b->check;
    for (int32_t at = 1; at <= clip->step_count; at++) {
        slot local = load_local(b, clip, clip->steps[at - 1].bone);
        hr_vecs offset = hr_vecs_scale(local.position, hr_splat(clip->per_leg));
        hr_lanes norm = hr_quats_dot(local.rotation, local.rotation);
        hr_quats unit = hr_quats_scale(local.rotation, 1.0f / hr_sqrt(norm));
        check += (hr_vecs_dot(offset, offset) + norm + unit.w) * 0.0f;
        b->slots[which][at] = (slot){offset, unit};
    }
    b->check = check;
}

static void pose_clip(block *b, int which) {
    const hr_compared_clip *clip = &b->job->clip[which];
    slot *slots = b->slots[which];
    slots[0] = (slot){hr_vecs_splat(HR_ORIGIN), splat_rotation(clip->to_character)};
    for (int32_t at = 1; at <= clip->step_count; at++) {
        const slot *parent = &slots[clip->steps[at - 1].parent_slot];
        hr_vecs offset = hr_quats_rotate(parent->rotation, slots[at].position);
        slots[at] = (slot){hr_vecs_add(parent->position, offset),
                           hr_quats_mul(parent->rotation, slots[at].rotation)};
        if (at == clip->hips) {
            b->origin[which] = slots[at].position;
            for (int32_t done = 0; done <= at; done++) {
                slots[done].position = hr_vecs_sub(slots[done].position, b->origin[which]);
            }
        }
    }
    hr_vecs thighs = hr_vecs_add(slots[clip->thigh[0]].position, slots[clip->thigh[1]].position);
    b->mid_hips[which] = hr_vecs_scale(thighs, hr_splat(0.5f));
}

static void track_points(const block *b, int which) {
    const hr_comparison *job = b->job;
    const hr_compared_clip *clip = &job->clip[which];
    ptrdiff_t axis = HR_TRACKED_POINTS * job->frames;
    for (int point = 0; point < HR_TRACKED_POINTS; point++) {
        hr_vecs place = b->mid_hips[which];
        if (point < HR_FOOT_POINTS) {
            const slot *joint = &b->slots[which][clip->foot_point[point]];
            place = hr_vecs_add(joint->position, carried(joint, clip->to_sole[point]));
        }
        place = hr_vecs_add(place, b->origin[which]);
        float *series = job->tracks + axis * 3 * which + point * job->frames;
        put(b, series, place.x);
        put(b, series + axis, place.y);
        put(b, series + 2 * axis, place.z);
    }
}

HR_INLINE hr_vecs segment(const block *b, const hr_compared_role *role, int which) {
    const slot *joint = &b->slots[which][role->joint[which]];
    if (role->end[which]) {
        return hr_vecs_sub(b->slots[which][role->end[which]].position, joint->position);
    }
    return carried(joint, role->axis[which]);
}

HR_INLINE hr_vecs joint_from_mid_hips(const block *b, int32_t row, int which) {
    int32_t joint = b->job->roles[row].joint[which];
    return hr_vecs_sub(b->slots[which][joint].position, b->mid_hips[which]);
}

HR_INLINE hr_quats turn_of(const block *b, int which, int32_t at, const float unrest[4]) {
    return hr_quats_mul(b->slots[which][at].rotation, splat_rotation(unrest));
}

/* From a point to a segment, given its distances to both ends and the segment's length. */
HR_INLINE hr_lanes distance_to_segment(hr_lanes to_start, hr_lanes to_end, hr_lanes length) {
    hr_lanes squared = to_start * to_start;
    hr_lanes along =
        (squared - to_end * to_end + length * length) / hr_max(2.0f * length, hr_splat(1e-6f));
    hr_lanes nearest = hr_min(hr_max(along, hr_splat(0)), length);
    return hr_sqrt(hr_max(squared - nearest * (2.0f * along - nearest), hr_splat(0)));
}

/* How far a turn is from the one that the role's mode asks for, or from the arc between two. */
HR_INLINE hr_lanes unexplained_degrees(const block *b, const hr_compared_role *role,
                                       hr_quats turn) {
    if (!role->guide[0]) {
        return hr_splat(0);
    }
    hr_quats first = turn_of(b, HR_SOURCE, role->guide[0], role->expected[0]);
    hr_lanes degrees = degrees_of(offset_between(first, turn));
    if (role->guide[1] == role->guide[0]) {
        return degrees;
    }
    hr_quats second = turn_of(b, HR_SOURCE, role->guide[1], role->expected[1]);
    return distance_to_segment(degrees, degrees_of(offset_between(second, turn)),
                               degrees_of(offset_between(first, second)));
}

/* Shifts by one lane, taking the first from `*previous`, which then remembers `now`. */
HR_INLINE hr_lanes one_frame_earlier(hr_lanes *previous, hr_lanes now) {
    hr_lanes last = *previous;
    *previous = now;
#if HR_LANES == 8
    return _mm256_permutevar8x32_ps(_mm256_blend_ps(now, last, 0x80),
                                    _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
#elif HR_LANES == 4
    return (hr_lanes){last[3], now[0], now[1], now[2]};
#else
    return last;
#endif
}

static void record_flips(const block *b, int32_t row, hr_lanes jump_deg) {
    float degrees[HR_LANES];
    hr_store(degrees, jump_deg);
    for (ptrdiff_t lane = b->first == 0; lane < b->count; lane++) {
        if (degrees[lane] > b->job->limits.flip_deg && degrees[lane] < 181) {
            b->job->flips[row * b->job->frames + b->first + lane] = (uint8_t)(degrees[lane] + 0.5f);
            b->job->flip_counts[row]++;
        }
    }
}

/* A flip is a jump in the offset between the two turns, so the source's own jumps are none. */
HR_INLINE void watch_for_flips(const block *b, int32_t row, hr_quats offset, float flip_cosine) {
    hr_quats *history = &b->roles[row].offset;
    hr_quats before = {
        one_frame_earlier(&history->x, offset.x), one_frame_earlier(&history->y, offset.y),
        one_frame_earlier(&history->z, offset.z), one_frame_earlier(&history->w, offset.w)};
    if (hr_any(hr_less(hr_abs(hr_quats_dot(before, offset)), hr_splat(flip_cosine)))) {
        record_flips(b, row, degrees_of(offset_between(before, offset)));
    }
}

HR_INLINE void compare_role(const block *b, int32_t row, float flip_cosine) {
    const hr_compared_role *role = &b->job->roles[row];
    hr_lanes *error = b->roles[row].error;
    hr_quats wanted = turn_of(b, HR_SOURCE, role->joint[HR_SOURCE], role->unrest[HR_SOURCE]);
    hr_quats turn = turn_of(b, HR_RESULT, role->joint[HR_RESULT], role->unrest[HR_RESULT]);
    hr_quats offset = offset_between(wanted, turn);
    hr_lanes direction = degrees_between(segment(b, role, HR_SOURCE), segment(b, role, HR_RESULT));
    hr_lanes real = hr_max(unexplained_degrees(b, role, turn) - role->slack_deg, hr_splat(0));
    error[HR_DIRECTION_ERROR] = direction;
    error[HR_ROTATION_ERROR] = degrees_of(offset);
    error[HR_POSITION_ERROR] =
        distance(joint_from_mid_hips(b, row, HR_SOURCE), joint_from_mid_hips(b, row, HR_RESULT));
    error[HR_REAL_ERROR] = role->is_aimed ? hr_max(real, direction) : real;
    watch_for_flips(b, row, offset, flip_cosine);
}

HR_INLINE limb_pose limb_of(const block *b, hr_compared_limb limb, int which) {
    hr_vecs root = joint_from_mid_hips(b, limb.upper, which);
    return (limb_pose){hr_vecs_sub(joint_from_mid_hips(b, limb.lower, which), root),
                       hr_vecs_sub(joint_from_mid_hips(b, limb.end, which), root)};
}

/* The source's directions with the result's bone lengths: what a plain transfer gives. */
HR_INLINE limb_pose plain_limb(limb_pose source, limb_pose result) {
    hr_vecs middle = hr_vecs_scale(hr_vecs_unit(source.middle), hr_vecs_length(result.middle));
    hr_vecs lower = hr_vecs_unit(hr_vecs_sub(source.end, source.middle));
    return (limb_pose){
        middle, hr_vecs_add(middle, hr_vecs_scale(lower, distance(result.end, result.middle)))};
}

HR_INLINE hr_vecs end_from_mid_hips(const block *b, int limb, limb_pose pose) {
    return hr_vecs_add(joint_from_mid_hips(b, b->job->limb[limb].upper, HR_RESULT), pose.end);
}

/* Where a limb bent only to reach, its bones may turn in proportion to that bend. */
static void excuse_reaching(const block *b, hr_compared_limb limb, hr_mask reaching) {
    const hr_compare_limits *limits = &b->job->limits;
    hr_lanes *upper = b->roles[limb.upper].error, *lower = b->roles[limb.lower].error;
    hr_lanes bend = hr_max(upper[HR_DIRECTION_ERROR], lower[HR_DIRECTION_ERROR]);
    reaching &= hr_less(bend, hr_splat(limits->reach_deg)) &
                hr_less(b->roles[limb.end].error[HR_REAL_ERROR], hr_splat(limits->end_deg));
    hr_lanes excused = hr_select(reaching, bend * limits->turn_per_swing, hr_splat(0));
    upper[HR_REAL_ERROR] = hr_max(upper[HR_REAL_ERROR] - excused, hr_splat(0));
    lower[HR_REAL_ERROR] = hr_max(lower[HR_REAL_ERROR] - excused, hr_splat(0));
}

/* Planting moves an ankle a little, and more the further other proportions had displaced it. */
static void excuse_planting(const block *b, int leg, limb_pose plain, limb_pose result) {
    const hr_compare_limits *limits = &b->job->limits;
    hr_compared_limb limb = b->job->limb[leg];
    hr_lanes mismatch =
        distance(end_from_mid_hips(b, leg, plain), joint_from_mid_hips(b, limb.end, HR_SOURCE));
    hr_lanes allowed = limits->planting_legs + limits->planting_per_mismatch * mismatch;
    excuse_reaching(b, limb, hr_less(distance(result.end, plain.end), allowed));
}

/* Hands that are close on the source may move as far as other proportions had parted them. */
static void excuse_meeting_hands(const block *b, const limb_pose *plain, const limb_pose *result) {
    const hr_comparison *job = b->job;
    hr_vecs gap = hr_vecs_sub(joint_from_mid_hips(b, job->limb[HR_LEFT_ARM].end, HR_SOURCE),
                              joint_from_mid_hips(b, job->limb[HR_RIGHT_ARM].end, HR_SOURCE));
    hr_vecs plain_gap = hr_vecs_sub(end_from_mid_hips(b, HR_LEFT_ARM, plain[HR_LEFT_ARM]),
                                    end_from_mid_hips(b, HR_RIGHT_ARM, plain[HR_RIGHT_ARM]));
    hr_mask near = hr_less(hr_vecs_length(gap), hr_splat(job->limits.hands_near_legs));
    hr_lanes allowed = distance(plain_gap, gap) + job->limits.hands_margin_legs;
    for (int arm = HR_LEFT_ARM; arm <= HR_RIGHT_ARM; arm++) {
        hr_mask small = hr_less(distance(result[arm].end, plain[arm].end), allowed);
        excuse_reaching(b, job->limb[arm], near & small);
    }
}

HR_INLINE hr_lanes third_difference(path_history *history, hr_lanes now) {
    for (int order = 0; order < 3; order++) {
        now -= one_frame_earlier(&history->order[order], now);
    }
    return now;
}

HR_INLINE hr_lanes squared_jerk(path_history history[3], hr_vecs place) {
    hr_vecs jerk = {third_difference(&history[0], place.x), third_difference(&history[1], place.y),
                    third_difference(&history[2], place.z)};
    return hr_vecs_dot(jerk, jerk);
}

static void measure_jerk(const block *b, int which, const limb_pose *limbs) {
    path_history *history = b->paths + (ptrdiff_t)which * HR_JERK_POINTS * 3;
    hr_lanes sum = squared_jerk(history, hr_vecs_add(b->origin[which], b->mid_hips[which]));
    float points = 1;
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        if (b->job->limb[limb].upper >= 0) {
            sum += squared_jerk(history + 3, limbs[limb].middle);
            sum += squared_jerk(history + 6, limbs[limb].end);
            history += 6;
            points += 2;
        }
    }
    put(b, b->job->jerks + which * b->job->frames, sum / points);
}

static void compare_limbs(const block *b) {
    const hr_compared_limb *limbs = b->job->limb;
    limb_pose plain[HR_LIMBS], result[HR_LIMBS];
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        if (limbs[limb].upper >= 0) {
            result[limb] = limb_of(b, limbs[limb], HR_RESULT);
            plain[limb] = plain_limb(limb_of(b, limbs[limb], HR_SOURCE), result[limb]);
            if (limb <= HR_RIGHT_LEG) {
                excuse_planting(b, limb, plain[limb], result[limb]);
            }
        }
    }
    if (limbs[HR_LEFT_ARM].upper >= 0 && limbs[HR_RIGHT_ARM].upper >= 0) {
        excuse_meeting_hands(b, plain, result);
    }
    measure_jerk(b, HR_SOURCE, plain);
    measure_jerk(b, HR_RESULT, result);
}

static void compare_block(block *b, float flip_cosine) {
    const hr_comparison *job = b->job;
    for (int which = 0; which < HR_CLIPS; which++) {
        load_clip(b, which);
        pose_clip(b, which);
        track_points(b, which);
    }
    for (int32_t row = 0; row < job->role_count; row++) {
        compare_role(b, row, flip_cosine);
    }
    compare_limbs(b);
    float *series = job->errors;
    for (int measure = 0; measure < HR_MEASURES; measure++) {
        for (int32_t row = 0; row < job->role_count; row++, series += job->frames) {
            put(b, series, b->roles[row].error[measure]);
        }
    }
}

bool HR_KERNEL(hr_compare)(const hr_comparison *job, void *scratch) {
    block b = {.job = job, .slots = {scratch}};
    b.slots[HR_RESULT] = b.slots[HR_SOURCE] + job->clip[HR_SOURCE].step_count + 1;
    b.roles = (role_state *)(b.slots[HR_RESULT] + job->clip[HR_RESULT].step_count + 1);
    b.paths = (path_history *)(b.roles + job->role_count);
    float flip_cosine = cosf(job->limits.flip_deg / (2 * DEGREES));
    for (; b.first < job->frames; b.first += HR_LANES) {
        b.count = job->frames - b.first < HR_LANES ? job->frames - b.first : HR_LANES;
        compare_block(&b, flip_cosine);
    }
    return !hr_any(~hr_is_finite(b.check));
}
