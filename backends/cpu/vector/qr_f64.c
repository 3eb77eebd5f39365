#define SCALAR double
#define TYPE f64
#include "backends/cpu/vector/qr_kernels.h"
