#define SCALAR float
#define TYPE f32
#include "backends/cpu/vector/qr_kernels.h"
