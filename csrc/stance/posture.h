/* How far one pose is from a neutral stance, measured on joint positions alone. */
#pragma once

#include "stance/samples.h"

/* Angles are in degrees, and those of limbs are the larger of the two sides. */
typedef struct {
    hr_vec up;     /* what the angles are measured from */
    hr_vec facing; /* level and of unit length, or zero */
    double size;   /* along the bones, from the ankles to the head joint */
    double leg_length;
    double lean;        /* the trunk from up */
    double skew;        /* the trunk's sideways lean, or the shoulder line from the hip line */
    double thigh_swing; /* from straight down, forward or back */
    double thigh_splay; /* the same, sideways */
    double knee_bend;
    double foot_swing;    /* the foot from forward */
    double leg_asymmetry; /* a segment from the mirror image of its partner */
    double arm_swing;     /* an arm segment from straight out */
    double arm_lift;      /* an upper arm from straight down */
    double elbow_bend;
    double arm_asymmetry;
    double limb_spread; /* the limbs' segments from one common line */
} hr_posture;

/* `up` is a unit vector, or zero for the coordinate axis nearest to the body's own. */
hr_posture hr_measure_posture(hr_posed posed, hr_vec up);

/* The mean turn of the body's joints from one pose to another, in degrees. */
double hr_measure_step(hr_posed from, hr_posed to);
