/* The clean-up's passes, in the order in which they run. pass.h says what a pass is.
 *
 * A row holds the name of the pass, whose file is passes/NAME_kernel.c; the switch that asks for
 * it; and the sweep over the target in which it edits. A pass that has to measure the edits of
 * another stands below it, and edits in a later sweep. */
#pragma once

#define HR_PASS_TABLE(ROW)                                                                         \
    ROW(trace, "source", 0)                                                                        \
    ROW(speeds, "source", 0)                                                                       \
    ROW(standing, "source", 0)                                                                     \
    ROW(floor, "source", 0)                                                                        \
    ROW(contacts, "source", 0)                                                                     \
    ROW(markers, "markers", 0)                                                                     \
    ROW(soles, "soles", 0)                                                                         \
    ROW(ground, "ground", 1)                                                                       \
    ROW(level, "level", 1)                                                                         \
    ROW(pins, "feet", 0)                                                                           \
    ROW(legs, "feet", 1)                                                                           \
    ROW(feet, "feet", 1)                                                                           \
    ROW(hands, "hands", 1)                                                                         \
    ROW(clearances, "supports", 0)                                                                 \
    ROW(supports, "supports", 2)                                                                   \
    ROW(bearing, "supports", 2)                                                                    \
    ROW(touches, "collisions", 0)                                                                  \
    ROW(collisions, "collisions", 3)                                                               \
    ROW(twist, "twist", 3)                                                                         \
    ROW(root, "root", 3)

#define HR_PASS_NUMBER(name, switch_name, sweep) HR_PASS_##name,
enum { HR_PASS_TABLE(HR_PASS_NUMBER) HR_PASSES };
