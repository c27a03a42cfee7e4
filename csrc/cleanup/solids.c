#include "cleanup/solids.h"

static hr_vec in_legs(const hr_body *body, hr_vec length) {
    return hr_scale(length, 1 / body->leg_length);
}

int hr_ball_count(const hr_body *body) {
    return 2 * body->volumes.count;
}

/* Each finger costs three bones in every frame, so on weak evidence one stands for all. */
static bool is_needed(const hr_volume *volume, bool every_finger) {
    return volume->role < HR_BODY_ROLES || every_finger ||
           hr_first_of_chain(volume->role) ==
               hr_finger_role(hr_side_of(volume->role), HR_MIDDLE, 0);
}

hr_resting_ball hr_ball_of(const hr_body *body, int number, bool every_finger) {
    const hr_volume *volume = &body->volumes.each[number / 2];
    bool repeats = number % 2 && hr_distance(volume->from, volume->to) == 0;
    hr_pose bone = hr_rest_in_space(body, volume->bone);
    hr_vec offset = hr_rotate(bone.rotation, in_legs(body, number % 2 ? volume->to : volume->from));
    return (hr_resting_ball){repeats || !is_needed(volume, every_finger) ? -1 : volume->role,
                             volume->bone, hr_add(bone.position, offset),
                             (float)(volume->radius / body->leg_length)};
}

void hr_add_ball(hr_balls *balls, hr_bone_set *set, const hr_body *body, hr_resting_ball ball) {
    if (balls->count < HR_MOST_BALLS) {
        balls->ball[balls->count++] =
            (hr_ball){hr_point_at(set, body, ball.bone, ball.centre), ball.radius};
    }
}

static void add_obstacles(hr_capsules *capsules, hr_bone_set *set, const hr_body *body,
                          bool thighs) {
    for (int32_t i = 0; i < body->volumes.count && capsules->count < HR_MOST_CAPSULES; i++) {
        const hr_volume *volume = &body->volumes.each[i];
        if (thighs ? hr_part_of(volume->role) == HR_UPPER_LEG : volume->role <= HR_HEAD) {
            hr_vec along = in_legs(body, hr_sub(volume->to, volume->from));
            capsules->capsule[capsules->count++] =
                (hr_capsule){{hr_include(set, volume->bone), in_legs(body, volume->from)},
                             along,
                             (float)(1 / fmax(hr_dot(along, along), HR_NEGLIGIBLE * HR_NEGLIGIBLE)),
                             (float)(volume->radius / body->leg_length)};
        }
    }
}

void hr_gather_figure(hr_figure *to, hr_bone_set *set, const hr_body *body, bool every_finger) {
    for (int side = 0; side < HR_SIDES; side++) {
        for (int number = 0; number < hr_ball_count(body); number++) {
            hr_resting_ball ball = hr_ball_of(body, number, every_finger);
            bool of_a_hand = ball.role >= HR_BODY_ROLES || hr_part_of(ball.role) == HR_HAND;
            if (of_a_hand && hr_side_of(ball.role) == side &&
                to->hands.count - to->hands.start[side] < HR_MOST_HAND_BALLS) {
                hr_add_ball(&to->hands, set, body, ball);
            }
        }
        to->hands.start[side + 1] = to->hands.count;
    }
    add_obstacles(&to->body, set, body, true);
    to->body.thighs = to->body.count;
    add_obstacles(&to->body, set, body, false);
}

float hr_radius_of(const hr_body *body, int role) {
    double radius = 0;
    for (int32_t i = 0; i < body->volumes.count; i++) {
        radius = body->volumes.each[i].role == role ? body->volumes.each[i].radius : radius;
    }
    return (float)(radius / body->leg_length);
}

bool hr_is_skinned(const hr_body *body) {
    bool fitted = false;
    for (int32_t i = 0; i < body->volumes.count; i++) {
        fitted |= body->volumes.each[i].fitted != 0;
    }
    return fitted;
}
