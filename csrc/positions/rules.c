/* A joint with two separate children spans a plane, which fixes its rotation. An elbow or a knee
 * gives its limb a hinge. Every other joint takes the least rotation that points it rightly. */
#include "positions/rules.h"

static const double COINCIDENT = 0.005; /* of the figure's size */
static const double TRUSTED_SPAN = 0.05;

/* Swings are measured from the middle of a limb's range, so that their one singularity, the
 * opposite direction, lies inside the body. For the left side. */
static const hr_vec ARM_CENTRE = {0.8, -0.25, 0.55}, LEG_CENTRE = {0, -0.8, 0.6};

typedef struct {
    const hr_sticks *figure;
    hr_stick_rules *rules;
    hr_vec rest[HR_ROLES];
    double size;
} chooser;

double hr_sticks_size(const double *lengths) {
    double total = 0;
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        total += lengths[role];
    }
    return total / 5;
}

hr_vec hr_line_vector(hr_stick_line line, const hr_vec *points) {
    return hr_sub(hr_midpoint(points[line.to[0]], points[line.to[1]]),
                  hr_midpoint(points[line.from[0]], points[line.from[1]]));
}

hr_quat hr_plane_frame(hr_vec aim, hr_vec across) {
    hr_vec x = hr_unit(aim), z = hr_cross(x, hr_unit(across));
    if (hr_length(z) < 1e-9) {
        return HR_IDENTITY;
    }
    z = hr_unit(z);
    return hr_from_axes(x, hr_cross(z, x), z);
}

static hr_stick_line between(int from, int to) {
    return (hr_stick_line){{from, from}, {to, to}};
}

static hr_stick_line right_to_left(int part) {
    return between(hr_limb_role(HR_RIGHT, part), hr_limb_role(HR_LEFT, part));
}

static hr_stick_line to_middle(int from, int part) {
    return (hr_stick_line){{from, from},
                           {hr_limb_role(HR_LEFT, part), hr_limb_role(HR_RIGHT, part)}};
}

static bool is_trusted(const chooser *c, hr_stick_line line) {
    return hr_has_joint(c->figure, line.from[0]) && hr_has_joint(c->figure, line.to[0]) &&
           hr_length(hr_line_vector(line, c->rest)) > TRUSTED_SPAN * c->size;
}

/* The next joint of the role's chain that does not coincide with it. */
static int next_joint(const chooser *c, int role) {
    for (int next = role + 1; next <= hr_last_of_chain(role); next++) {
        if (hr_has_joint(c->figure, next) &&
            hr_distance(c->rest[next], c->rest[role]) > COINCIDENT * c->size) {
            return next;
        }
    }
    return HR_ABSENT;
}

static hr_rule *set_rule(chooser *c, int role, hr_rule_kind kind, hr_stick_line aim,
                         hr_vec rest_across) {
    hr_rule *rule = &c->rules->rule[role];
    *rule = (hr_rule){.kind = kind, .aim = aim, .rest_aim = hr_unit(hr_line_vector(aim, c->rest))};
    rule->frame_from_rest = hr_inverse(hr_plane_frame(rule->rest_aim, rest_across));
    return rule;
}

static void span_plane(chooser *c, int role, hr_stick_line aim, hr_stick_line across) {
    set_rule(c, role, HR_SPANS_PLANE, aim, hr_line_vector(across, c->rest))->across = across;
}

static void choose_hips(chooser *c, bool known_anatomy) {
    hr_stick_line line = right_to_left(HR_UPPER_LEG), up = to_middle(HR_HIPS, HR_UPPER_ARM);
    up.from[0] = line.from[0];
    up.from[1] = line.to[0];
    for (int role = HR_NECK; role > HR_HIPS; role--) {
        hr_stick_line nearer = {{up.from[0], up.from[1]}, {role, role}};
        up = is_trusted(c, nearer) ? nearer : up;
    }
    span_plane(c, HR_HIPS, known_anatomy ? up : line, known_anatomy ? line : up);
}

static void choose_chest(chooser *c, int chest) {
    hr_stick_line up = between(chest, hr_has_joint(c->figure, HR_NECK) ? HR_NECK : HR_HEAD);
    up = is_trusted(c, up) ? up : to_middle(chest, HR_UPPER_ARM);
    up = is_trusted(c, up) ? up : between(HR_HIPS, chest);
    hr_stick_line collars = right_to_left(HR_CLAVICLE);
    span_plane(c, chest, up, is_trusted(c, collars) ? collars : right_to_left(HR_UPPER_ARM));
}

static void choose_spine(chooser *c, int chest) {
    int count = 0, passed = 0;
    for (int role = HR_SPINE0; role <= chest; role++) {
        count += hr_has_joint(c->figure, role);
    }
    for (int role = HR_SPINE0; role < chest; role++) {
        passed += hr_has_joint(c->figure, role);
        if (c->rules->rule[role].kind == HR_SWINGS) {
            set_rule(c, role, HR_SHARES_TWIST, c->rules->rule[role].aim, HR_AXIS_X)->share =
                (float)passed / (float)count;
        }
    }
}

/* The first joint of a digit from its knuckle on, or HR_ABSENT. */
static int knuckle(const chooser *c, int side, int digit) {
    for (int joint = HR_PROXIMAL; joint < HR_DIGIT_JOINTS; joint++) {
        if (hr_has_joint(c->figure, hr_finger_role(side, digit, joint))) {
            return hr_finger_role(side, digit, joint);
        }
    }
    return HR_ABSENT;
}

static void choose_hand(chooser *c, int side) {
    int hand = hr_limb_role(side, HR_HAND), inner = HR_ABSENT, outer = HR_ABSENT;
    for (int digit = HR_INDEX; digit <= HR_PINKY; digit++) {
        int role = knuckle(c, side, digit);
        outer = role == HR_ABSENT ? outer : role;
        inner = inner == HR_ABSENT ? role : inner;
    }
    hr_stick_line aim = {{hand, hand}, {inner, outer}};
    if (inner == HR_ABSENT || !hr_has_joint(c->figure, hand) ||
        hr_length(hr_line_vector(aim, c->rest)) <= COINCIDENT * c->size) {
        return;
    }
    inner = inner == outer ? knuckle(c, side, HR_THUMB) : inner;
    if (inner == HR_ABSENT) {
        set_rule(c, hand, HR_SWINGS, aim, HR_AXIS_Z);
    } else {
        span_plane(c, hand, aim, between(outer, inner));
    }
}

static int if_present(const chooser *c, int role) {
    return hr_has_joint(c->figure, role) ? role : HR_ABSENT;
}

static void measure_toe(const chooser *c, hr_vec knee_hinge, hr_hinged_limb *limb) {
    hr_vec shin = hr_unit(hr_sub(c->rest[limb->end], c->rest[limb->lower]));
    hr_vec foot = hr_unit(hr_reject(hr_sub(c->rest[limb->toe], c->rest[limb->end]), shin));
    hr_vec hinge = hr_unit(hr_reject(knee_hinge, shin));
    limb->toe_ahead = (float)hr_dot(foot, hr_cross(shin, hinge));
    limb->toe_aside = (float)hr_dot(foot, hinge);
}

static void choose_limb(chooser *c, int side, bool is_leg) {
    int number = 2 * side + is_leg,
        upper = hr_limb_role(side, is_leg ? HR_UPPER_LEG : HR_UPPER_ARM);
    double mirror = side == HR_LEFT ? 1 : -1;
    /* In a T-pose, knees fold back and elbows fold forward. */
    hr_vec hinge = is_leg ? HR_AXIS_X : hr_scale(HR_AXIS_Y, -mirror),
           aim = c->rules->rule[upper].rest_aim;
    hinge = hr_unit(hr_reject(hinge, aim));
    for (int role = upper; role <= upper + 1; role++) {
        if (c->rules->rule[role].kind == HR_SWINGS) {
            set_rule(c, role, HR_HINGES, c->rules->rule[role].aim, hinge)->limb = number;
        }
    }
    hr_hinged_limb *limb = &c->rules->limb[number];
    *limb = (hr_hinged_limb){.base = is_leg ? HR_HIPS : c->rules->chest, .upper = upper};
    limb->lower = if_present(c, upper + 1);
    limb->end = limb->lower == HR_ABSENT ? HR_ABSENT : if_present(c, upper + 2);
    limb->toe = is_leg && limb->end != HR_ABSENT ? if_present(c, upper + 3) : HR_ABSENT;
    hr_vec centre = is_leg ? LEG_CENTRE : ARM_CENTRE;
    limb->centre = hr_unit((hr_vec){centre.x * mirror, centre.y, centre.z});
    limb->centre_hinge = hr_rotate(hr_swing(aim, limb->centre, hinge), hinge);
    if (limb->lower != HR_ABSENT) {
        limb->skew = (float)hr_dot(c->rules->rule[limb->lower].rest_aim, hinge);
    }
    if (limb->toe != HR_ABSENT) {
        measure_toe(c, hinge, limb);
    }
}

void hr_choose_rules(const hr_sticks *figure, double size, bool known_anatomy,
                     hr_stick_rules *rules) {
    chooser c = {.figure = figure, .rules = rules, .size = size};
    for (int i = 1; i < figure->bones; i++) { /* the hips stay at the origin */
        int role = figure->role[i];
        c.rest[role] = hr_add(c.rest[figure->joint[role].parent], rules->offset[role]);
    }
    rules->chest = HR_HIPS;
    for (int role = 0; role < HR_ROLES; role++) {
        int next = hr_has_joint(figure, role) ? next_joint(&c, role) : HR_ABSENT;
        rules->rule[role] = (hr_rule){.kind = HR_FOLLOWS, .aim = between(HR_HIPS, HR_HIPS)};
        if (next != HR_ABSENT) {
            set_rule(&c, role, HR_SWINGS, between(role, next), HR_AXIS_X);
        }
        if (role <= HR_SPINE4 && hr_has_joint(figure, role)) {
            rules->chest = role;
        }
    }
    choose_hips(&c, known_anatomy);
    if (rules->chest != HR_HIPS) {
        choose_chest(&c, rules->chest);
        choose_spine(&c, rules->chest);
    }
    for (int side = 0; side < HR_SIDES; side++) {
        choose_limb(&c, side, false);
        choose_limb(&c, side, true);
        choose_hand(&c, side);
    }
}
