/* Solving the systems of a recommender's rows exactly, a row in each lane. */
#include "backends/cpu/vector/row_lanes.h"

size_t ROW_KERNEL(als_solve_bytes)(const polyad_call *call)
{
    return row_rooms_bytes(((const struct als_arguments *)call->arguments)->rank);
}

static void add_shared_to_lanes(const polyad_view *shared, vector *room)
{
    for (int64_t i = 0; i < shared->rows; i++)
        for (int64_t j = 0; j <= i; j++)
            *room++ += (scalar)((const double *)shared->address)[i * shared->stride + j];
}

static void solve_als_lanes(const polyad_call *call, int64_t first, int count)
{
    const polyad_view *systems = &call->operands[ALS_SYSTEMS];
    const polyad_view *shared = &call->operands[ALS_SHARED];
    int rank = (int)((const struct als_arguments *)call->arguments)->rank;
    vector *room = call->workspace;
    struct als_row rows[VECTOR_LANES];
    vector ridges = {0};
    for (int lane = 0; lane < count; lane++) {
        rows[lane] = als_row_at(call, first + lane);
        ridges[lane] = (scalar)rows[lane].ridge;
    }
    load_lanes(systems, first, room);
    add_shared_to_lanes(shared, room);
    vector largest = cholesky_solve(room, rank, ridges);
    vector least = cholesky_least_pivot(room, rank);
    const vector *solutions = room + TRIANGLE(rank);
    for (int lane = 0; lane < count; lane++) {
        if (cholesky_is_clear(least[lane], largest[lane], rows[lane].ridge)) {
            als_store(&rows[lane], (const scalar *)solutions + lane, VECTOR_LANES, solutions[rank][lane]);
        } else {
            rows[lane].tally[TALLY_UNCLEAR]++;
            als_solve_carefully(&rows[lane], row_at(systems, first + lane), shared->address,
                                shared->rows ? shared->stride : 0, careful_room(room, rank));
        }
    }
}

polyad_status ROW_KERNEL(als_solve)(const polyad_call *call)
{
    int64_t rows = call->operands[ALS_FACTOR].rows;
    unsigned mode = flush_subnormals();
    for (int64_t first = 0; first < rows; first += VECTOR_LANES)
        solve_als_lanes(call, first, rows - first < VECTOR_LANES ? (int)(rows - first) : VECTOR_LANES);
    restore_subnormals(mode);
    return POLYAD_OK;
}
