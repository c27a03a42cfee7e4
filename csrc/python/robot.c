#include "python/binding.h"

#include "robot/robot.h"

/* A table whose rows are structs of four-byte fields, passed as (rows, fields) int32. */
static const void *table(hr_call *call, const char *name, size_t row_bytes, int32_t *count) {
    const void *rows = hr_array(call, name, NPY_INT32, HR_SHAPE(HR_ANY_SIZE, row_bytes / 4));
    *count = rows ? (int32_t)call->shape[0] : 0;
    return rows;
}

static bool within(int32_t index, int32_t count) {
    return index >= 0 && index < count;
}

static bool indices_are_sound(const hr_robot *robot, int32_t balls, int32_t stand_in_bones) {
    int32_t nodes = robot->nodes;
    bool sound = nodes >= 4 && robot->capsule_count >= nodes && within(robot->pelvis, nodes) &&
                 within(robot->feet[0], nodes) && within(robot->feet[1], nodes) &&
                 within(robot->root_follows, stand_in_bones);
    for (int32_t i = 0; i < nodes; i++) {
        const hr_hinge *hinge = &robot->hinges[i];
        sound &= (i == 0 || within(hinge->parent, i)) && within(hinge->part, HR_ROBOT_PARTS) &&
                 within(hinge->bone, robot->bones) && hinge->chest < nodes;
    }
    for (int32_t i = 0; i < robot->aim_count; i++) {
        sound &= within(robot->aims[i].node, nodes) && within(robot->aims[i].bone, stand_in_bones);
    }
    for (int32_t i = 0; i < robot->hull_count; i++) {
        const hr_hull *hull = &robot->hulls[i];
        sound &= within(hull->bound.node, nodes) && within(hull->first, balls) &&
                 within(hull->end, balls + 1);
    }
    for (int32_t i = 0; i < robot->capsule_count; i++) {
        sound &= within(robot->capsules[i].node, nodes);
    }
    for (int32_t i = 0; i < robot->pair_count; i++) {
        const hr_capsule_pair *pair = &robot->pairs[i];
        int32_t capsules = pair->end ? nodes : robot->capsule_count;
        sound &= within(pair->first, capsules) && within(pair->second, capsules) &&
                 within(pair->end, robot->pair_count + 1) && within(pair->start, pair->end + 1);
    }
    for (int32_t i = 0; i < 2 * HR_SOLE_BALLS; i++) {
        sound &= within(robot->soles[i].node, nodes);
    }
    return sound;
}

HR_FUNCTION(drive_robot, hr_call *call) {
    hr_robot robot = {0};
    int32_t balls = 0, soles = 0;
    robot.hinges = table(call, "hinges", sizeof(hr_hinge), &robot.nodes);
    robot.aims = table(call, "aims", sizeof(hr_aim), &robot.aim_count);
    robot.balls = table(call, "balls", sizeof(hr_robot_ball), &balls);
    robot.hulls = table(call, "hulls", sizeof(hr_hull), &robot.hull_count);
    robot.capsules = table(call, "capsules", sizeof(hr_robot_capsule), &robot.capsule_count);
    robot.pairs = table(call, "pairs", sizeof(hr_capsule_pair), &robot.pair_count);
    robot.soles = table(call, "soles", sizeof(hr_robot_ball), &soles);
    robot.rest = hr_array(call, "rest", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, HR_POSE_WIDTH));
    robot.bones = (int32_t)call->shape[0];
    robot.pelvis = (int32_t)hr_integer(call, "pelvis", 0, INT32_MAX);
    robot.feet[0] = (int32_t)hr_integer(call, "left_foot", 0, INT32_MAX);
    robot.feet[1] = (int32_t)hr_integer(call, "right_foot", 0, INT32_MAX);
    robot.root_follows = (int32_t)hr_integer(call, "root_follows", 0, INT32_MAX);
    hr_quat turn = hr_rotation(call, "root_turn");
    memcpy(robot.root_turn, (float[]){(float)turn.x, (float)turn.y, (float)turn.z, (float)turn.w},
           sizeof robot.root_turn);
    robot.leg = (float)hr_positive(call, "leg");

    hr_robot_job job = {0};
    job.stand_in =
        hr_array(call, "stand_in", NPY_FLOAT32, HR_SHAPE(HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH));
    job.frames = call->shape[0];
    job.stand_in_bones = (int32_t)call->shape[1];
    job.contacts = hr_array(call, "contacts", NPY_BOOL, HR_SHAPE(job.frames, HR_FOOT_CONTACTS));
    job.fps = (float)hr_positive(call, "fps");
    job.has_floor = hr_flag(call, "has_floor");
    job.poses = hr_writable_array(call, "poses", NPY_FLOAT32,
                                  HR_SHAPE(job.frames, robot.bones, HR_POSE_WIDTH));
    hr_backend backend = hr_chosen_backend(call);
    if (call->failed || !hr_require(call,
                                    soles == 2 * HR_SOLE_BALLS &&
                                        indices_are_sound(&robot, balls, job.stand_in_bones),
                                    "an index of the robot is out of range")) {
        return NULL;
    }
    PyObject *scratch =
        hr_kept_scratch(call, (npy_intp)(hr_robot_scratch_bytes(&robot, &job) + HR_ALIGNMENT));
    if (scratch && job.frames > 0) {
        void *memory = hr_aligned(PyArray_DATA((PyArrayObject *)scratch));
        HR_RUN(call, HR_PICK_KERNEL(hr_drive_robot, backend)(&robot, &job, memory));
    }
    return scratch;
}

const hr_exports hr_robot_exports = {
    .functions = (PyMethodDef[]){HR_METHOD(drive_robot), {0}},
    .constants = (hr_constant[]){HR_NUMBER(ROBOT_SEEDS), HR_NUMBER(SOLE_BALLS), {0}},
};
