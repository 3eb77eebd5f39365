#include "backends/kernels/dialect.h"

#include "backends/kernels/inverse.cl"
#include "backends/kernels/mttkrp.cl"
#include "backends/kernels/row_method.cl"
#include "backends/kernels/rows.cl"
#include "backends/kernels/small.cl"
#include "backends/kernels/sums.cl"
#include "backends/kernels/tall.cl"
