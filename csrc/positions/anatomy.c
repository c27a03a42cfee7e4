/* The lean of the spine, the neck and the clavicles is anatomy, and differs widely between
 * skeletons. An unknown skeleton shows its own in the frames where it stands straight, and the
 * pitch of its feet where the ankles are lowest. Every weight is smooth, so that rounding changes
 * little.
 */
#include "positions/anatomy.h"

enum { SAMPLES = 64, RIGID_SAMPLES = 16 };

static const double STRAIGHT_COSINE = 0.85; /* a hip or a knee bent further says nothing */
static const double TYPICAL_WEIGHT = 1e-3;  /* against 1 for a perfectly straight frame */
static const double PLANTED_HEIGHT = 0.015; /* in figure sizes, as are the next two */
static const double TOE_HEIGHT = 0.025, ANKLE_HEIGHT = 0.09;
static const double OUTLIER_DISTANCE = 0.2; /* between unit vectors */

static int sample_count(const hr_sticks *figure, int most) {
    return figure->frames < most ? (int)figure->frames : most;
}

static hr_vec sample_point(const hr_sticks *figure, int sample, int count, int role) {
    ptrdiff_t frame = (2 * (ptrdiff_t)sample + 1) * figure->frames / (2 * (ptrdiff_t)count);
    const float *point =
        figure->positions + (frame * figure->columns + figure->joint[role].column) * 3;
    return (hr_vec){point[0], point[1], point[2]};
}

static void read_sample(const hr_sticks *figure, int sample, int count, hr_vec *points) {
    for (int i = 0; i < figure->bones; i++) {
        points[figure->role[i]] = sample_point(figure, sample, count, figure->role[i]);
    }
}

static hr_vec middle(const hr_vec *points, int part) {
    return hr_midpoint(points[hr_limb_role(HR_LEFT, part)], points[hr_limb_role(HR_RIGHT, part)]);
}

static bool has_both(const hr_sticks *figure, int part) {
    return hr_has_joint(figure, hr_limb_role(HR_LEFT, part)) &&
           hr_has_joint(figure, hr_limb_role(HR_RIGHT, part));
}

/* 1 for parallel vectors, falling to 0. */
static double straightness(hr_vec a, hr_vec b) {
    double excess = (hr_dot(hr_unit(a), hr_unit(b)) - STRAIGHT_COSINE) / (1 - STRAIGHT_COSINE);
    return excess > 0 ? excess * excess : 0;
}

/* How straight the body is; `foot` becomes the lower end of its axis. */
static double body_straightness(const hr_sticks *figure, const hr_vec *points, hr_vec *foot) {
    *foot = middle(points, HR_UPPER_LEG);
    hr_vec torso = hr_sub(middle(points, HR_UPPER_ARM), *foot);
    double weight = 1;
    for (int part = HR_LOWER_LEG; part <= HR_FOOT && has_both(figure, part); part++) {
        weight *= straightness(torso, hr_sub(*foot, middle(points, part)));
        *foot = middle(points, part);
    }
    return weight;
}

static bool is_anatomy(const hr_sticks *figure, int role) {
    bool is_girdle =
        hr_is_limb_part(role, HR_CLAVICLE, HR_UPPER_ARM) || hr_part_of(role) == HR_UPPER_LEG;
    return hr_has_joint(figure, role) && (role < HR_TRUNK_ROLES || is_girdle);
}

static void make_symmetric(const hr_sticks *figure, hr_vec *directions) {
    for (int role = HR_SPINE0; role < HR_TRUNK_ROLES; role++) {
        directions[role].x = 0;
    }
    for (int part = 0; part < HR_LIMB_PARTS; part++) {
        hr_vec *left = &directions[hr_limb_role(HR_LEFT, part)];
        hr_vec *right = &directions[hr_limb_role(HR_RIGHT, part)];
        if (has_both(figure, part)) {
            *left = hr_add(*left, (hr_vec){-right->x, right->y, right->z});
            *right = (hr_vec){-left->x, left->y, left->z};
        }
    }
}

static void learn_trunk(const hr_sticks *figure, hr_vec *directions) {
    int count = sample_count(figure, SAMPLES);
    hr_vec points[HR_ROLES] = {0}, foot;
    for (int sample = 0; sample < count; sample++) {
        read_sample(figure, sample, count, points);
        double weight = body_straightness(figure, points, &foot);
        hr_vec up = hr_unit(hr_sub(middle(points, HR_UPPER_ARM), foot));
        hr_vec left = hr_unit(hr_reject(hr_sub(points[hr_limb_role(HR_LEFT, HR_UPPER_LEG)],
                                               points[hr_limb_role(HR_RIGHT, HR_UPPER_LEG)]),
                                        up));
        hr_vec forward = hr_cross(left, up);
        for (int role = HR_SPINE0; role < HR_BODY_ROLES && weight > 0; role++) {
            if (is_anatomy(figure, role)) {
                hr_vec v = hr_unit(hr_sub(points[role], points[figure->joint[role].parent]));
                hr_vec seen = {hr_dot(v, left), hr_dot(v, up), hr_dot(v, forward)};
                directions[role] = hr_add(directions[role], hr_scale(seen, weight));
            }
        }
    }
    make_symmetric(figure, directions);
}

static hr_vec robust_direction(const hr_vec *units, int count) {
    hr_vec mean = HR_ORIGIN, robust = HR_ORIGIN;
    for (int i = 0; i < count; i++) {
        mean = hr_add(mean, units[i]);
    }
    mean = hr_unit(mean);
    for (int i = 0; i < count; i++) {
        hr_vec off = hr_scale(hr_sub(units[i], mean), 1 / OUTLIER_DISTANCE);
        robust = hr_add(robust, hr_scale(units[i], 1 / (1 + hr_dot(off, off))));
    }
    return hr_unit(robust);
}

/* A joint that spans a plane has no freedom left to point at its children, so their offsets are
 * measured in its frame. On a rigid pelvis, chest or palm they are then exact. */
static void measure_children(const hr_sticks *figure, int parent, hr_stick_rules *rules) {
    const hr_rule *rule = &rules->rule[parent];
    int count = sample_count(figure, RIGID_SAMPLES);
    hr_quat rest_from_world[RIGID_SAMPLES];
    hr_vec points[HR_ROLES] = {0}, seen[RIGID_SAMPLES];
    for (int sample = 0; sample < count; sample++) {
        read_sample(figure, sample, count, points);
        hr_quat frame =
            hr_plane_frame(hr_line_vector(rule->aim, points), hr_line_vector(rule->across, points));
        rest_from_world[sample] = hr_inverse(hr_mul(frame, rule->frame_from_rest));
    }
    for (int role = parent + 1; role < HR_ROLES; role++) {
        if (!hr_has_joint(figure, role) || figure->joint[role].parent != parent) {
            continue;
        }
        for (int sample = 0; sample < count; sample++) {
            hr_vec offset = hr_sub(sample_point(figure, sample, count, role),
                                   sample_point(figure, sample, count, parent));
            seen[sample] = hr_rotate(rest_from_world[sample], hr_unit(offset));
        }
        hr_vec direction = robust_direction(seen, count);
        if (hr_length(direction) > 0) {
            rules->offset[role] = hr_scale(direction, hr_length(rules->offset[role]));
        }
    }
}

/* The sine of the angle at which a flat foot points down. */
static double flat_foot_sine(const hr_sticks *figure, hr_vec up, double size, double typical) {
    int count = sample_count(figure, SAMPLES);
    double height[HR_SIDES * SAMPLES], sine[HR_SIDES * SAMPLES], upright[HR_SIDES * SAMPLES];
    double lowest = INFINITY, sum = TYPICAL_WEIGHT * typical, total = TYPICAL_WEIGHT;
    for (int i = 0; i < HR_SIDES * count; i++) {
        int foot = hr_limb_role(i % HR_SIDES, HR_FOOT), sample = i / HR_SIDES;
        hr_vec ankle = sample_point(figure, sample, count, foot);
        hr_vec knee = sample_point(figure, sample, count, figure->joint[foot].parent);
        height[i] = hr_dot(ankle, up);
        sine[i] = hr_dot(hr_unit(hr_sub(ankle, sample_point(figure, sample, count, foot + 1))), up);
        upright[i] = straightness(hr_sub(knee, ankle), up);
        lowest = upright[i] > 0 && height[i] < lowest ? height[i] : lowest;
    }
    for (int i = 0; i < HR_SIDES * count; i++) {
        double above = (height[i] - lowest) / (PLANTED_HEIGHT * size);
        double weight = upright[i] / (1 + above * above * above * above);
        sum += weight * sine[i];
        total += weight;
    }
    return sum / total;
}

static void stand(const hr_sticks *figure, const hr_anatomy *anatomy, const hr_vec *offset,
                  hr_pose *stance) {
    double size = hr_sticks_size(anatomy->lengths), pitch = 0, floor = 0;
    if (!anatomy->is_known && has_both(figure, HR_FOOT) && has_both(figure, HR_TOE)) {
        double at_rest = -hr_unit(anatomy->directions[hr_limb_role(HR_LEFT, HR_TOE)]).y;
        pitch = asin(flat_foot_sine(figure, anatomy->up, size, at_rest)) - asin(at_rest);
    }
    hr_pose world[HR_ROLES];
    for (int i = 0; i < figure->bones; i++) {
        int role = figure->role[i], part = hr_part_of(role);
        hr_pose local = {offset[role], hr_about(HR_AXIS_X, part == HR_FOOT ? pitch : 0)};
        stance[figure->joint[role].bone] = local;
        if (role < HR_BODY_ROLES) {
            world[role] =
                role == HR_HIPS ? local : hr_compose(world[figure->joint[role].parent], local);
            double sole = part == HR_TOE ? TOE_HEIGHT : has_both(figure, HR_TOE) ? 0 : ANKLE_HEIGHT;
            floor = fmin(floor, world[role].position.y - sole * size);
        }
    }
    stance[figure->joint[HR_HIPS].bone].position.y = -floor;
}

static hr_vec segment(const hr_vec *points, int role) {
    return hr_unit(hr_sub(points[role + 1], points[role]));
}

hr_bearing hr_find_bearing(const hr_sticks *figure) {
    int count = sample_count(figure, RIGID_SAMPLES);
    int legs[] = {hr_limb_role(HR_LEFT, HR_UPPER_LEG), hr_limb_role(HR_RIGHT, HR_UPPER_LEG)};
    bool has_knees = has_both(figure, HR_LOWER_LEG) && has_both(figure, HR_FOOT);
    hr_bearing sum = {HR_ORIGIN, 0, 0};
    hr_vec points[HR_ROLES] = {0}, foot;
    for (int sample = 0; sample < count; sample++) {
        read_sample(figure, sample, count, points);
        body_straightness(figure, points, &foot);
        sum.axis = hr_add(sum.axis, hr_unit(hr_sub(middle(points, HR_UPPER_ARM), foot)));
        hr_vec left = hr_unit(hr_sub(points[legs[HR_LEFT]], points[legs[HR_RIGHT]]));
        for (int side = 0; has_knees && side < HR_SIDES; side++) {
            hr_vec shin = segment(points, legs[side] + 1);
            sum.knees += hr_dot(hr_cross(segment(points, legs[side]), shin), left);
            if (has_both(figure, HR_TOE)) {
                sum.toes += hr_dot(hr_cross(segment(points, legs[side] + 2), shin), left);
            }
        }
    }
    double legs_seen = HR_SIDES * count;
    return (hr_bearing){hr_scale(sum.axis, 1.0 / count), sum.knees / legs_seen,
                        sum.toes / legs_seen};
}

void hr_find_anatomy(const hr_sticks *figure, const hr_anatomy *anatomy, hr_stick_rules *rules,
                     hr_pose *stance) {
    hr_vec directions[HR_ROLES];
    for (int role = 0; role < HR_ROLES; role++) {
        directions[role] = hr_scale(hr_unit(anatomy->directions[role]), TYPICAL_WEIGHT);
    }
    if (!anatomy->is_known) {
        learn_trunk(figure, directions);
    }
    for (int role = 0; role < HR_ROLES; role++) {
        rules->offset[role] = hr_scale(hr_unit(directions[role]), anatomy->lengths[role]);
    }
    hr_choose_rules(figure, hr_sticks_size(anatomy->lengths), anatomy->is_known, rules);
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        if (rules->rule[role].kind == HR_SPANS_PLANE) {
            measure_children(figure, role, rules);
        }
    }
    stand(figure, anatomy, rules->offset, stance);
}
