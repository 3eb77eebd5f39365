typedef double scalar;
#define NAMED(name) mock_f64_##name
#include "tests/backends/mock_cuda/kernels.h"
