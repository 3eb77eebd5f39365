#define SCALAR double
#define TYPE f64
#include "backends/cpu/vector/row_kernels.h"
