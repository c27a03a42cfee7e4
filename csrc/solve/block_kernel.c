/* No lane ever reads another, so a frame's result does not depend on the block that it is in. */
#include "solve/block.h"

#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"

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

HR_INLINE hr_mask norm_in_range(hr_lanes squared_norm) {
    return hr_less(hr_splat(HR_SMALLEST_SQUARED_NORM), squared_norm) &
           hr_less(squared_norm, hr_splat(HR_LARGEST_SQUARED_NORM));
}

HR_INLINE hr_mask position_in_range(hr_vecs v) {
    return hr_less(hr_abs(v.x) + hr_abs(v.y) + hr_abs(v.z), hr_splat(HR_LARGEST_POSITION));
}

HR_INLINE hr_mask all_lanes(void) {
    return hr_less(hr_splat(0), hr_splat(1));
}

/* One bone's share of the upcoming rows, so that fetching is spread over the whole block. */
HR_INLINE void prefetch_share(const char *upcoming, int32_t bone) {
#if HR_LANES > 1
    const ptrdiff_t share = sizeof(float) * HR_LANES * HR_POSE_WIDTH;
    for (ptrdiff_t line = 0; upcoming && line < share; line += HR_ALIGNMENT) {
        __builtin_prefetch(upcoming + bone * share + line, 0, 2);
    }
#else
    (void)upcoming;
    (void)bone;
#endif
}

/* The frames of a block that fit the lanes at once. */
typedef struct {
    const float *input;
    ptrdiff_t input_stride;
    float *output;
    ptrdiff_t output_stride;
    hr_quats *registers;
    const char *upcoming;
} pass;

HR_INLINE hr_mask load_rotations(const hr_program *program, pass at) {
    hr_mask valid = all_lanes();
    for (int32_t bone = 0, bones = program->source_bones; bone < bones; bone++) {
        prefetch_share(at.upcoming, bone);
        hr_quats q = hr_load_rotations(at.input + (ptrdiff_t)bone * HR_POSE_WIDTH, at.input_stride);
        hr_lanes squared_norm = hr_quats_dot(q, q);
        valid &= norm_in_range(squared_norm);
        at.registers[bone] = hr_quats_scale(q, 1.0f / hr_sqrt(squared_norm));
    }
    return valid;
}

HR_INLINE hr_quats run_op(const hr_op *op, pass at, hr_mask *valid) {
    const hr_quats *a = &at.registers[op->a], *b = &at.registers[op->b];
    switch (op->code) {
    case HR_OP_CONSTANT:
        return (hr_quats){hr_splat(op->k[0]), hr_splat(op->k[1]), hr_splat(op->k[2]),
                          hr_splat(op->k[3])};
    case HR_OP_POSITION: {
        hr_vecs position =
            hr_load_positions(at.input + (ptrdiff_t)op->a * HR_POSE_WIDTH, at.input_stride);
        *valid &= position_in_range(position);
        return from_vector(position, hr_splat(0));
    }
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

HR_INLINE void store_outputs(const hr_program *program, pass at) {
    for (const hr_output *output = program->outputs, *end = output + program->output_count;
         output < end; output++) {
        float *pose = at.output + (ptrdiff_t)output->bone * HR_POSE_WIDTH;
        hr_quats rotation = map(output->matrix, at.registers[output->rotation]);
        if (output->position < 0) {
            hr_store_rotations(pose, at.output_stride, rotation);
        } else {
            hr_store_poses(pose, at.output_stride, vector_part(at.registers[output->position]),
                           rotation);
        }
    }
}

HR_INLINE hr_mask solve_pass(const hr_program *program, pass at) {
    hr_mask valid = load_rotations(program, at);
    hr_quats *result = at.registers + program->source_bones;
    for (const hr_op *op = program->ops, *end = op + program->op_count; op < end; op++) {
        *result++ = run_op(op, at, &valid);
    }
    store_outputs(program, at);
    return valid;
}

/* Rotations that are unit to float precision keep their bits. */
HR_INLINE hr_mask copy_pass(const hr_program *program, pass at) {
    hr_mask valid = all_lanes();
    for (int32_t bone = 0, bones = program->source_bones; bone < bones; bone++) {
        prefetch_share(at.upcoming, bone);
        ptrdiff_t column = (ptrdiff_t)bone * HR_POSE_WIDTH;
        hr_vecs position = hr_load_positions(at.input + column, at.input_stride);
        hr_quats q = hr_load_rotations(at.input + column, at.input_stride);
        hr_lanes squared_norm = hr_quats_dot(q, q);
        valid &= norm_in_range(squared_norm) & position_in_range(position);
        hr_mask is_unit = hr_less(hr_abs(squared_norm - 1), hr_splat(2e-6f));
        hr_lanes scale = hr_select(is_unit, hr_splat(1), 1.0f / hr_sqrt(squared_norm));
        hr_store_poses(at.output + column, at.output_stride, position, hr_quats_scale(q, scale));
    }
    return valid;
}

bool HR_KERNEL(hr_solve_block)(const hr_program *program, const hr_block *block) {
    ptrdiff_t output_stride = (ptrdiff_t)program->target_bones * HR_POSE_WIDTH;
    ptrdiff_t row_bytes = (ptrdiff_t)sizeof(float) * HR_POSE_WIDTH * program->source_bones;
    hr_mask valid = all_lanes();
    for (int first = 0; first < HR_MAX_LANES; first += HR_LANES) {
        pass at = {block->input + first * block->input_stride,
                   block->input_stride,
                   block->staged + first * output_stride,
                   output_stride,
                   block->registers,
                   block->upcoming ? block->upcoming + first * row_bytes : NULL};
        valid &= program->copies ? copy_pass(program, at) : solve_pass(program, at);
    }
    return !hr_any(~valid);
}

void HR_KERNEL(hr_stream)(float *to, const float *from, size_t count) {
#if HR_LANES > 1 && defined(__SSE2__)
    if (count == 0) {
        _mm_sfence();
    }
    for (size_t done = 0; done < count;) {
        if ((uintptr_t)(to + done) % sizeof(hr_lanes) != 0 || count - done < HR_LANES) {
            int bits;
            memcpy(&bits, from + done, sizeof bits);
            _mm_stream_si32((int *)(to + done++), bits);
            continue;
        }
        for (; done + HR_LANES <= count; done += HR_LANES) {
#if HR_LANES == 8
            _mm256_stream_ps(to + done, hr_load(from + done));
#else
            _mm_stream_ps(to + done, hr_load(from + done));
#endif
        }
    }
#else
    memcpy(to, from, count * sizeof *to);
#endif
}
