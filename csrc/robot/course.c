#include "robot/course.h"

#include <string.h>

#include "math/arena.h"
#include "math/geometry.h"
#include "robot/tuning.h"

enum { WORK_WIDTH = 8 };

/* Unlike fminf and fmaxf, these need no call. */
static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static hr_course lay_out(const hr_robot *robot, const hr_robot_job *job, hr_arena *from) {
    hr_course course = {.robot = robot, .job = job};
    course.width = robot->nodes + HR_POSE_WIDTH;
    course.spacing = (ptrdiff_t)lesser(greater(roundf(job->fps * HR_KEY_SPACING_S), 1), 1e6f);
    course.keys = job->frames / (course.spacing / 2 + 1) + 3; /* at most */
    size_t frames = (size_t)job->frames, row = (size_t)course.width * sizeof(float);
    size_t tries = (size_t)course.keys * HR_ROBOT_SEEDS;
    /* The last one is the room past the end of the kernel's list of pairs. */
    size_t lanes = (size_t)robot->nodes * (HR_NODE_LANES + 1 + HR_ODOMETER_LANES) +
                   (size_t)robot->aim_count * HR_AIM_LANES + (size_t)robot->pair_count * 2 + 1;
    course.frames = hr_take(from, frames * sizeof(hr_robot_frame));
    course.angles = hr_take(from, frames * row);
    course.before = hr_take(from, frames * row);
    course.unhindered = hr_take(from, frames * row);
    course.tried = hr_take(from, tries * row);
    course.costs = hr_take(from, tries * HR_ROBOT_PARTS * sizeof(float));
    course.arrivals = hr_take(from, tries * HR_ROBOT_PARTS);
    course.key_frames = hr_take(from, (size_t)course.keys * sizeof(ptrdiff_t));
    course.work = hr_take(from, frames * WORK_WIDTH * sizeof(float));
    course.chosen = hr_take(from, frames * sizeof(ptrdiff_t));
    course.lanes = hr_take(from, lanes * HR_MAX_LANES * sizeof(float));
    return course;
}

size_t hr_robot_scratch_bytes(const hr_robot *robot, const hr_robot_job *job) {
    hr_arena counter = {0};
    lay_out(robot, job, &counter);
    return counter.used;
}

hr_course hr_lay_out_course(const hr_robot *robot, const hr_robot_job *job, void *scratch) {
    return lay_out(robot, job, &(hr_arena){scratch, 0});
}

void hr_ease_contacts(const hr_course *course) {
    const hr_robot_job *job = course->job;
    float fall = 1 / (1 + job->fps * HR_CONTACT_RAMP_S);
    for (int point = 0; point < HR_FOOT_CONTACTS; point++) {
        float level = 0;
        for (ptrdiff_t frame = 0; frame < job->frames; frame++) {
            level = job->contacts[frame * HR_FOOT_CONTACTS + point] ? 1 : greater(level - fall, 0);
            course->frames[frame].contacts[point] = level;
        }
        for (ptrdiff_t frame = job->frames - 1; frame >= 0; frame--) {
            level = greater(level - fall, course->frames[frame].contacts[point]);
            course->frames[frame].contacts[point] = level;
        }
    }
}

/* The square of how far the limbs turn on the way to a frame. */
static float stir_at(const hr_course *course, ptrdiff_t frame) {
    const hr_robot *robot = course->robot;
    float stir = 0;
    for (const hr_aim *aim = robot->aims; aim < robot->aims + robot->aim_count; aim++) {
        if (aim->weight >= 1) {
            const float *now = hr_stand_in_pose(course->job, frame, aim->bone),
                        *last = hr_stand_in_pose(course->job, frame - 1, aim->bone);
            float apart = 0, opposed = 0;
            for (int i = 3; i < HR_POSE_WIDTH; i++) {
                apart += (now[i] - last[i]) * (now[i] - last[i]);
                opposed += (now[i] + last[i]) * (now[i] + last[i]);
            }
            stir += lesser(apart, opposed);
        }
    }
    return stir;
}

void hr_place_keys(hr_course *course) {
    ptrdiff_t last = course->job->frames - 1, reach = course->spacing / 2, keys = 1;
    float *stirs = course->work;
    for (ptrdiff_t frame = 1; frame <= last; frame++) {
        stirs[frame] = stir_at(course, frame);
    }
    course->key_frames[0] = 0;
    for (ptrdiff_t frame = 1; frame <= last; frame++) {
        bool slowest = frame > reach && frame + reach <= last;
        for (ptrdiff_t step = 1; slowest && step <= reach; step++) {
            slowest = stirs[frame] * HR_CLEARLY < lesser(stirs[frame - step], stirs[frame + step]);
        }
        if (slowest || frame == last) {
            ptrdiff_t start = course->key_frames[keys - 1], span = frame - start;
            ptrdiff_t pieces = (span + (course->spacing - 1) / 2) / course->spacing;
            for (ptrdiff_t piece = 1; piece < pieces; piece++) {
                course->key_frames[keys++] = start + span * piece / pieces;
            }
            course->key_frames[keys++] = frame;
        }
    }
    course->keys = keys;
}

static const float *tried_at(const hr_course *course, ptrdiff_t key, int seed) {
    return course->tried + (key * HR_ROBOT_SEEDS + seed) * course->robot->nodes;
}

static float *costs_at(const hr_course *course, ptrdiff_t key, int seed) {
    return course->costs + (key * HR_ROBOT_SEEDS + seed) * HR_ROBOT_PARTS;
}

static uint8_t *arrivals_at(const hr_course *course, ptrdiff_t key, int seed) {
    return course->arrivals + (key * HR_ROBOT_SEEDS + seed) * HR_ROBOT_PARTS;
}

/* Adds, for each part, the cheapest way to reach a seed's solution from the key before. */
static void arrive(const hr_course *course, ptrdiff_t key, int seed) {
    float costs[HR_ROBOT_PARTS][HR_ROBOT_SEEDS] = {{0}};
    for (int node = 1; node < course->robot->nodes; node++) {
        for (int earlier = 0; earlier < HR_ROBOT_SEEDS; earlier++) {
            float turn =
                tried_at(course, key, seed)[node] - tried_at(course, key - 1, earlier)[node];
            costs[course->robot->hinges[node].part][earlier] += turn * turn;
        }
    }
    for (int part = 0; part < HR_ROBOT_PARTS; part++) {
        float best = INFINITY;
        uint8_t from = 0;
        for (int earlier = 0; earlier < HR_ROBOT_SEEDS; earlier++) {
            float cost =
                costs_at(course, key - 1, earlier)[part] + HR_SWITCH_COST * costs[part][earlier];
            from = cost < best ? (uint8_t)earlier : from;
            best = lesser(cost, best);
        }
        costs_at(course, key, seed)[part] += best;
        arrivals_at(course, key, seed)[part] = from;
    }
}

/* Makes a key's costs relative to the least, which keeps them exact in a long clip. */
static void find_cheapest(const hr_course *course, ptrdiff_t key, int *seeds) {
    for (int part = 0; part < HR_ROBOT_PARTS; part++) {
        seeds[part] = 0;
        for (int seed = 1; seed < HR_ROBOT_SEEDS; seed++) {
            if (costs_at(course, key, seed)[part] < costs_at(course, key, seeds[part])[part]) {
                seeds[part] = seed;
            }
        }
        float least = costs_at(course, key, seeds[part])[part];
        for (int seed = 0; seed < HR_ROBOT_SEEDS; seed++) {
            costs_at(course, key, seed)[part] -= least;
        }
    }
}

void hr_choose_branches(const hr_course *course) {
    int nodes = course->robot->nodes, seeds[HR_ROBOT_PARTS] = {0};
    ptrdiff_t width = course->width;
    for (ptrdiff_t key = 0; key < course->keys; key++) {
        for (int seed = 0; key > 0 && seed < HR_ROBOT_SEEDS; seed++) {
            arrive(course, key, seed);
        }
        find_cheapest(course, key, seeds);
    }
    for (ptrdiff_t key = course->keys - 1; key >= 0; key--) {
        ptrdiff_t start = course->key_frames[key];
        ptrdiff_t span = key + 1 < course->keys ? course->key_frames[key + 1] - start : 0;
        float *angles = course->angles + start * width;
        for (int node = 0; node < nodes; node++) {
            angles[node] = tried_at(course, key, seeds[course->robot->hinges[node].part])[node];
        }
        for (ptrdiff_t step = 1; step < span; step++) {
            float share = (float)step / (float)span;
            for (int node = 0; node < nodes; node++) {
                angles[step * width + node] =
                    angles[node] + share * (angles[span * width + node] - angles[node]);
            }
        }
        for (int part = 0; key > 0 && part < HR_ROBOT_PARTS; part++) {
            seeds[part] = arrivals_at(course, key, seeds[part])[part];
        }
    }
}

/* Shares the load among the lowest points of a sole, and returns the height of the lowest. */
static float find_pivot(hr_foothold *foot, const hr_robot_ball *sole) {
    float *loads = foot->loads;
    float lowest = foot->sole[0][2], total = 0;
    for (int point = 1; point < HR_SOLE_BALLS; point++) {
        lowest = lesser(lowest, foot->sole[point][2]);
    }
    for (int point = 0; point < HR_SOLE_BALLS; point++) {
        float above = (foot->sole[point][2] - lowest) / HR_PIVOT_SOFTNESS;
        loads[point] = 1 / (1 + above * above * above * above);
        total += loads[point];
    }
    memset(foot->wanted, 0, sizeof foot->wanted);
    for (int point = 0; point < HR_SOLE_BALLS; point++) {
        loads[point] /= total;
        for (int axis = 0; axis < 3; axis++) {
            foot->wanted[axis] += loads[point] * foot->sole[point][axis];
        }
        foot->wanted[2] += loads[point] * sole[point].radius;
    }
    return lowest;
}

/* How the loaded points move along the floor. A foot that spins flat does so on its big toe. */
static void find_slip(const hr_foothold *last, hr_foothold *foot, const float *travel) {
    float total = 0, x = 0, y = 0;
    for (int point = 0; point < HR_SOLE_BALLS; point++) {
        float load = (last->loads[point] + foot->loads[point]) * (point ? 1 : HR_BIG_TOE_GAIN);
        load *= load;
        x += load * (foot->sole[point][0] - last->sole[point][0]);
        y += load * (foot->sole[point][1] - last->sole[point][1]);
        total += load;
    }
    foot->slip[0] = travel[0] + x / total, foot->slip[1] = travel[1] + y / total;
    float grip = lesser(foot->planted, last->planted);
    grip *= grip, grip *= grip;
    foot->grip = grip * grip;
}

static void measure_feet(const hr_course *course) {
    const hr_robot *robot = course->robot;
    for (ptrdiff_t frame = 0; frame < course->job->frames; frame++) {
        ptrdiff_t earlier = frame - (frame > 0);
        const float *now = hr_stand_in_pose(course->job, frame, 0),
                    *then = hr_stand_in_pose(course->job, earlier, 0);
        float travel[] = {(now[0] - then[0]) / robot->leg, (now[1] - then[1]) / robot->leg};
        for (ptrdiff_t side = 0; side < 2; side++) {
            const float *contacts = course->frames[frame].contacts + 2 * side;
            hr_foothold *foot = &course->frames[frame].feet[side];
            foot->planted = greater(contacts[0], contacts[1]);
            foot->lowest = find_pivot(foot, robot->soles + side * HR_SOLE_BALLS);
            find_slip(&course->frames[earlier].feet[side], foot, travel);
        }
    }
}

/* Adds a frame's planted slips, and their weight, to sums that fade. */
static void add_slips(const hr_robot_frame *frame, float keep, float *sums) {
    const hr_foothold *left = frame->feet, *right = left + 1;
    for (int axis = 0; axis < 2; axis++) {
        sums[axis] = keep * sums[axis] + left->grip * left->slip[axis] +
                     right->grip * right->slip[axis] + 1e-20f;
    }
    sums[2] = keep * sums[2] + left->grip + right->grip + 1e-9f;
}

/* Under a walk that stays in place the ground runs like a belt. Going with it is no slip. */
static void ride_belt(const hr_course *course) {
    float fps = course->job->fps, keep = expf(-1 / (fps * HR_BELT_MEMORY_S));
    float before[3] = {0}, after[3] = {0};
    for (ptrdiff_t frame = 1; frame < course->job->frames; frame++) {
        add_slips(&course->frames[frame], keep, before);
        memcpy(course->work + 3 * frame, before, sizeof before);
    }
    for (ptrdiff_t frame = course->job->frames - 1; frame > 0; frame--) {
        const float *sums = course->work + 3 * frame;
        add_slips(&course->frames[frame], keep, after);
        float x = (sums[0] + after[0]) / (sums[2] + after[2]),
              y = (sums[1] + after[1]) / (sums[2] + after[2]);
        float seen = (sums[2] + after[2]) / fps;
        float speed = sqrtf(x * x + y * y) * fps * seen / (seen + HR_BELT_DOUBT_S);
        float share = lesser(greater(2 * (speed / HR_SLOWEST_RIDE - 1), 0), 1);
        for (int side = 0; side < 2; side++) {
            course->frames[frame].feet[side].slip[0] -= share * x;
            course->frames[frame].feet[side].slip[1] -= share * y;
        }
    }
}

/* The small turn about the vertical that the sole makes from one frame to the next. */
static float spin_of(const hr_foothold *last, const hr_foothold *foot) {
    float turn = 0, size = 1e-9f;
    for (int point = 1; point < HR_SOLE_BALLS; point++) {
        const float *a = last->sole[point], *b = last->sole[point - 1];
        const float *c = foot->sole[point], *d = foot->sole[point - 1];
        turn += (a[0] - b[0]) * (c[1] - d[1]) - (a[1] - b[1]) * (c[0] - d[0]);
        size += (a[0] - b[0]) * (c[0] - d[0]) + (a[1] - b[1]) * (c[1] - d[1]);
    }
    return size > 0 ? turn / size : 0;
}

/* One frame's row of a tridiagonal system, once the frames before it are eliminated. */
typedef struct {
    double stiffness, pull;
} hr_spring;

/* Ties a frame's shift to the last one's, less `slip`. Leaves in `row` how to go back. */
static hr_spring tie(hr_spring last, double weight, double slip, float *row) {
    double total = last.stiffness + weight;
    row[0] = (float)(weight / total);
    row[1] = (float)((last.pull + weight * slip) / total);
    return (hr_spring){last.stiffness * weight / total, weight * (row[1] - slip)};
}

/* The least shift of a foot's track that cancels its slip and its height while it is planted. */
static void plant_foot(const hr_course *course, int side) {
    const hr_robot_job *job = course->job;
    double held = pow(job->fps * HR_PLANTED_MEMORY_S, 2),
           free = pow(job->fps * HR_SWING_MEMORY_S, 2);
    double steered = pow(job->fps * HR_HEADING_MEMORY_S, 2);
    hr_spring springs[4] = {{0}}; /* along X, Y and Z, and about Z */
    for (ptrdiff_t frame = 0; frame < job->frames; frame++) {
        hr_foothold *foot = &course->frames[frame].feet[side];
        float lowest = foot->lowest;
        foot->turn = 0;
        if (frame > 0) {
            const hr_foothold *last = &course->frames[frame - 1].feet[side];
            float *row = course->work + frame * WORK_WIDTH;
            double grip = foot->grip;
            for (ptrdiff_t axis = 0; axis < 2; axis++) {
                springs[axis] =
                    tie(springs[axis], free + grip * held,
                        foot->slip[axis] * grip * held / (free + grip * held), row + 2 * axis);
            }
            springs[2] = tie(springs[2], free, 0, row + 4);
            float most = HR_SLOWEST_SPIN / job->fps,
                  spin = lesser(greater(spin_of(last, foot), -most), most);
            springs[3] = tie(springs[3], free + grip * steered, grip * spin, row + 6);
        }
        bool grounded = foot->planted == 1 && job->has_floor;
        lowest *= lesser(greater((HR_HIGHEST_PLANT - lowest) / HR_PLANT_FADE, 0), 1);
        for (int axis = 0; axis < 4; axis++) {
            springs[axis].stiffness += 1;
        }
        springs[2].stiffness += grounded ? HR_PLANTED_WEIGHT : 0;
        springs[2].pull -= grounded ? (1 + HR_PLANTED_WEIGHT) * lowest : 0;
    }
    for (ptrdiff_t axis = 0; axis < 4; axis++) {
        float shift = (float)(springs[axis].pull / springs[axis].stiffness);
        for (ptrdiff_t frame = job->frames - 1; frame >= 0; frame--) {
            const float *row = course->work + frame * WORK_WIDTH + 2 * axis;
            hr_foothold *foot = &course->frames[frame].feet[side];
            *(axis < 3 ? &foot->wanted[axis] : &foot->turn) += shift;
            shift = frame > 0 ? row[0] * shift + row[1] : 0;
        }
    }
}

void hr_plant_feet(const hr_course *course) {
    measure_feet(course);
    ride_belt(course);
    plant_foot(course, 0);
    plant_foot(course, 1);
}

void hr_calm(const hr_course *course) {
    ptrdiff_t width = course->width, count = course->job->frames * width;
    float keep = expf(-1 / (course->job->fps * HR_CALM_S));
    float *restrict added = course->before, *restrict angles = course->angles;
    const float *unhindered = course->unhindered;
    for (ptrdiff_t i = 0; i < width; i++) {
        added[i] = angles[i] - unhindered[i];
    }
    for (ptrdiff_t i = width; i < count; i++) {
        added[i] = keep * added[i - width] + (1 - keep) * (angles[i] - unhindered[i]);
    }
    for (ptrdiff_t row = count - 2 * width; row >= 0; row -= width) {
        for (ptrdiff_t i = row; i < row + width; i++) {
            added[i] = keep * added[i + width] + (1 - keep) * added[i];
        }
    }
    for (ptrdiff_t i = 0; i < count; i++) {
        angles[i] = unhindered[i] + added[i];
    }
}

/* The mean of the slow enough curves that lie just above and just below each hinge's. */
ptrdiff_t hr_limit_speeds(const hr_course *course) {
    ptrdiff_t frames = course->job->frames, width = course->width, count = 0;
    float *above = course->work, *below = above + frames;
    memset(course->chosen, 0, (size_t)frames * sizeof *course->chosen);
    for (ptrdiff_t node = 1; node < course->robot->nodes; node++) {
        float step = course->robot->hinges[node].speed / course->job->fps;
        float *angles = course->angles + node, fastest = 0;
        for (ptrdiff_t frame = 1; frame < frames; frame++) {
            fastest = greater(fastest, fabsf(angles[frame * width] - angles[(frame - 1) * width]));
        }
        if (fastest <= step) {
            continue;
        }
        above[0] = below[0] = angles[0];
        for (ptrdiff_t frame = 1; frame < frames; frame++) {
            above[frame] = greater(angles[frame * width], above[frame - 1] - step);
            below[frame] = lesser(angles[frame * width], below[frame - 1] + step);
        }
        for (ptrdiff_t frame = frames - 1; frame >= 0; frame--) {
            if (frame + 1 < frames) {
                above[frame] = greater(above[frame], above[frame + 1] - step);
                below[frame] = lesser(below[frame], below[frame + 1] + step);
            }
            course->chosen[frame] |= above[frame] > below[frame];
            angles[frame * width] = (above[frame] + below[frame]) / 2;
        }
    }
    for (ptrdiff_t frame = 0; frame < frames; frame++) {
        if (course->chosen[frame]) {
            course->chosen[count++] = frame;
        }
    }
    return count;
}
