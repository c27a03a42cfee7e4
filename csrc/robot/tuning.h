/* One set of weights for every robot. A limb's direction weighs 1 per square radian, and places
 * are weighed per square leg. */
#pragma once

#define HR_PATH_WEIGHT 1.0f     /* the hips over their path */
#define HR_HEIGHT_WEIGHT 0.3f   /* weak, so that the feet and the floor decide the height */
#define HR_PLANTED_WEIGHT 300.f /* a planted sole's pivot */
#define HR_AIRBORNE_WEIGHT 1.0f /* the same in the air */
#define HR_LEVEL_GAIN 8.0f      /* how much more a foot's axes weigh while it is flat */
#define HR_FLOOR_WEIGHT 70.f
#define HR_COLLISION_WEIGHT 200.f
#define HR_PROP_SHARE 0.1f      /* of the floor's push on an arm, which the chest gets too */
#define HR_IDLE_WEIGHT 0.001f   /* settles the hinges that nothing else decides */
#define HR_STEADY_WEIGHT 0.004f /* toward the neighbouring frames; calms a hinge in gimbal lock */

#define HR_SEED_ITERATIONS 5
#define HR_FOLLOW_ITERATIONS 2
#define HR_TOUCH_ITERATIONS 2
#define HR_TOUCH_ROUNDS 1
#define HR_AVOID_ITERATIONS 3
#define HR_AVOID_DAMPING 0.1f
#define HR_BIG_TOE_GAIN 2.0f
#define HR_FINISH_ITERATIONS 3
#define HR_SLOW_ROUNDS 6
#define HR_SLOW_ITERATIONS 2
#define HR_DAMPING 0.01f
#define HR_TOUCH_DAMPING 0.15f
#define HR_FINISH_DAMPING 1.0f
#define HR_TOUCH_STEP 0.3f
#define HR_CALM_S 0.04f
#define HR_LONGEST_LIFT 0.1f

#define HR_LARGEST_STEP 0.7f /* radians in one iteration */
#define HR_SETTLED_STEP 0.01f
#define HR_CUSHION 0.015f     /* capsules this near already resist, so that they do not bounce */
#define HR_LONGEST_PUSH 0.06f /* in one iteration */
#define HR_FLOOR_CUSHION 0.01f
#define HR_LONGEST_TRAVEL 100.f /* an odometer starts again before it loses precision */
#define HR_DEEPEST 0.01f        /* what sinks further is lifted out */

#define HR_KEY_SPACING_S 0.2f /* between the frames at which the seeds are tried */
#define HR_CLEARLY 1.001f     /* slower than its neighbours, and not by rounding */
#define HR_SWITCH_COST 0.2f   /* per square radian between such frames */

#define HR_CONTACT_RAMP_S 0.1f
#define HR_PIVOT_SOFTNESS 0.008f /* sole points this far above the lowest share its load */
#define HR_HIGHEST_PLANT 0.2f    /* a foot further above the floor stands on something else */
#define HR_PLANTED_MEMORY_S 2.0f /* how long a planted foot resists the source's drift */
#define HR_SWING_MEMORY_S 0.06f
#define HR_HEADING_MEMORY_S 0.6f
#define HR_SLOWEST_SPIN 1.0f /* radians a second; a planted foot that turns faster means to */
