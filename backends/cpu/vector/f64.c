#define SCALAR double
#define TYPE f64
#define HAS_INVERSE
#include "backends/cpu/vector/kernels.h"
