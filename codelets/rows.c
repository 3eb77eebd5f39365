#include "codelets/rows.h"

#include "codelets/padded.h"
#include "codelets/update.h"

#include <math.h>

enum {
    /* Keeps the places within a system, and within the room for solving it, in 32 bits. */
    LARGEST_RANK = 1 << 14
};

int64_t polyad_system_columns(int64_t rank, polyad_type type)
{
    return polyad_padded_columns(system_row_start(rank + 1), type);
}

polyad_status polyad_expect_systems(const polyad_call *call, int operand, int64_t rank, int64_t rows)
{
    if (rank < 1 || rank > LARGEST_RANK)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected a rank of 1 to %d", LARGEST_RANK);
    polyad_type type = call->operands[0].type == POLYAD_F32 ? POLYAD_F32 : POLYAD_F64;
    return polyad_expect(call, operand, type, rows, polyad_system_columns(rank, type));
}

static polyad_status check_row_systems(const polyad_call *call)
{
    const struct row_systems_arguments *given = call->arguments;
    POLYAD_TRY(polyad_expect_systems(call, MTTKRP_OUT, given->rank, -1));
    if (call->operand_count > MTTKRP_FACTORS + 1 && (given->targets.offset || given->method != SYSTEMS_IN_REGISTERS))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected one factor");
    int64_t columns = polyad_padded_columns(given->rank + given->targets.offset, call->operands[MTTKRP_OUT].type);
    return polyad_expect_entries(call, &given->format, columns);
}

static polyad_cost row_systems_cost(const polyad_call *call)
{
    const polyad_view *systems = &call->operands[MTTKRP_OUT];
    const polyad_view *factors = &call->operands[MTTKRP_FACTORS];
    double rank = (double)((const struct row_systems_arguments *)call->arguments)->rank;
    double entries = (double)call->operands[MTTKRP_ENTRIES].rows;
    double row_bytes = (double)factors->columns * (double)polyad_type_size(factors->type);
    double entry_cost = MTTKRP_ENTRY_COST;
    for (int i = MTTKRP_FACTORS; i < call->operand_count; i++)
        entry_cost += polyad_fetch_cost((double)call->operands[i].rows, row_bytes);
    return (polyad_cost){.flops = entries * (rank + 8) * (double)factors->columns,
                         .bytes = view_bytes(systems),
                         .fetched_bytes = entries * entry_cost};
}

const polyad_codelet polyad_codelet_row_systems = {.name = "row systems",
                                                   .parameters = {{"systems", POLYAD_WRITE},
                                                                  {"segments", POLYAD_READ},
                                                                  {"entries", POLYAD_READ},
                                                                  {"factor", POLYAD_READ}},
                                                   .variadic = true,
                                                   .argument_bytes = sizeof(struct row_systems_arguments),
                                                   .check = check_row_systems,
                                                   .cost = row_systems_cost};

static polyad_status check_row_solve(const polyad_call *call)
{
    const struct row_solve_arguments *given = call->arguments;
    const polyad_view *factor = &call->operands[ROW_SOLVE_FACTOR];
    if (!(given->l1 >= 0 && given->l2 >= 0 && isfinite(given->l1 + given->l2)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected penalties that are finite and not negative");
    POLYAD_TRY(polyad_expect_padded(call, ROW_SOLVE_FACTOR));
    POLYAD_TRY(polyad_expect_systems(call, ROW_SOLVE_SYSTEMS, given->rank, factor->rows));
    POLYAD_TRY(
        polyad_expect(call, ROW_SOLVE_FACTOR, factor->type, -1, polyad_padded_columns(given->rank, factor->type)));
    POLYAD_TRY(polyad_expect(call, ROW_SOLVE_EXPLAINED, POLYAD_F64, 1, 2));
    POLYAD_TRY(polyad_expect(call, ROW_SOLVE_SCALES, POLYAD_F64, SCALE_ROWS, factor->columns));
    return polyad_expect(call, ROW_SOLVE_STEERING, POLYAD_F64, 1, 2);
}

static polyad_cost row_solve_cost(const polyad_call *call)
{
    const struct row_solve_arguments *given = call->arguments;
    const polyad_view *systems = &call->operands[ROW_SOLVE_SYSTEMS];
    double rank = (double)given->rank;
    /* Short chains of roots and divisions take longer than their arithmetic, and count as more of it. */
    double row_flops = rank * (2 * rank * rank + 100 * rank + 2000);
    return (polyad_cost){.flops = (double)systems->rows * row_flops, .bytes = view_bytes(systems)};
}

const polyad_codelet polyad_codelet_row_solve = {.name = "row solve",
                                                 .parameters = {{"factor", POLYAD_UPDATE},
                                                                {"explained", POLYAD_UPDATE},
                                                                {"systems", POLYAD_READ},
                                                                {"scales", POLYAD_READ},
                                                                {"steering", POLYAD_READ}},
                                                 .argument_bytes = sizeof(struct row_solve_arguments),
                                                 .check = check_row_solve,
                                                 .cost = row_solve_cost};
