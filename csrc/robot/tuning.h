/* One set of weights for every robot. A limb's direction weighs 1 per square radian, and places
 * are weighed per square leg. */
#pragma once

#define HR_PATH_WEIGHT 1.0f     /* the hips over their path */
#define HR_HEIGHT_WEIGHT 0.3f   /* weak, so that the feet and the floor decide the height */
#define HR_PLANTED_WEIGHT 300.f /* a planted sole's pivot */
#define HR_AIRBORNE_WEIGHT 1.0f /* the same in the air */
#define HR_LEVEL_GAIN 8.0f      /* how much more a foot's axes weigh while it is flat */
#define HR_FLOOR_WEIGHT 70.f    /* each point under the floor */
#define HR_COLLISION_WEIGHT 80.f
#define HR_HARDENING 5.0f       /* times that, once it is deep */
#define HR_PROP_SHARE 0.1f      /* of the floor's push on an arm, which the chest gets too */
#define HR_IDLE_WEIGHT 0.001f   /* settles the hinges that nothing else decides */
#define HR_STEADY_WEIGHT 0.004f /* toward the pass before; calms a hinge in gimbal lock */

/* How readily a part gives way in a collision, against 1 for a leg in the air. */
#define HR_PLANTED_FREEDOM 0.01f
#define HR_TRUNK_FREEDOM 0.5f
#define HR_ARM_FREEDOM 1e5f

/* For each pass: its most iterations, its damping, and the radians of one step. The damping rises,
 * so that the last passes serve only the stiff springs and keep the smoothness that they find.
 * Steps among obstacles are short, or neighbouring frames would jump to different ways round. */
#define HR_SEED_EFFORT 4, 0.01f, 0.7f
#define HR_FOLLOW_EFFORT 2, 0.01f, 0.7f
#define HR_AVOID_EFFORT 3, 0.15f, 0.15f
#define HR_TOUCH_EFFORT 2, 0.15f, 0.15f
#define HR_FINISH_EFFORT 4, 0.8f, 0.06f
#define HR_SLOW_EFFORT 2, 1.0f, 0.3f
#define HR_SLOW_ROUNDS 6
#define HR_SETTLED_STEP 0.025f
#define HR_CALM_S 0.045f /* over which the corrections are smoothed between passes */

#define HR_CUSHION 0.009f /* capsules this near already resist, so that they do not bounce */
#define HR_FLOOR_CUSHION 0.01f
#define HR_LONGEST_PUSH 0.1f    /* in one iteration */
#define HR_DEEPEST 0.01f        /* what sinks further is lifted out */
#define HR_LONGEST_TRAVEL 100.f /* an odometer starts again before it loses precision */

#define HR_KEY_SPACING_S 0.27f /* between the frames at which the seeds are tried */
#define HR_CLEARLY 1.001f      /* slower than its neighbours, and not by rounding */
#define HR_SWITCH_COST 0.2f    /* per square radian between such frames */

#define HR_CONTACT_RAMP_S 0.1f
#define HR_PIVOT_SOFTNESS 0.008f /* sole points this far above the lowest share its load */
#define HR_BIG_TOE_GAIN 2.0f
#define HR_HIGHEST_PLANT 0.25f   /* a foot further above the floor stands on something else */
#define HR_PLANT_FADE 0.05f      /* this far below that, it is wholly brought down */
#define HR_PLANTED_MEMORY_S 2.0f /* how long a planted foot resists the source's drift */
#define HR_SWING_MEMORY_S 0.06f
#define HR_HEADING_MEMORY_S 0.6f
#define HR_SLOWEST_SPIN 1.0f /* radians a second; a planted foot that turns faster means to */
#define HR_BELT_MEMORY_S 0.5f
#define HR_BELT_DOUBT_S 0.3f /* a contact this short is half believed */
#define HR_SLOWEST_RIDE 0.2f /* legs a second; a slower steady slip is no belt */
