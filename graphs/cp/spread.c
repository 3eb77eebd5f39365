#include "graphs/cp/spread.h"

#include "graphs/tensor.h"

#include <polyad/ranks.h>

polyad_status polyad_spread(polyad_context *context, const polyad_tensor *tensor, const int *grid,
                            struct spread *spread)
{
    POLYAD_TRY(polyad_check_tensor(tensor));
    POLYAD_TRY(polyad_grid_settle(tensor, polyad_context_ranks(context), grid, spread->grid));
    spread->part = *tensor;
    if (polyad_context_ranks(context) == 1 && !has_block(tensor))
        return POLYAD_OK;
    return is_dense(tensor) ? polyad_spread_dense(context, tensor, grid && grid[0], spread)
                            : polyad_spread_entries(context, tensor, spread);
}

void polyad_spread_free(struct spread *spread)
{
    for (int i = 0; i <= POLYAD_MAX_ORDER; i++) {
        polyad_free(spread->arrays[i]);
        spread->arrays[i] = NULL;
    }
    polyad_free(spread->blocks);
    spread->blocks = NULL;
}
