#include "python/binding.h"

PyMethodDef hr_stance_methods[] = {{0}};
