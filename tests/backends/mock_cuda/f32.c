typedef float scalar;
#define NAMED(name) mock_f32_##name
#include "tests/backends/mock_cuda/kernels.h"
