#include "python/binding.h"

PyMethodDef hr_positions_methods[] = {{0}};
