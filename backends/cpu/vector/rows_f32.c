#define SCALAR float
#define TYPE f32
#include "backends/cpu/vector/row_kernels.h"
