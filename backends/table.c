#include "backends/cpu/backend.h"

const struct backend *const polyad_backends[BACKEND_COUNT] = {[BACKEND_CPU] = &polyad_cpu_backend};
