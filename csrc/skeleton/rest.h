#pragma once

#include "skeleton/body.h"

/* Brings `body->rest` into a T-pose with palms down and legs straight down. */
void hr_normalize_rest(hr_body *body, hr_rest_rules rules);
