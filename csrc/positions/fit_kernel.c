/* Two passes over the frames. The first measures each limb's roll against that of a relaxed limb,
 * weighted by how clearly the elbow or the knee shows it. After smoothing, the second pass applies
 * each joint's rule, from the hips outward. */
#include "positions/fit.h"

#include "math/lanes_trig.h"
#include "positions/lanes_sticks.h"

/* A bend is measured in about radians. Below the first, it is anatomy or noise. */
static const float IDLE_BEND = 0.12f, UNIT_WEIGHT_BEND = 0.2f, CLEAREST_BEND = 3.0f;
static const float OVERSTRETCH = 0.35f; /* how far a joint may bend the wrong way */
/* No shoulder or hip rolls further from a relaxed limb's. A bend that asks for more is a joint that
 * gives way sideways or backward, so its say fades between these two cosines: 80 and 110 degrees.
 */
static const float FREE_ROLL = 0.17f, WIDEST_ROLL = -0.34f;
static const float RELAXED_WEIGHT = 0.01f, FOOT_WEIGHT = 3.0f;
/* Fitted SMPL motion keeps its rest's skew, and retargeted motion has none. */
static const float SKEW_SHARE = 0.6f;
static const float NEAR_REST_W = 0.71f; /* two such quaternions have a positive dot product */
static const float TINY = 1e-10f;       /* a squared sine that spans no plane */

enum { ROLL_STRIDE = sizeof(hr_rolls) / sizeof(float) };

typedef struct {
    hr_vecs point[HR_ROLES];
    hr_quats world[HR_ROLES];
} block;

/* Unit axes: along the upper bone, the relaxed hinge, and the hinge rolled a quarter turn. */
typedef struct {
    hr_vecs along, hinge, quarter;
} limb_axes;

/* A sum of unit vectors across the limb, each times its weight. */
typedef struct {
    hr_lanes cos, sin;
} evidence;

HR_INLINE hr_vecs line_direction(const block *b, hr_stick_line line) {
    hr_vecs first = hr_vecs_sub(b->point[line.to[0]], b->point[line.from[0]]);
    hr_vecs second = hr_vecs_sub(b->point[line.to[1]], b->point[line.from[1]]);
    return hr_vecs_unit(hr_vecs_add(first, second));
}

HR_INLINE hr_vecs direction(const block *b, int from, int to) {
    return hr_vecs_unit(hr_vecs_sub(b->point[to], b->point[from]));
}

HR_INLINE hr_vecs mix(hr_vecs a, hr_lanes of_a, hr_vecs b, hr_lanes of_b) {
    return hr_vecs_add(hr_vecs_scale(a, of_a), hr_vecs_scale(b, of_b));
}

/* No aim gives the parent's rotation; the opposite of the rest's gives a half turn. */
HR_INLINE hr_quats swung(hr_quats parent, hr_vec rest_aim, hr_vecs aim) {
    hr_vecs from = hr_vecs_splat(rest_aim), to = hr_quats_rotate(hr_quats_inverse(parent), aim);
    hr_vecs halfway = hr_vecs_add(from, to);
    hr_mask opposite = hr_less(hr_vecs_dot(halfway, halfway), hr_splat(TINY));
    if (hr_any(opposite)) {
        halfway = hr_vecs_select(opposite, hr_vecs_splat(hr_any_orthogonal(rest_aim)), halfway);
    }
    hr_vecs axis = hr_vecs_cross(from, halfway);
    hr_quats swing = {axis.x, axis.y, axis.z, hr_vecs_dot(from, halfway)};
    return hr_quats_normalize(hr_quats_mul(parent, swing));
}

/* Each candidate is the quaternion times one of its components; a large one is exact. */
HR_INLINE hr_quats from_axes(hr_vecs x, hr_vecs y, hr_vecs z) {
    hr_quats by_x = {1.0f + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y};
    hr_quats by_y = {by_x.y, 1.0f - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    hr_quats by_z = {by_x.z, by_y.z, 1.0f - x.x - y.y + z.z, x.y - y.x};
    hr_quats by_w = {by_x.w, by_y.w, by_z.w, 1.0f + x.x + y.y + z.z};
    return hr_quats_normalize(hr_quats_select(hr_less(z.z, hr_splat(0)),
                                              hr_quats_select(hr_less(y.y, x.x), by_x, by_y),
                                              hr_quats_select(hr_less(x.x, -y.y), by_z, by_w)));
}

/* Where the two unit vectors span no plane, the joint swings instead. */
HR_INLINE hr_quats framed(const hr_rule *rule, const hr_quats *parent, hr_vecs aim,
                          hr_vecs across) {
    hr_vecs z = hr_vecs_cross(aim, across);
    hr_mask flat = hr_less(hr_vecs_dot(z, z), hr_splat(TINY));
    z = hr_vecs_unit(z);
    hr_quats frame = from_axes(aim, hr_vecs_cross(z, aim), z);
    hr_quats world = hr_quats_mul(frame, hr_quats_splat(rule->frame_from_rest));
    return hr_any(flat) ? hr_quats_select(flat, swung(*parent, rule->rest_aim, aim), world) : world;
}

static hr_quats plane_rotation(const block *b, const hr_rule *rule, hr_quats parent) {
    return framed(rule, &parent, line_direction(b, rule->aim), line_direction(b, rule->across));
}

static void begin_block(const hr_fit_job *job, ptrdiff_t first, block *b) {
    const hr_stick_rules *rules = job->rules;
    hr_load_sticks(job->figure, first, b->point);
    b->world[HR_HIPS] = plane_rotation(b, &rules->rule[HR_HIPS], hr_quats_splat(HR_IDENTITY));
    if (rules->chest != HR_HIPS) {
        b->world[rules->chest] = plane_rotation(b, &rules->rule[rules->chest], b->world[HR_HIPS]);
    }
}

/* The relaxed hinge is the centre's, carried along the shortest swing. */
HR_INLINE limb_axes axes_of(const block *b, const hr_stick_rules *rules,
                            const hr_hinged_limb *limb) {
    hr_vecs along = line_direction(b, rules->rule[limb->upper].aim);
    hr_vecs centre = hr_quats_rotate(b->world[limb->base], hr_vecs_splat(limb->centre));
    hr_vecs hinge = hr_quats_rotate(b->world[limb->base], hr_vecs_splat(limb->centre_hinge));
    hinge = mix(hinge, 1.0f + hr_vecs_dot(centre, along), hr_vecs_add(centre, along),
                -hr_vecs_dot(hinge, along));
    hr_vecs quarter = hr_vecs_unit(hr_vecs_cross(along, hinge));
    return (limb_axes){along, hr_vecs_cross(quarter, along), quarter};
}

HR_INLINE void add_evidence(evidence *sum, const limb_axes *axes, hr_vecs hinge, hr_lanes weight) {
    sum->cos += weight * hr_vecs_dot(hinge, axes->hinge);
    sum->sin += weight * hr_vecs_dot(hinge, axes->quarter);
}

/* Of a right triangle; 0 if there is none. */
HR_INLINE hr_lanes other_side(hr_lanes squared_hypotenuse, float side) {
    return hr_sqrt(hr_max(squared_hypotenuse - side * side, hr_splat(0)));
}

/* Of the lower bone's lean away from the upper, `skew` lies along the hinge and the rest is
 * flexion. */
static void add_bend(evidence *sum, const limb_axes *axes, float skew, hr_vecs lower) {
    hr_vecs normal = hr_vecs_cross(axes->along, lower);
    hr_lanes square = hr_vecs_dot(normal, normal);
    normal = hr_vecs_unit(mix(normal, other_side(square, SKEW_SHARE * skew),
                              hr_vecs_cross(normal, axes->along), hr_splat(SKEW_SHARE * skew)));
    hr_lanes flexion = other_side(square, skew);
    /* Twice the tangent of half the bend, but 0 again when the limb is folded flat. */
    hr_lanes bend = 2.0f * flexion / hr_max(1.0f + hr_vecs_dot(axes->along, lower), hr_splat(0.1f));
    hr_lanes roll = hr_vecs_dot(normal, axes->hinge), backward = hr_max(-roll, hr_splat(0));
    hr_lanes possible = hr_clamp((roll - WIDEST_ROLL) * (1 / (FREE_ROLL - WIDEST_ROLL)), 0, 1);
    hr_lanes clear = hr_clamp(bend - IDLE_BEND - OVERSTRETCH * backward, 0, CLEAREST_BEND) *
                     (1 / UNIT_WEIGHT_BEND) * possible;
    add_evidence(sum, axes, normal, clear * clear * clear);
}

/* A foot points roughly where its knee does, unless it is in line with the shin. */
static void add_foot(evidence *sum, const limb_axes *axes, const hr_hinged_limb *limb, hr_vecs shin,
                     hr_vecs foot) {
    hr_vecs aside = hr_vecs_cross(foot, shin);
    hr_vecs hinge = mix(aside, hr_splat(limb->toe_ahead), hr_vecs_cross(shin, aside),
                        hr_splat(limb->toe_aside));
    hr_lanes agreement = hr_max(hr_vecs_dot(hinge, axes->hinge) + 0.5f, hr_splat(0));
    add_evidence(sum, axes, hinge,
                 FOOT_WEIGHT * hr_vecs_dot(aside, aside) * hr_min(agreement, hr_splat(1)));
}

static evidence measure_roll(const block *b, const hr_stick_rules *rules, int number) {
    const hr_hinged_limb *limb = &rules->limb[number];
    evidence sum = {hr_splat(RELAXED_WEIGHT), hr_splat(0)};
    if (limb->end != HR_ABSENT) {
        limb_axes axes = axes_of(b, rules, limb);
        hr_vecs lower = direction(b, limb->lower, limb->end);
        add_bend(&sum, &axes, limb->skew, lower);
        if (limb->toe != HR_ABSENT) {
            add_foot(&sum, &axes, limb, lower, direction(b, limb->end, limb->toe));
        }
    }
    return sum;
}

static void measure_rolls(const block *b, const hr_stick_rules *rules, hr_rolls *rolls) {
    hr_lanes a[HR_HINGED_LIMBS], w[HR_HINGED_LIMBS];
    for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
        evidence sum = measure_roll(b, rules, limb);
        a[limb] = hr_atan2(sum.sin, sum.cos);
        w[limb] = hr_max(hr_sqrt(sum.cos * sum.cos + sum.sin * sum.sin), hr_splat(TINY));
    }
    hr_store_four(rolls->radians, ROLL_STRIDE, (hr_quats){a[0], a[1], a[2], a[3]});
    hr_store_four(rolls->weight, ROLL_STRIDE, (hr_quats){w[0], w[1], w[2], w[3]});
}

static void find_hinges(const block *b, const hr_stick_rules *rules, const hr_rolls *rolls,
                        hr_vecs *hinges) {
    hr_quats four = hr_load_four(rolls->radians, ROLL_STRIDE);
    hr_lanes radians[] = {four.x, four.y, four.z, four.w};
    for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
        limb_axes axes = axes_of(b, rules, &rules->limb[limb]);
        hr_sin_cos roll = hr_sincos(radians[limb]);
        hinges[limb] = mix(axes.hinge, roll.cos, axes.quarter, roll.sin);
    }
}

HR_INLINE hr_quats apply_rule(const block *b, const hr_stick_rules *rules, const hr_rule *rule,
                              const hr_quats *parent, const hr_vecs *hinges, hr_vecs aim) {
    switch (rule->kind) {
    case HR_SWINGS:
        return swung(*parent, rule->rest_aim, aim);
    case HR_SPANS_PLANE:
        return framed(rule, parent, aim, line_direction(b, rule->across));
    case HR_SHARES_TWIST:
        return swung(
            hr_quats_nlerp(b->world[HR_HIPS], b->world[rules->chest], hr_splat(rule->share)),
            rule->rest_aim, aim);
    case HR_HINGES:
        return framed(rule, parent, aim, hinges[rule->limb]);
    default:
        return *parent;
    }
}

/* Short loops, so that the processor can overlap the square roots of several joints. */
static void find_rotations(const hr_fit_job *job, block *b, const hr_rolls *rolls) {
    const hr_stick_rules *rules = job->rules;
    hr_vecs hinges[HR_HINGED_LIMBS], aims[HR_ROLES];
    find_hinges(b, rules, rolls, hinges);
    for (int i = 1; i < job->figure->bones; i++) {
        aims[i] = line_direction(b, rules->rule[job->figure->role[i]].aim);
    }
    for (int i = 1; i < job->figure->bones; i++) {
        int role = job->figure->role[i];
        const hr_quats *parent = &b->world[job->figure->joint[role].parent];
        if (role != rules->chest) {
            b->world[role] = apply_rule(b, rules, &rules->rule[role], parent, hinges, aims[i]);
        }
    }
}

/* `poses` is [HR_LANES][bones][7]. Returns a bit for each bone that turns far from its rest. */
static uint64_t store_block(const hr_fit_job *job, const block *b, float *poses) {
    const hr_stick_joint *joint = job->figure->joint;
    ptrdiff_t stride = (ptrdiff_t)job->figure->bones * HR_POSE_WIDTH;
    uint64_t turned = (uint64_t)1 << joint[HR_HIPS].bone;
    hr_store_poses(poses + (ptrdiff_t)joint[HR_HIPS].bone * HR_POSE_WIDTH, stride,
                   b->point[HR_HIPS], b->world[HR_HIPS]);
    for (int i = 1; i < job->figure->bones; i++) {
        int role = job->figure->role[i], parent = joint[role].parent;
        hr_quats back = hr_quats_inverse(b->world[parent]),
                 local = hr_quats_mul(back, b->world[role]);
        local = hr_quats_scale(local, hr_times_sign(hr_splat(1), local.w));
        turned |= (uint64_t)hr_any(hr_less(local.w, hr_splat(NEAR_REST_W))) << joint[role].bone;
        hr_vecs offset = job->keep_positions
                             ? hr_quats_rotate(back, hr_vecs_sub(b->point[role], b->point[parent]))
                             : hr_vecs_splat(job->rules->offset[role]);
        hr_store_poses(poses + (ptrdiff_t)joint[role].bone * HR_POSE_WIDTH, stride, offset, local);
    }
    return turned;
}

/* Flips quaternions so that none jumps to its negative from one frame to the next. */
static void continue_signs(const hr_fit_job *job, ptrdiff_t first, ptrdiff_t count,
                           uint64_t turned) {
    ptrdiff_t stride = (ptrdiff_t)job->figure->bones * HR_POSE_WIDTH;
    for (ptrdiff_t bone = 0; bone < job->figure->bones; bone++) {
        float *rotations = job->poses + first * stride + bone * HR_POSE_WIDTH + 3;
        if (!(turned >> bone & 1) && (first == 0 || rotations[3 - stride] >= NEAR_REST_W)) {
            continue;
        }
        for (ptrdiff_t frame = first == 0; frame < count; frame++) {
            float *q = rotations + frame * stride;
            const float *p = q - stride;
            if (p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3] < 0) {
                for (int part = 0; part < 4; part++) {
                    q[part] = -q[part];
                }
            }
        }
    }
}

void HR_KERNEL(hr_fit_poses)(const hr_fit_job *job) {
    ptrdiff_t frames = job->figure->frames, stride = (ptrdiff_t)job->figure->bones * HR_POSE_WIDTH;
    block b;
    for (ptrdiff_t first = 0; first < frames; first += HR_LANES) {
        begin_block(job, first, &b);
        measure_rolls(&b, job->rules, job->scratch + first);
    }
    hr_smooth_rolls(job->scratch, frames, job->fps);
    for (ptrdiff_t first = 0; first < frames; first += HR_LANES) {
        ptrdiff_t count = frames - first < HR_LANES ? frames - first : HR_LANES;
        float last[HR_LANES * HR_ROLES * HR_POSE_WIDTH], *poses = job->poses + first * stride;
        begin_block(job, first, &b);
        find_rotations(job, &b, job->scratch + first);
        uint64_t turned = store_block(job, &b, count == HR_LANES ? poses : last);
        if (count < HR_LANES) {
            memcpy(poses, last, (size_t)(count * stride) * sizeof *poses);
        }
        continue_signs(job, first, count, turned);
    }
}
