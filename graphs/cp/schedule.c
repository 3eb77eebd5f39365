/* Choosing the device, and for it one of OptiCPD's schedules. */
#include "graphs/cp/solver.h"

#include <math.h>

enum {
    /* When a tolerance may end the run earlier. */
    EXPECTED_ITERATIONS = 50,
    /* Keeps every block under 1 GiB, whatever its format. */
    MOST_BLOCK_ENTRIES = 1 << 23,
    LEAST_BLOCK_ENTRIES = 1024,
    /* A streamed block and its carries, in each lane, take about this share of a GPU's memory. */
    STREAMED_BLOCKS_IN_MEMORY = 16,
    SPLIT_GPU_TILES = 8
};

static polyad_cost dense_cost(const struct solver *solver)
{
    double rows = 0;
    for (int mode = 0; mode < solver->order; mode++)
        rows += is_held(solver, mode) ? 0 : (double)solver->tree.modes[mode].rows;
    return (polyad_cost){.flops = 3 * rows * (double)(solver->rank * solver->columns),
                         .bytes = 3 * rows * (double)row_bytes(solver)};
}

static int64_t most_entry_bytes(const struct solver *solver)
{
    return (int64_t)polyad_type_size(solver->census.reading.type) + 4 * (solver->order - 1);
}

static polyad_job_size job_size(const struct solver *solver, int64_t entries)
{
    const polyad_cp_options *options = &solver->options;
    const struct tree *tree = &solver->tree;
    int64_t iterations =
        options->tolerance > 0 ? smaller(options->max_iterations, EXPECTED_ITERATIONS) : options->max_iterations;
    polyad_job_size job = {.cost = dense_cost(solver),
                           .passes = (double)iterations * options->starts,
                           .constant_bytes =
                               (double)entries * (double)(tree->grouping.count * most_entry_bytes(solver))};
    job.cost.fetched_bytes = tree->grouping.cost;
    double rows = 0;
    double longest = 0;
    for (int i = 0; i < solver->order; i++) {
        rows += (double)(options->initial ? solver->shape[i] : tree->modes[i].rows) + 2 * (double)tree->tuples[i].rows;
        longest = fmax(longest, (double)tree->modes[i].rows);
    }
    const double workspaces = 256e6;
    job.written_bytes = (rows + longest) * (double)row_bytes(solver) + workspaces;
    return job;
}

static polyad_cp_tuning find_tuning(const struct solver *solver)
{
    const polyad_placement *placement = &solver->placement;
    for (int i = 0; i < solver->options.tuning_count; i++) {
        const polyad_cp_tuning *tuning = &solver->options.tunings[i];
        if (tuning->device == placement->device &&
            strncmp(tuning->name, placement->info.name, sizeof tuning->name) == 0)
            return *tuning;
    }
    /* On a GPU, the talk's. Several workers need tiles in any case, and on a CPU they cost nothing. */
    return is_on_one_gpu(solver) ? (polyad_cp_tuning){.reuse_below = 0.5, .split_above = 2.5} : (polyad_cp_tuning){0};
}

static bool has_one_long_mode(const struct solver *solver)
{
    double cells = 1;
    double longest = 0;
    for (int mode = 0; mode < solver->order; mode++) {
        cells *= (double)solver->tree.modes[mode].rows;
        longest = fmax(longest, (double)solver->tree.modes[mode].rows);
    }
    return longest > cells / longest;
}

polyad_status polyad_cp_settle(struct solver *solver, int64_t entries, struct layout_style *style)
{
    polyad_job_size job = job_size(solver, entries);
    POLYAD_TRY(polyad_context_place(solver->context, &job, &solver->placement));
    const polyad_placement *placement = &solver->placement;
    solver->alpha = polyad_device_seconds(&placement->info, dense_cost(solver)) /
                    polyad_device_seconds(&placement->info, (polyad_cost){.fetched_bytes = job.cost.fetched_bytes});

    polyad_cp_options *options = &solver->options;
    polyad_cp_tuning tuning = find_tuning(solver);
    bool splits =
        solver->alpha > tuning.split_above || (solver->alpha >= tuning.reuse_below && has_one_long_mode(solver));
    if (options->schedule == POLYAD_SCHEDULE_AUTO)
        options->schedule = splits ? POLYAD_SCHEDULE_SPLIT : POLYAD_SCHEDULE_REUSE;
    if (options->inverse == POLYAD_INVERSE_AUTO)
        options->inverse = solver->rank <= tuning.lu_up_to_rank ? POLYAD_INVERSE_LU : POLYAD_INVERSE_CHOLESKY;

    *style = (struct layout_style){placement->workers, placement->gpus, 1, MOST_BLOCK_ENTRIES};
    if (is_on_one_gpu(solver) && options->schedule == POLYAD_SCHEDULE_SPLIT)
        style->least_tiles = SPLIT_GPU_TILES;
    if (placement->gpus) {
        int64_t entry_bytes = most_entry_bytes(solver) + (int64_t)sizeof(struct segment) + row_bytes(solver) / 16;
        int64_t streamable = placement->info.memory_bytes / STREAMED_BLOCKS_IN_MEMORY / entry_bytes;
        style->most_block_entries = smaller(MOST_BLOCK_ENTRIES, larger(LEAST_BLOCK_ENTRIES, streamable));
    }
    return POLYAD_OK;
}
