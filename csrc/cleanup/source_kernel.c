/* The one pass over the source: forward kinematics of its feet, hips and hands, into tracks. */
#include "cleanup/block.h"

static bool is_plain(const hr_pose_array *view) {
    uintptr_t bits =
        (uintptr_t)view->data | (uintptr_t)view->stride[0] | (uintptr_t)view->bone_stride;
    return !view->is_double && view->number_stride == sizeof(float) && bits % sizeof(float) == 0;
}

/* For any layout. Lanes past the clip's end repeat its last frame. */
static hr_placed gather_local(const hr_pose_array *view, ptrdiff_t first, int32_t bone) {
    float staged[HR_LANES][HR_POSE_WIDTH];
    for (int lane = 0; lane < HR_LANES; lane++) {
        ptrdiff_t frame = first + lane < view->extent[0] ? first + lane : view->extent[0] - 1;
        const char *pose = hr_view_at(view, frame, bone);
        for (int number = 0; number < HR_POSE_WIDTH; number++) {
            staged[lane][number] = (float)hr_view_number(view, pose, number);
        }
    }
    return hr_load_local(staged[0], HR_POSE_WIDTH);
}

/* Returns the lanes in which every pose is sound. */
static hr_mask place_source(const hr_work *work, ptrdiff_t first) {
    const hr_pose_array *view = &work->job->source;
    const hr_bone_set *set = &work->plan->source.set;
    bool plain = is_plain(view) && first + HR_LANES <= view->extent[0];
    ptrdiff_t stride = view->stride[0] / (ptrdiff_t)sizeof(float);
    hr_placed *world = work->world;
    hr_lanes extent = hr_splat(0);
    world[0] = hr_world_slot(set);
    for (int32_t slot = 1; slot < set->count; slot++) {
        int32_t bone = set->slots[slot].bone;
        hr_fetch_bone(hr_view_at(view, first, bone), view->stride[0]);
        hr_placed local = plain
                              ? hr_load_local((const float *)hr_view_at(view, first, bone), stride)
                              : gather_local(view, first, bone);
        local.rotation = hr_quats_normalize(local.rotation);
        world[slot] = hr_place_child(set, world[set->slots[slot].parent], local);
        extent += hr_vecs_dot(world[slot].position, world[slot].position) +
                  hr_abs(world[slot].rotation.w);
    }
    return hr_less(extent, hr_splat(HR_FARTHEST * HR_FARTHEST * (float)set->count));
}

static void trace_foot(const hr_foot *foot, const hr_placed *world, const hr_foot_tracks *tracks,
                       ptrdiff_t frame) {
    for (int end = 0; end < HR_FOOT_ENDS; end++) {
        hr_vecs point = hr_point_on(world[foot->end[end].slot], foot->end[end].offset);
        hr_store_vecs(tracks->end[end], frame, point);
    }
    hr_quats undo = hr_quats_mul(hr_quats_splat(foot->rest),
                                 hr_quats_inverse(world[foot->end[HR_HEEL].slot].rotation));
    hr_vecs up = hr_quats_rotate(undo, hr_vecs_splat(HR_AXIS_Y));
    hr_store(tracks->tilt_x + frame, hr_select(hr_less(up.y, hr_splat(0)), hr_splat(2), up.x));
    hr_store(tracks->tilt_z + frame, up.z);
}

static void trace_trunk(const hr_work *work, const hr_placed *world, ptrdiff_t frame) {
    const hr_source_plan *plan = &work->plan->source;
    hr_vecs left = world[plan->thigh[HR_LEFT]].position;
    hr_vecs right = world[plan->thigh[HR_RIGHT]].position;
    hr_vecs hips = hr_vecs_scale(hr_vecs_add(left, right), hr_splat(0.5f));
    hr_lanes lowest = hips.y - HR_TRUNK_RADIUS;
    for (int32_t prop = 0; prop < plan->props; prop++) {
        lowest = hr_min(lowest, world[plan->prop[prop]].position.y - plan->prop_radius[prop]);
    }
    hr_store_vecs(work->tracks.hips, frame, hips);
    hr_store(work->tracks.lowest + frame, lowest);
}

static void trace_hands(const hr_work *work, const hr_placed *world, ptrdiff_t frame) {
    const hr_point *palm = work->plan->source.palm;
    hr_placed left = world[palm[HR_LEFT].slot], right = world[palm[HR_RIGHT].slot];
    hr_vecs gap = hr_vecs_sub(hr_point_on(left, palm[HR_LEFT].offset),
                              hr_point_on(right, palm[HR_RIGHT].offset));
    hr_vecs wrists = hr_vecs_sub(left.position, right.position);
    hr_lanes nearest = hr_sqrt(hr_min(hr_vecs_dot(gap, gap), hr_vecs_dot(wrists, wrists)));
    hr_store_vecs(work->tracks.gap, frame, gap);
    hr_store(work->tracks.nearness + frame, hr_faded(nearest, HR_HANDS_NEAR));
    hr_store(work->tracks.touch + frame, hr_faded(nearest, HR_HANDS_TOUCH));
}

static ptrdiff_t first_clear_lane(hr_mask mask) {
    int32_t lanes[HR_LANES];
    memcpy(lanes, &mask, sizeof lanes);
    ptrdiff_t lane = 0;
    while (lane < HR_LANES - 1 && lanes[lane]) {
        lane++;
    }
    return lane;
}

ptrdiff_t HR_KERNEL(hr_trace_source)(hr_work *work) {
    for (ptrdiff_t frame = 0; frame < work->frames; frame += HR_LANES) {
        hr_mask sound = place_source(work, frame);
        if (hr_any(~sound)) {
            return frame + first_clear_lane(sound);
        }
        for (int side = 0; side < HR_SIDES; side++) {
            trace_foot(&work->plan->source.foot[side], work->world, &work->tracks.foot[side],
                       frame);
        }
        trace_trunk(work, work->world, frame);
        if (work->plan->passes & HR_PASS_HANDS) {
            trace_hands(work, work->world, frame);
        }
    }
    return -1;
}
