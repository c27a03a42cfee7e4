#include "python/binding.h"

PyMethodDef hr_cleanup_methods[] = {{0}};
