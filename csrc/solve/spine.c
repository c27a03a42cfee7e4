/* Spines and necks of unequal bone counts: each target bone samples the source's chain at its own
 * share of the chain's length, between the two source bones around that share. */
#include "solve/planner.h"

typedef struct {
    const hr_body *body;
    hr_chain span;
    int32_t end; /* the joint at share 1 */
    double bias; /* where along its own segment a bone is sampled */
    double length;
} chain;

static double segment_length(const chain *links, int at) {
    int32_t next = at + 1 < links->span.count ? links->span.bone[at + 1] : links->end;
    return hr_distance(links->body->rest[links->span.bone[at]].position,
                       links->body->rest[next].position);
}

static chain measure_chain(const hr_canonical *canonical, hr_chain span) {
    const int32_t *after = span.bone + span.count;
    int32_t end = after < canonical->trunk + canonical->trunk_count ? after[0] : after[-1];
    chain links = {canonical->body, span, end, canonical->preset->sampled_share, 0};
    for (int at = 0; at < span.count; at++) {
        links.length += segment_length(&links, at);
    }
    return links;
}

static double share(const chain *links, int at) {
    double length = links->bias * segment_length(links, at);
    for (int below = 0; below < at; below++) {
        length += segment_length(links, below);
    }
    return links->length > HR_NEGLIGIBLE * links->body->leg_length ? length / links->length : 0;
}

static hr_term sample(hr_planner *planner, const chain *source, double wanted, hr_mode mode,
                      int32_t target_bone) {
    const double tie = 1e-6; /* so that rounding does not choose between coincident joints */
    int upper = 0;
    while (upper + 1 < source->span.count && share(source, upper) < wanted - tie) {
        upper++;
    }
    hr_term above = hr_transfer(planner, mode, source->span.bone[upper], target_bone);
    double high = share(source, upper);
    if (upper == 0 || high <= wanted + tie) {
        return above;
    }
    hr_term below = hr_transfer(planner, mode, source->span.bone[upper - 1], target_bone);
    double low = share(source, upper - 1);
    hr_compiler *compiler = &planner->compiler;
    hr_op part = {.code = planner->preset->interpolation,
                  .a = hr_emit_value(compiler, hr_relative(compiler, below, above)),
                  .k = {(float)((wanted - low) / (high - low))}};
    return hr_append(compiler, below, hr_emit(compiler, part));
}

static int role_of(const hr_body *body, int32_t bone) {
    int role = HR_HEAD;
    while (role >= 0 && body->rig.bone[role] != bone) {
        role--;
    }
    return role;
}

static bool correspond(const chain *source, const chain *target) {
    bool same = source->span.count == target->span.count;
    for (int at = 0; same && at < source->span.count; at++) {
        same = role_of(source->body, source->span.bone[at]) ==
               role_of(target->body, target->span.bone[at]);
    }
    return same;
}

static void plan_chain(hr_planner *planner, hr_chain source_links, hr_chain target_links) {
    if (source_links.count == 0 || target_links.count == 0) {
        return;
    }
    chain source = measure_chain(&planner->source, source_links);
    chain target = measure_chain(&planner->target, target_links);
    bool one_to_one = correspond(&source, &target);
    hr_mode mode = HR_NO_MODE; /* an unmapped bone shares the mode of the role below it */
    for (int at = 0; at < target_links.count; at++) {
        int32_t bone = target_links.bone[at];
        int role = role_of(target.body, bone);
        if (role >= 0) {
            mode = hr_choose_mode(planner, role);
        }
        if (role >= 0 && !one_to_one) {
            hr_mode forced = planner->preset->interpolated_mode;
            mode = forced == HR_NO_MODE ? mode : forced;
            planner->plan->mode[role] = mode;
            planner->plan->reason[role] = HR_BY_INTERPOLATION;
        }
        hr_drive_bone(planner, bone,
                      one_to_one ? hr_transfer(planner, mode, source_links.bone[at], bone)
                                 : sample(planner, &source, share(&target, at), mode, bone));
    }
}

void hr_plan_spine_and_neck(hr_planner *planner) {
    plan_chain(planner, planner->source.spine, planner->target.spine);
    plan_chain(planner, planner->source.neck, planner->target.neck);
}
