#include "backends/kernels/dialect.h"

#include "backends/kernels/inverse.cl"
#include "backends/kernels/mttkrp.cl"
#include "backends/kernels/small.cl"
#include "backends/kernels/sums.cl"
#include "backends/kernels/tall.cl"

/* clang-format off */
#include "backends/team/block.h"
#include "backends/kernels/team.cl"
#include "backends/team/factor.h"
#include "backends/team/cholesky.h"
#include "backends/team/reveal.h"
#include "backends/team/solve.h"
#include "backends/kernels/qr.cl"
/* clang-format on */
