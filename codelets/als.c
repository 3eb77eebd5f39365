#include "codelets/als.h"

#include "codelets/padded.h"

#include <math.h>

static polyad_status check_common(const polyad_call *call)
{
    const struct als_arguments *given = call->arguments;
    const polyad_view *factor = &call->operands[ALS_FACTOR];
    if (given->rank < 1 || !(given->lambda >= 0 && isfinite(given->lambda)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected a rank, and a lambda that is finite and not negative");
    POLYAD_TRY(polyad_expect_padded(call, ALS_FACTOR));
    int64_t columns = polyad_padded_columns(given->rank + given->targets.offset, factor->type);
    POLYAD_TRY(polyad_expect(call, ALS_FACTOR, factor->type, -1, columns));
    POLYAD_TRY(polyad_expect(call, ALS_TALLY, POLYAD_F64, 1, TALLY_COLUMNS));
    POLYAD_TRY(polyad_expect(call, ALS_ENDS, POLYAD_I32, factor->rows, 1));
    return polyad_expect(call, ALS_SHARED, POLYAD_F64, given->targets.implicit ? given->rank : 0, columns);
}

static polyad_status check_solve(const polyad_call *call)
{
    POLYAD_TRY(check_common(call));
    const struct als_arguments *given = call->arguments;
    return polyad_expect_systems(call, ALS_SYSTEMS, given->rank, call->operands[ALS_FACTOR].rows);
}

static polyad_cost solve_cost(const polyad_call *call)
{
    const polyad_view *systems = &call->operands[ALS_SYSTEMS];
    double rank = (double)((const struct als_arguments *)call->arguments)->rank;
    return (polyad_cost){.flops = (double)systems->rows * rank * (rank * rank / 2 + 20 * rank + 100)};
}

const polyad_codelet polyad_codelet_als_solve = {.name = "als solve",
                                                 .parameters = {{"factor", POLYAD_UPDATE},
                                                                {"tally", POLYAD_UPDATE},
                                                                {"ends", POLYAD_READ},
                                                                {"shared", POLYAD_READ},
                                                                {"systems", POLYAD_READ}},
                                                 .argument_bytes = sizeof(struct als_arguments),
                                                 .check = check_solve,
                                                 .cost = solve_cost};

static polyad_status check_cg(const polyad_call *call)
{
    POLYAD_TRY(check_common(call));
    const struct als_arguments *given = call->arguments;
    const polyad_view *factor = &call->operands[ALS_FACTOR];
    if (given->steps < 0 || given->team < 1 || given->team > 128 || (given->team & (given->team - 1)) != 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected steps, and a team of a power of two up to 128");
    POLYAD_TRY(polyad_expect(call, ALS_ENTRIES, POLYAD_I32, -1, entry_bytes(als_entry_format(factor->type), 1) / 4));
    return polyad_expect(call, ALS_FIXED, factor->type, -1, factor->columns);
}

static polyad_cost cg_cost(const polyad_call *call)
{
    const polyad_view *fixed = &call->operands[ALS_FIXED];
    double passes = ((const struct als_arguments *)call->arguments)->steps + 1;
    double entries = (double)call->operands[ALS_ENTRIES].rows;
    double shared_rows = (double)call->operands[ALS_FACTOR].rows * (double)call->operands[ALS_SHARED].rows;
    double row_bytes = (double)fixed->columns * (double)polyad_type_size(fixed->type);
    return (polyad_cost){.flops = passes * (4 * entries + 2 * shared_rows) * (double)fixed->columns,
                         .fetched_bytes =
                             entries * (MTTKRP_ENTRY_COST + polyad_fetch_cost((double)fixed->rows, row_bytes))};
}

const polyad_codelet polyad_codelet_als_cg = {.name = "als cg",
                                              .parameters = {{"factor", POLYAD_UPDATE},
                                                             {"tally", POLYAD_UPDATE},
                                                             {"ends", POLYAD_READ},
                                                             {"shared", POLYAD_READ},
                                                             {"entries", POLYAD_READ},
                                                             {"fixed", POLYAD_READ}},
                                              .argument_bytes = sizeof(struct als_arguments),
                                              .check = check_cg,
                                              .cost = cg_cost};
