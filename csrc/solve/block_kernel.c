/* No lane ever reads another, so a frame's result does not depend on the block that it is in. */
#include "solve/block.h"

#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"
#include "solve/lanes_traffic.h"

/* A squared norm this close to 1 is unit length to float precision, and is left alone. */
static const float UNIT_TOLERANCE = 2e-6f;

HR_INLINE hr_quats map(const float *m, hr_quats q) {
    return (hr_quats){m[0] * q.x + m[1] * q.y + m[2] * q.z + m[3] * q.w,
                      m[4] * q.x + m[5] * q.y + m[6] * q.z + m[7] * q.w,
                      m[8] * q.x + m[9] * q.y + m[10] * q.z + m[11] * q.w,
                      m[12] * q.x + m[13] * q.y + m[14] * q.z + m[15] * q.w};
}

HR_INLINE hr_vecs vector_part(hr_quats q) {
    return (hr_vecs){q.x, q.y, q.z};
}

HR_INLINE hr_quats from_vector(hr_vecs v, hr_lanes w) {
    return (hr_quats){v.x, v.y, v.z, w};
}

HR_INLINE hr_quats short_way(hr_quats q) {
    return (hr_quats){hr_times_sign(q.x, q.w), hr_times_sign(q.y, q.w), hr_times_sign(q.z, q.w),
                      hr_abs(q.w)};
}

HR_INLINE hr_quats nlerp_from_identity(hr_quats q, float share) {
    q = hr_quats_scale(short_way(q), hr_splat(share));
    q.w += 1 - share;
    return hr_quats_normalize(q);
}

HR_INLINE hr_quats slerp_from_identity(hr_quats q, float share) {
    q = short_way(q);
    hr_sin_cos part = hr_sincos(hr_atan2(hr_vecs_length(vector_part(q)), q.w) * share);
    return from_vector(hr_vecs_scale(hr_vecs_unit(vector_part(q)), part.sin), part.cos);
}

/* A half turn has no twist to take out, and stays as it is. */
HR_INLINE hr_quats swing_about_x(hr_quats q) {
    hr_lanes twist = q.w * q.w + q.x * q.x;
    hr_quats swing = {hr_splat(0), q.w * q.y - q.x * q.z, q.w * q.z + q.x * q.y, twist};
    return hr_quats_normalize(hr_quats_select(hr_less(twist, hr_splat(1e-12f)), q, swing));
}

HR_INLINE hr_quats add_angles(hr_quats angles, hr_quats change, float splay_weight) {
    change = short_way(change);
    angles.x += 2 * hr_atan2(change.y, change.w);
    if (splay_weight != 0) {
        angles.y += 2 * splay_weight * hr_atan2(change.z, change.w);
    }
    return angles;
}

HR_INLINE hr_quats from_angles(hr_quats angles, float curl_share, float splay_share) {
    hr_sin_cos curl = hr_sincos(angles.x * (curl_share / 2)),
               splay = hr_sincos(angles.y * (splay_share / 2));
    return (hr_quats){-splay.sin * curl.sin, splay.cos * curl.sin, splay.sin * curl.cos,
                      splay.cos * curl.cos};
}

/* The frames of a block that fit the lanes at once. */
typedef struct {
    hr_mask valid;
    const float *input;
    ptrdiff_t input_stride;
    float *output;
    ptrdiff_t output_stride;
    hr_quats *registers;
    hr_traffic traffic;
    bool normalizes;
} pass;

HR_INLINE hr_vecs load_position(pass *at, int32_t bone) {
    hr_vecs v = hr_load_positions(at->input + (ptrdiff_t)bone * HR_POSE_WIDTH, at->input_stride);
    at->valid &= hr_less(hr_abs(v.x) + hr_abs(v.y) + hr_abs(v.z), hr_splat(HR_LARGEST_POSITION));
    return v;
}

/* A unit rotation gives the same bits whether or not the pass normalises. */
HR_INLINE hr_quats load_rotation(pass *at, int32_t bone) {
    hr_quats q = hr_load_rotations(at->input + (ptrdiff_t)bone * HR_POSE_WIDTH, at->input_stride);
    hr_lanes squared_norm = hr_quats_dot(q, q);
    hr_mask is_unit = hr_less(hr_abs(squared_norm - 1), hr_splat(UNIT_TOLERANCE));
    if (!at->normalizes) {
        at->valid &= is_unit;
        return q;
    }
    at->valid &= hr_less(hr_splat(HR_SMALLEST_SQUARED_NORM), squared_norm) &
                 hr_less(squared_norm, hr_splat(HR_LARGEST_SQUARED_NORM));
    return hr_quats_scale(q, hr_select(is_unit, hr_splat(1), 1.0f / hr_sqrt(squared_norm)));
}

HR_INLINE hr_quats run_op(const hr_op *op, pass *at) {
    const hr_quats *a = &at->registers[op->a], *b = &at->registers[op->b];
    switch (op->code) {
    case HR_OP_CONSTANT:
        return (hr_quats){hr_splat(op->k[0]), hr_splat(op->k[1]), hr_splat(op->k[2]),
                          hr_splat(op->k[3])};
    case HR_OP_POSITION:
        return from_vector(load_position(at, op->a), hr_splat(0));
    case HR_OP_MAP:
        return map(op->k, *a);
    case HR_OP_ADD:
        return hr_quats_add(*a, *b);
    case HR_OP_MULTIPLY:
        return hr_quats_mul(*a, *b);
    case HR_OP_INVERSE:
        return hr_quats_inverse(*a);
    case HR_OP_ROTATE:
        return from_vector(hr_quats_rotate(*a, vector_part(*b)), hr_splat(0));
    case HR_OP_NLERP:
        return nlerp_from_identity(*a, op->k[0]);
    case HR_OP_SLERP:
        return slerp_from_identity(*a, op->k[0]);
    case HR_OP_SWING:
        return swing_about_x(*a);
    case HR_OP_ADD_ANGLES:
        return add_angles(*b, *a, op->k[0]);
    case HR_OP_FROM_ANGLES:
    default:
        return from_angles(*a, op->k[0], op->k[1]);
    }
}

HR_INLINE void solve_pass(const hr_program *program, pass *at) {
    for (const int32_t *bone = program->loads, *end = bone + program->load_count; bone < end;
         bone++) {
        at->registers[*bone] = load_rotation(at, *bone);
        hr_step_traffic(&at->traffic);
    }
    hr_quats *result = at->registers + program->source_bones;
    for (const hr_op *op = program->ops, *end = op + program->op_count; op < end; op++) {
        *result++ = run_op(op, at);
    }
    int32_t source_bones = program->source_bones;
    for (const hr_output *output = program->outputs, *end = output + program->output_count;
         output < end; output++) {
        float *pose = at->output + (ptrdiff_t)output->bone * HR_POSE_WIDTH;
        hr_quats rotation = map(output->matrix, output->rotation < source_bones
                                                    ? load_rotation(at, output->rotation)
                                                    : at->registers[output->rotation]);
        if (output->position < 0) {
            hr_store_rotations(pose, at->output_stride, rotation);
        } else {
            hr_store_poses(pose, at->output_stride, vector_part(at->registers[output->position]),
                           rotation);
        }
        hr_step_traffic(&at->traffic);
    }
}

HR_INLINE void copy_pass(const hr_program *program, pass *at) {
    for (int32_t bone = 0, bones = program->source_bones; bone < bones; bone++) {
        hr_store_poses(at->output + (ptrdiff_t)bone * HR_POSE_WIDTH, at->output_stride,
                       load_position(at, bone), load_rotation(at, bone));
        hr_step_traffic(&at->traffic);
    }
}

bool HR_KERNEL(hr_solve_block)(const hr_program *program, const hr_solve_task *block,
                               const hr_traffic *traffic) {
    pass at = {.input_stride = block->input_stride,
               .output_stride = (ptrdiff_t)program->target_bones * HR_POSE_WIDTH,
               .registers = block->registers,
               .normalizes = block->normalizes,
               .valid = hr_less(hr_splat(0), hr_splat(1)),
               .traffic = *traffic};
    hr_begin_traffic(&at.traffic);
    for (int first = 0; first < block->rows; first += HR_LANES) {
        at.input = block->input + first * at.input_stride;
        at.output = block->output + first * at.output_stride;
        if (program->copies) {
            copy_pass(program, &at);
        } else {
            solve_pass(program, &at);
        }
    }
    hr_end_traffic(&at.traffic);
    return !hr_any(~at.valid);
}

void HR_KERNEL(hr_flush_traffic)(const hr_traffic *traffic) {
    hr_traffic rest = *traffic;
    hr_begin_traffic(&rest);
    hr_end_traffic(&rest);
#if HR_CAN_STREAM
    _mm_sfence();
#endif
}
