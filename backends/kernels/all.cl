#include "backends/kernels/dialect.h"

#include "backends/kernels/dense.cl"
#include "backends/kernels/inverse.cl"
#include "backends/kernels/mttkrp.cl"
#include "backends/kernels/small.cl"
#include "backends/kernels/sums.cl"
#include "backends/kernels/tall.cl"

#include "backends/kernels/solvers/team.cl"

#include "backends/kernels/solvers/admm.cl"
#include "backends/kernels/solvers/bpp.cl"
#include "backends/kernels/solvers/hals.cl"
#include "backends/kernels/solvers/mu.cl"
#include "backends/kernels/solvers/nesterov.cl"
#include "backends/kernels/solvers/update.cl"

/* clang-format off */
#include "backends/kernels/row_method.cl"
#include "backends/kernels/row_cholesky.cl"
#include "backends/kernels/rows.cl"
#include "backends/kernels/row_variants.cl"
#include "backends/kernels/als_method.cl"
#include "backends/kernels/als.cl"

#include "backends/team/block.h"
#include "backends/kernels/team.cl"
#include "backends/team/factor.h"
#include "backends/team/cholesky.h"
#include "backends/team/reveal.h"
#include "backends/team/solve.h"
#include "backends/kernels/qr.cl"
/* clang-format on */
