#include "python/binding.h"

PyMethodDef hr_solve_methods[] = {{0}};
