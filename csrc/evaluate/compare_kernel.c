/* Forward kinematics of both clips with one frame per lane, then every role's errors.
 *
 * A bone's "turn" is its change from rest in character axes. Positions are kept relative to the
 * hips, so that a finger is measured as exactly a kilometre from the origin as on it. */
#include "evaluate/compare.h"

#include "math/lanes_trig.h"
#include "skeleton/lanes_kinematics.h"

enum { CACHE_LINE_FLOATS = 16, JERK_POINTS = 2 * HR_COMPARED_LIMBS + 1 };

/* One coordinate's value, first and second difference in the previous block. */
typedef struct {
    hr_lanes order[3];
} path_history;

typedef struct {
    hr_lanes error[HR_MEASURES];
    hr_quats offset; /* of the previous block */
} role_state;

/* The bones of one clip that matter, and their slots. */
typedef struct {
    hr_bone_set set;
    int32_t hips, thigh[HR_SIDES], foot[HR_SOLE_POINTS];
} clip_slots;

typedef struct {
    hr_vecs origin[HR_CLIPS], mid_hips[HR_CLIPS]; /* mid_hips is relative to origin, as slots are */
    role_state roles[HR_ROLES];
    path_history paths[HR_CLIPS][JERK_POINTS * 3];
    const hr_comparison *job;
    ptrdiff_t first, count; /* this block's frames */
    hr_poses *slots[HR_CLIPS];
    clip_slots clip[HR_CLIPS];
    hr_compared_role table[HR_ROLES]; /* the job's, with slots for bones; 0 stands for -1 */
} block;

/* A limb's middle and end joints, relative to its root. */
typedef struct {
    hr_vecs middle, end;
} limb_pose;

HR_INLINE hr_vecs carried(const hr_poses *bone, const float v[3]) {
    return hr_quats_rotate(bone->rotation,
                           (hr_vecs){hr_splat(v[0]), hr_splat(v[1]), hr_splat(v[2])});
}

HR_INLINE hr_lanes distance(hr_vecs a, hr_vecs b) {
    return hr_vecs_length(hr_vecs_sub(a, b));
}

HR_INLINE hr_lanes degrees_between(hr_vecs a, hr_vecs b) {
    return hr_atan2(hr_vecs_length(hr_vecs_cross(a, b)), hr_vecs_dot(a, b)) * HR_DEGREES_PER_RADIAN;
}

HR_INLINE hr_lanes degrees_of(hr_quats q) {
    return hr_atan2(hr_vecs_length((hr_vecs){q.x, q.y, q.z}), hr_abs(q.w)) *
           (2 * HR_DEGREES_PER_RADIAN);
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

static bool pose_clip(block *b, int which, hr_block rows) {
    const clip_slots *clip = &b->clip[which];
    hr_poses *slots = b->slots[which];
    hr_mask sound = hr_load_bones(&clip->set, rows, slots);
    hr_chain_bones(&clip->set, 1, clip->hips + 1, slots);
    b->origin[which] = slots[clip->hips].position;
    for (int32_t done = 0; done <= clip->hips; done++) {
        slots[done].position = hr_vecs_sub(slots[done].position, b->origin[which]);
    }
    hr_chain_bones(&clip->set, clip->hips + 1, clip->set.count, slots);
    hr_vecs thighs = hr_vecs_add(slots[clip->thigh[0]].position, slots[clip->thigh[1]].position);
    b->mid_hips[which] = hr_vecs_scale(thighs, hr_splat(0.5f));
    return !hr_any(~sound);
}

static void track_points(const block *b, int which) {
    const hr_comparison *job = b->job;
    ptrdiff_t axis = HR_TRACKED_POINTS * job->frames;
    for (int point = 0; point < HR_TRACKED_POINTS; point++) {
        hr_vecs place = b->mid_hips[which];
        if (point < HR_SOLE_POINTS) {
            const hr_poses *joint = &b->slots[which][b->clip[which].foot[point]];
            place = hr_vecs_add(joint->position, carried(joint, job->to_sole[which][point]));
        }
        place = hr_vecs_add(place, b->origin[which]);
        float *series = job->tracks + axis * 3 * which + point * job->frames;
        put(b, series, place.x);
        put(b, series + axis, place.y);
        put(b, series + 2 * axis, place.z);
    }
}

HR_INLINE hr_vecs segment(const block *b, const hr_compared_role *role, int which) {
    const hr_poses *joint = &b->slots[which][role->joint[which]];
    if (role->end[which]) {
        return hr_vecs_sub(b->slots[which][role->end[which]].position, joint->position);
    }
    return carried(joint, role->axis[which]);
}

HR_INLINE hr_vecs joint_from_mid_hips(const block *b, int32_t row, int which) {
    int32_t joint = b->table[row].joint[which];
    return hr_vecs_sub(b->slots[which][joint].position, b->mid_hips[which]);
}

HR_INLINE hr_quats turn_of(const block *b, int which, int32_t at, const float unrest[4]) {
    return hr_quats_mul(b->slots[which][at].rotation, hr_quats_splat_floats(unrest));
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
#if HR_LANES == 16
    return (hr_lanes)_mm512_alignr_epi32((__m512i)now, (__m512i)last, 15);
#elif HR_LANES == 8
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
HR_INLINE void watch_for_flips(block *b, int32_t row, hr_quats offset, float flip_cosine) {
    hr_quats *history = &b->roles[row].offset;
    hr_quats before = {
        one_frame_earlier(&history->x, offset.x), one_frame_earlier(&history->y, offset.y),
        one_frame_earlier(&history->z, offset.z), one_frame_earlier(&history->w, offset.w)};
    if (hr_any(hr_less(hr_abs(hr_quats_dot(before, offset)), hr_splat(flip_cosine)))) {
        record_flips(b, row, degrees_of(offset_between(before, offset)));
    }
}

HR_INLINE void compare_role(block *b, int32_t row, float flip_cosine) {
    const hr_compared_role *role = &b->table[row];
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
static void excuse_reaching(block *b, hr_compared_limb limb, hr_mask reaching) {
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
static void excuse_planting(block *b, int leg, limb_pose plain, limb_pose result) {
    const hr_compare_limits *limits = &b->job->limits;
    hr_compared_limb limb = b->job->limb[leg];
    hr_lanes mismatch =
        distance(end_from_mid_hips(b, leg, plain), joint_from_mid_hips(b, limb.end, HR_SOURCE));
    hr_lanes allowed = limits->planting_legs + limits->planting_per_mismatch * mismatch;
    excuse_reaching(b, limb, hr_less(distance(result.end, plain.end), allowed));
}

/* Hands that are close on the source may move as far as other proportions had parted them. */
static void excuse_meeting_hands(block *b, const limb_pose *plain, const limb_pose *result) {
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

static void measure_jerk(block *b, int which, const limb_pose *limbs) {
    path_history *history = b->paths[which];
    hr_lanes sum = squared_jerk(history, hr_vecs_add(b->origin[which], b->mid_hips[which]));
    float points = 1;
    for (int limb = 0; limb < HR_COMPARED_LIMBS; limb++) {
        if (b->job->limb[limb].upper >= 0) {
            sum += squared_jerk(history + 3, limbs[limb].middle);
            sum += squared_jerk(history + 6, limbs[limb].end);
            history += 6;
            points += 2;
        }
    }
    put(b, b->job->jerks + which * b->job->frames, sum / points);
}

static void compare_limbs(block *b) {
    const hr_compared_limb *limbs = b->job->limb;
    limb_pose plain[HR_COMPARED_LIMBS], result[HR_COMPARED_LIMBS];
    for (int limb = 0; limb < HR_COMPARED_LIMBS; limb++) {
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

static void choose_slots(block *b, int which, hr_slot *room) {
    const hr_body *body = b->job->clip[which].body;
    clip_slots *clip = &b->clip[which];
    clip->set = hr_empty_set(body, body->rig.tree.parent, room);
    clip->hips = hr_include(&clip->set, body->rig.bone[HR_HIPS]);
    for (int side = 0; side < HR_SIDES; side++) {
        clip->thigh[side] =
            hr_include(&clip->set, body->rig.bone[hr_limb_role(side, HR_UPPER_LEG)]);
    }
    for (int point = 0; point < HR_SOLE_POINTS; point++) {
        clip->foot[point] = hr_include(&clip->set, b->job->feet[which][point]);
    }
    for (hr_compared_role *role = b->table; role < b->table + b->job->role_count; role++) {
        role->joint[which] = hr_include(&clip->set, role->joint[which]);
        role->end[which] = hr_include(&clip->set, role->end[which]);
        for (int i = 0; which == HR_SOURCE && i < 2; i++) {
            role->guide[i] = hr_include(&clip->set, role->guide[i]);
        }
    }
}

bool HR_KERNEL(hr_compare)(const hr_comparison *job, void *scratch) {
    assert(job->role_count <= HR_ROLES);
    block b = {.job = job};
    memcpy(b.table, job->roles, (size_t)job->role_count * sizeof *b.table);
    int32_t source_slots = job->clip[HR_SOURCE].poses.bones + 1;
    ptrdiff_t floats = hr_block_floats(source_slots + job->clip[HR_RESULT].poses.bones + 1);
    float *spare[HR_CLIPS];
    for (int which = 0; which < HR_CLIPS; which++) {
        int32_t before = which == HR_SOURCE ? 0 : source_slots;
        b.slots[which] = (hr_poses *)scratch + before;
        spare[which] = (float *)scratch + floats + hr_block_floats(before);
        choose_slots(&b, which, (hr_slot *)((float *)scratch + 2 * floats) + before);
    }
    float flip_cosine = cosf(job->limits.flip_deg / (2 * HR_DEGREES_PER_RADIAN));
    hr_block rows[HR_CLIPS];
    for (; b.first < job->frames; b.first += HR_LANES) {
        ptrdiff_t lane = b.first % HR_MAX_LANES;
        b.count = job->frames - b.first < HR_LANES ? job->frames - b.first : HR_LANES;
        for (int which = 0; which < HR_CLIPS; which++) {
            if (lane == 0) {
                rows[which] = hr_read_block(&job->clip[which].poses, b.first, spare[which]);
            }
            if (!pose_clip(&b, which, hr_block_from(rows[which], lane))) {
                return false;
            }
            track_points(&b, which);
        }
        compare_block(&b, flip_cosine);
    }
    return true;
}
