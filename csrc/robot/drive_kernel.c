/* Solves the whole body at once, one frame per lane, in passes over the clip:
 *   1. SEED: at key frames, from each seed. Each limb then takes its cheapest path through them.
 *   2. FOLLOW: every frame follows the stand-in.
 *   3. AVOID: with the floor and collisions. The soles then tell where the feet can be planted.
 *   4. TOUCH: with the footholds. The arms keep still, so that collisions need not be sought.
 *   5. FINISH: with everything. Frames that are solved apart get round an obstacle in different
 *      ways, so what the last two passes added is smoothed first.
 *   6. SLOW: the frames that the top speeds changed, within what their neighbours allow.
 * A lane's result does not depend on the other lanes, or on their number. */
#include "robot/lanes_frames.h"
#include "robot/lanes_obstacles.h"

typedef enum { SEED, FOLLOW, AVOID, TOUCH, FINISH, SLOW, WRITE } hr_robot_pass;

typedef struct {
    int iterations;
    float damping, reach;
} hr_effort;

static const hr_effort EFFORTS[] = {{HR_SEED_EFFORT},  {HR_FOLLOW_EFFORT}, {HR_AVOID_EFFORT},
                                    {HR_TOUCH_EFFORT}, {HR_FINISH_EFFORT}, {HR_SLOW_EFFORT}};

typedef struct {
    hr_vecs wanted;
    hr_lanes weight;
} hr_aims;

typedef struct {
    hr_poses root;
    hr_quats upright; /* the root's rotation, if it followed the stand-in exactly */
    hr_lanes hips_height, contacts[HR_FOOT_CONTACTS], freedoms[HR_ROBOT_PARTS];
    hr_lanes loads[2][HR_SOLE_BALLS];
    hr_aims footholds[2];
    const hr_course *course;
    ptrdiff_t frames[HR_LANES]; /* the last is repeated to fill the lanes */
    hr_tree_node *nodes;
    hr_aims *aims;
    hr_watch watch;
    hr_lanes *angles; /* [nodes], on their way from or to the course */
    hr_robot_pass pass;
} hr_robot_block;

enum { FRAME_WIDTH = sizeof(hr_robot_frame) / sizeof(float) };

static hr_quats stand_in_rotation(const hr_robot_block *block, int bone) {
    const hr_robot_job *job = block->course->job;
    return hr_gather_quats(block->frames, hr_stand_in_pose(job, 0, bone) + 3,
                           (ptrdiff_t)job->stand_in_bones * HR_POSE_WIDTH);
}

static hr_quats upright_root(const hr_robot_block *block) {
    const hr_robot *robot = block->course->robot;
    return hr_quats_mul(stand_in_rotation(block, robot->root_follows),
                        hr_quats_splat_floats(robot->root_turn));
}

HR_INLINE hr_poses stored_root(const hr_robot_block *block, hr_quats upright) {
    const hr_course *course = block->course;
    const float *root = course->angles + course->robot->nodes;
    hr_quats turn = hr_quats_mul(upright, hr_gather_quats(block->frames, root + 3, course->width));
    return (hr_poses){hr_gather_vecs(block->frames, root, course->width), hr_quats_normalize(turn)};
}

/* A planted foot is levelled, unless it is so steep that it must be resting on its edge. */
static hr_aims levelled(const hr_robot_block *block, const hr_aim *aim, hr_quats turn,
                        hr_vecs wanted) {
    hr_lanes upright = 1.0f - 2.0f * (turn.x * turn.x + turn.y * turn.y);
    hr_lanes flat = hr_clamp((upright - 0.85f) * 10.0f, 0, 1);
    for (int point = 0; point < HR_FOOT_CONTACTS; point++) {
        if (aim->contacts >> point & 1) {
            flat *= block->contacts[point];
        }
    }
    wanted.z *= 1.0f - flat;
    if (block->pass >= TOUCH) {
        const hr_foothold *foot = &block->course->frames->feet[aim->contacts >= 1 << 2];
        hr_sin_cos by = hr_sincos(hr_gather(block->frames, &foot->turn, FRAME_WIDTH));
        wanted = (hr_vecs){by.cos * wanted.x - by.sin * wanted.y,
                           by.sin * wanted.x + by.cos * wanted.y, wanted.z};
    }
    return (hr_aims){hr_vecs_unit(wanted), aim->weight * (1.0f + HR_LEVEL_GAIN * flat * flat)};
}

static void read_targets(hr_robot_block *block) {
    const hr_robot *robot = block->course->robot;
    const hr_robot_job *job = block->course->job;
    hr_quats turn = hr_quats_splat(HR_IDENTITY);
    hr_gather_many(block->frames, block->course->frames->contacts, FRAME_WIDTH, block->contacts,
                   HR_FOOT_CONTACTS);
    for (int number = 0; number < robot->aim_count; number++) {
        const hr_aim *aim = &robot->aims[number];
        if (number == 0 || aim->bone != aim[-1].bone) {
            turn = stand_in_rotation(block, aim->bone);
        }
        hr_vecs wanted = hr_quats_rotate(turn, hr_fixed(aim->wanted));
        block->aims[number] = aim->contacts ? levelled(block, aim, turn, wanted)
                                            : (hr_aims){wanted, hr_splat(aim->weight)};
    }
    block->upright = upright_root(block);
    block->freedoms[0] = hr_splat(HR_TRUNK_FREEDOM);
    for (ptrdiff_t side = 0; side < 2; side++) { /* a planted leg gives way least, an arm most */
        hr_lanes planted = hr_max(block->contacts[2 * side], block->contacts[2 * side + 1]);
        block->freedoms[1 + 2 * side] = 1.0f + HR_PLANTED_FREEDOM - planted;
        block->freedoms[2 + 2 * side] = hr_splat(HR_ARM_FREEDOM);
    }
    block->hips_height = hr_gather(block->frames, job->stand_in + 2,
                                   (ptrdiff_t)job->stand_in_bones * HR_POSE_WIDTH) /
                         robot->leg;
    for (int side = 0; block->pass >= TOUCH && side < 2; side++) {
        const hr_foothold *foot = &block->course->frames->feet[side];
        hr_lanes grip = hr_gather(block->frames, &foot->planted, FRAME_WIDTH);
        grip *= grip;
        hr_gather_many(block->frames, foot->loads, FRAME_WIDTH, block->loads[side], HR_SOLE_BALLS);
        block->footholds[side] = (hr_aims){hr_gather_vecs(block->frames, foot->wanted, FRAME_WIDTH),
                                           HR_AIRBORNE_WEIGHT + HR_PLANTED_WEIGHT * grip * grip};
    }
}

static void read_angles(const hr_robot_block *block) {
    const hr_course *course = block->course;
    hr_gather_many(block->frames, course->angles, course->width, block->angles,
                   course->robot->nodes);
}

static void write_angles(const hr_robot_block *block, const ptrdiff_t *rows, float *first,
                         ptrdiff_t stride) {
    int nodes = block->course->robot->nodes;
    for (int number = 0; number < nodes; number++) {
        block->angles[number] = block->nodes[number].angle;
    }
    hr_scatter_many(rows, first, stride, block->angles, nodes);
}

static void start_from_seed(hr_robot_block *block, int seed) {
    const hr_robot *robot = block->course->robot;
    for (int number = 0; number < robot->nodes; number++) {
        const hr_hinge *hinge = &robot->hinges[number];
        hr_tree_node *node = &block->nodes[number];
        node->angle = hr_splat(hinge->seeds[seed]), node->idle = hr_splat(hinge->seeds[0]);
        node->low = hr_splat(hinge->low), node->high = hr_splat(hinge->high);
        node->pressed = (hr_mask){0};
    }
    block->root.position = (hr_vecs){hr_splat(0), hr_splat(0), block->hips_height};
    block->root.rotation = block->upright;
}

/* Two neighbours move at once, so each gets half of the slack between them. */
static void keep_to_top_speeds(hr_robot_block *block) {
    const hr_course *course = block->course;
    ptrdiff_t earlier[HR_LANES], later[HR_LANES];
    for (int lane = 0; lane < HR_LANES; lane++) {
        earlier[lane] = block->frames[lane] - (block->frames[lane] > 0);
        later[lane] = block->frames[lane] + (block->frames[lane] + 1 < course->job->frames);
    }
    for (int number = 1; number < course->robot->nodes; number++) {
        hr_tree_node *node = &block->nodes[number];
        hr_lanes last = hr_gather(earlier, course->before + number, course->width);
        hr_lanes next = hr_gather(later, course->before + number, course->width);
        float step = course->robot->hinges[number].speed / course->job->fps;
        node->low = hr_max(node->low, (node->angle + hr_max(last, next) - step) * 0.5f);
        node->high = hr_min(node->high, (node->angle + hr_min(last, next) + step) * 0.5f);
    }
}

static void start_from_last_pass(hr_robot_block *block) {
    const hr_course *course = block->course;
    start_from_seed(block, 0);
    read_angles(block);
    for (int number = 1; number < course->robot->nodes; number++) {
        hr_tree_node *node = &block->nodes[number];
        node->angle = block->angles[number];
        node->idle = (HR_IDLE_WEIGHT * node->idle + HR_STEADY_WEIGHT * node->angle) /
                     (HR_IDLE_WEIGHT + HR_STEADY_WEIGHT);
    }
    if (block->pass > FOLLOW) {
        block->root = stored_root(block, block->upright);
    }
    for (int number = 1; block->pass == TOUCH && number < course->robot->nodes; number++) {
        if (course->robot->hinges[number].chest >= 0) {
            block->nodes[number].low = block->nodes[number].high = block->nodes[number].angle;
        }
    }
    if (block->pass == SLOW) {
        keep_to_top_speeds(block);
    }
}

static void pull(hr_tree_node *node, hr_vecs point, hr_vecs wanted, hr_lanes across,
                 hr_lanes upward) {
    hr_push_along(node, point, 0, wanted.x - point.x, across);
    hr_push_along(node, point, 1, wanted.y - point.y, across);
    hr_push_along(node, point, 2, wanted.z - point.z, upward);
}

static void follow_targets(hr_robot_block *block) {
    const hr_robot *robot = block->course->robot;
    for (int number = 0; number < robot->aim_count; number++) {
        hr_tree_node *node = &block->nodes[robot->aims[number].node];
        hr_turn_toward(node, hr_turned(node, hr_fixed(robot->aims[number].own)),
                       block->aims[number].wanted, block->aims[number].weight);
    }
    hr_tree_node *pelvis = &block->nodes[robot->pelvis];
    pull(pelvis, pelvis->shift, (hr_vecs){hr_splat(0), hr_splat(0), block->hips_height},
         hr_splat(HR_PATH_WEIGHT), hr_splat(HR_HEIGHT_WEIGHT));
    for (ptrdiff_t side = 0; block->pass >= TOUCH && side < 2; side++) {
        hr_vecs pivot = hr_vecs_splat((hr_vec){0, 0, 0});
        for (int point = 0; point < HR_SOLE_BALLS; point++) {
            const hr_robot_ball *ball = &robot->soles[side * HR_SOLE_BALLS + point];
            hr_vecs place = hr_placed(&block->nodes[ball->node], hr_fixed(ball->centre));
            pivot = hr_vecs_add(pivot, hr_vecs_scale(place, block->loads[side][point]));
        }
        const hr_aims *hold = &block->footholds[side];
        pull(&block->nodes[robot->feet[side]], pivot, hold->wanted, hold->weight, hold->weight);
    }
}

/* A lane that has settled keeps still while the others go on. */
static void settle(hr_robot_block *block) {
    const hr_robot *robot = block->course->robot;
    bool touches = block->pass >= AVOID;
    float idle_weight = HR_IDLE_WEIGHT + (block->pass == SEED ? 0 : HR_STEADY_WEIGHT);
    hr_effort effort = EFFORTS[block->pass];
    hr_mask moving = ~(hr_mask){0};
    for (int iteration = 0; iteration < effort.iterations && hr_any(moving); iteration++) {
        hr_pose_nodes(robot, block->root, block->nodes);
        follow_targets(block);
        if (touches) {
            if (block->pass != TOUCH) {
                hr_meet_itself(robot, block->nodes, &block->watch, block->freedoms, moving);
            }
            if (block->course->job->has_floor) {
                hr_meet_floor(robot, block->nodes);
            }
        }
        hr_lanes reach = hr_select(moving, hr_splat(effort.reach), hr_splat(0));
        hr_lanes step =
            hr_relax(robot, &block->root, block->nodes, idle_weight, effort.damping, reach);
        moving = hr_less(hr_splat(HR_SETTLED_STEP), step);
    }
    if (block->pass != TOUCH && block->pass != FOLLOW) {
        hr_pose_nodes(robot, block->root, block->nodes);
    }
}

static void write_trial(const hr_robot_block *block, const ptrdiff_t *keys, ptrdiff_t seed) {
    const hr_course *course = block->course;
    const hr_robot *robot = course->robot;
    hr_lanes costs[HR_ROBOT_PARTS] = {0};
    for (int number = 0; number < robot->aim_count; number++) {
        const hr_aim *aim = &robot->aims[number];
        hr_vecs own = hr_turned(&block->nodes[aim->node], hr_fixed(aim->own));
        costs[robot->hinges[aim->node].part] +=
            block->aims[number].weight *
            (2.0f - 2.0f * hr_vecs_dot(own, block->aims[number].wanted));
    }
    for (int number = 0; number < robot->nodes; number++) {
        const hr_tree_node *node = &block->nodes[number];
        hr_lanes turn = node->angle - node->idle;
        costs[robot->hinges[number].part] += HR_IDLE_WEIGHT * turn * turn;
    }
    write_angles(block, keys, course->tried + seed * robot->nodes,
                 (ptrdiff_t)HR_ROBOT_SEEDS * robot->nodes);
    hr_scatter_many(keys, course->costs + seed * HR_ROBOT_PARTS,
                    (ptrdiff_t)HR_ROBOT_SEEDS * HR_ROBOT_PARTS, costs, HR_ROBOT_PARTS);
}

static void write_soles(const hr_robot_block *block, ptrdiff_t side) {
    hr_lanes places[3 * HR_SOLE_BALLS];
    for (ptrdiff_t point = 0; point < HR_SOLE_BALLS; point++) {
        const hr_robot_ball *ball = &block->course->robot->soles[side * HR_SOLE_BALLS + point];
        hr_vecs place = hr_placed(&block->nodes[ball->node], hr_fixed(ball->centre));
        places[3 * point] = place.x, places[3 * point + 1] = place.y;
        places[3 * point + 2] = place.z - ball->radius;
    }
    hr_scatter_many(block->frames, (float *)block->course->frames->feet[side].sole, FRAME_WIDTH,
                    places, 3 * HR_SOLE_BALLS);
}

static void write_frames(hr_robot_block *block) {
    const hr_course *course = block->course;
    const hr_robot *robot = course->robot;
    write_angles(block, block->frames, course->angles, course->width);
    for (int side = 0; block->pass == AVOID && side < 2; side++) {
        write_soles(block, side);
    }
    if (block->pass >= FINISH && course->job->has_floor) {
        block->root.position.z -=
            hr_min(hr_meet_floor(robot, block->nodes) + HR_DEEPEST, hr_splat(0));
    }
    hr_quats turn = hr_quats_mul(hr_quats_inverse(block->upright), block->root.rotation);
    hr_scatter_poses(block->frames, course->angles + robot->nodes, course->width,
                     (hr_poses){block->root.position, turn});
}

HR_INLINE hr_poses fixed_pose(const float *values) {
    return (hr_poses){hr_fixed(values), hr_quats_splat_floats(values + 3)};
}

static void write_poses(const hr_robot_block *block) {
    const hr_course *course = block->course;
    const hr_robot *robot = course->robot;
    const hr_robot_job *job = course->job;
    ptrdiff_t width = (ptrdiff_t)robot->bones * HR_POSE_WIDTH;
    for (int lane = 0; lane < HR_LANES; lane++) {
        memcpy(job->poses + block->frames[lane] * width, robot->rest,
               (size_t)width * sizeof(float));
    }
    read_angles(block);
    hr_poses pose = stored_root(block, upright_root(block)), rest = fixed_pose(robot->rest);
    hr_vecs origin = hr_gather_vecs(block->frames, job->stand_in,
                                    (ptrdiff_t)job->stand_in_bones * HR_POSE_WIDTH);
    origin.z = hr_splat(0);
    origin = hr_vecs_add(origin, hr_vecs_scale(pose.position, hr_splat(robot->leg)));
    pose = (hr_poses){hr_vecs_add(origin, hr_quats_rotate(pose.rotation, rest.position)),
                      hr_quats_mul(pose.rotation, rest.rotation)};
    hr_scatter_poses(block->frames, job->poses, width, pose);
    for (const hr_hinge *hinge = robot->hinges + 1; hinge < robot->hinges + robot->nodes; hinge++) {
        ptrdiff_t column = (ptrdiff_t)hinge->bone * HR_POSE_WIDTH;
        pose = hinge->bone == hinge[-1].bone ? pose : fixed_pose(robot->rest + column);
        hr_sin_cos half = hr_sincos(0.5f * block->angles[hinge - robot->hinges]);
        hr_vecs axis = hr_vecs_scale(hr_fixed(hinge->bone_axis), half.sin);
        hr_quats turn = {axis.x, axis.y, axis.z, half.cos};
        hr_vecs anchor = hr_fixed(hinge->bone_anchor);
        hr_vecs shift = hr_vecs_sub(anchor, hr_quats_rotate(turn, anchor));
        pose.position = hr_vecs_add(pose.position, hr_quats_rotate(pose.rotation, shift));
        pose.rotation = hr_quats_mul(pose.rotation, turn);
        hr_scatter_poses(block->frames, job->poses + column, width, pose);
    }
}

/* Over `count` keys, frames or chosen frames. */
static void run_pass(hr_robot_block *block, hr_robot_pass pass, ptrdiff_t count) {
    const hr_course *course = block->course;
    block->pass = pass;
    for (ptrdiff_t first = 0; first < count; first += HR_LANES) {
        ptrdiff_t items[HR_LANES];
        for (int lane = 0; lane < HR_LANES; lane++) {
            ptrdiff_t item = items[lane] = first + lane < count ? first + lane : count - 1;
            block->frames[lane] = pass == SEED   ? course->key_frames[item]
                                  : pass == SLOW ? course->chosen[item]
                                                 : item;
        }
        if (pass == WRITE) {
            write_poses(block);
            continue;
        }
        read_targets(block);
        for (int seed = 0; pass == SEED && seed < HR_ROBOT_SEEDS; seed++) {
            start_from_seed(block, seed);
            settle(block);
            write_trial(block, items, seed);
        }
        if (pass != SEED) {
            start_from_last_pass(block);
            settle(block);
            write_frames(block);
        }
    }
}

void HR_KERNEL(hr_drive_robot)(const hr_robot *robot, const hr_robot_job *job, void *scratch) {
    hr_course course = hr_lay_out_course(robot, job, scratch);
    hr_robot_block block = {.course = &course, .nodes = course.lanes};
    block.angles = (hr_lanes *)(block.nodes + robot->nodes);
    block.aims = (hr_aims *)(block.angles + robot->nodes);
    block.watch.odometers = (hr_odometer *)(block.aims + robot->aim_count);
    block.watch.due = (hr_lanes *)(block.watch.odometers + robot->nodes);
    block.watch.listed = (int32_t *)(block.watch.due + robot->pair_count);
    hr_reset_watch(robot, &block.watch);

    hr_ease_contacts(&course);
    hr_place_keys(&course);
    run_pass(&block, SEED, course.keys);
    hr_choose_branches(&course);
    run_pass(&block, FOLLOW, job->frames);
    size_t bytes = (size_t)(job->frames * course.width) * sizeof(float);
    memcpy(course.unhindered, course.angles, bytes);
    run_pass(&block, AVOID, job->frames);
    hr_plant_feet(&course);
    hr_calm(&course);
    run_pass(&block, TOUCH, job->frames);
    hr_calm(&course);
    run_pass(&block, FINISH, job->frames);
    ptrdiff_t slowed = hr_limit_speeds(&course);
    for (int round = 0; slowed > 0 && round < HR_SLOW_ROUNDS; round++) {
        memcpy(course.before, course.angles, bytes);
        run_pass(&block, SLOW, slowed);
    }
    run_pass(&block, WRITE, job->frames);
}
