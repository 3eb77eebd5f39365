/* Choosing the device, and for it one of OptiCPD's schedules. */
#include "graphs/cp/solver.h"

#include <math.h>

enum {
    /* When a tolerance may end the run earlier. */
    EXPECTED_ITERATIONS = 50,
    /* Keeps every block under 1 GiB, whatever its format. */
    MOST_BLOCK_ENTRIES = 1 << 23,
    MOST_BLOCK_BYTES = 256 << 20,
    LEAST_BLOCK_ENTRIES = 1024,
    /* A streamed block and its carries, in each lane, take about this share of a GPU's memory. */
    STREAMED_BLOCKS_IN_MEMORY = 16,
    SPLIT_GPU_TILES = 8
};

static polyad_cost dense_cost(const struct problem *problem)
{
    double rows = 0;
    for (int mode = 0; mode < problem->order; mode++)
        rows += is_held(problem, mode) ? 0 : (double)problem->tree.modes[mode].rows;
    return (polyad_cost){.flops = 3 * rows * (double)(problem->rank * problem->columns),
                         .bytes = 3 * rows * (double)row_bytes(problem)};
}

static int64_t most_entry_bytes(const struct problem *problem)
{
    return (int64_t)polyad_type_size(problem->census.reading.type) + 4 * (problem->order - 1);
}

static double constant_bytes(const struct problem *problem)
{
    const polyad_tensor *tensor = &problem->census.tensor;
    int64_t bytes = is_dense(tensor) ? (int64_t)polyad_type_size(tensor->value_type)
                                     : problem->tree.grouping.count * most_entry_bytes(problem);
    return (double)tensor->entries * (double)bytes;
}

static polyad_job_size job_size(const struct problem *problem)
{
    const polyad_cp_options *options = &problem->options;
    int64_t iterations =
        options->tolerance > 0 ? smaller(options->max_iterations, EXPECTED_ITERATIONS) : options->max_iterations;
    polyad_cost products = dense_cost(problem);
    polyad_job_size job = {.cost = {products.flops + problem->mttkrp_cost.flops,
                                    products.bytes + problem->mttkrp_cost.bytes, problem->mttkrp_cost.fetched_bytes},
                           .passes = (double)iterations * options->starts,
                           .constant_bytes = constant_bytes(problem)};
    double rows = 2 * (double)(problem->chain.most_partial_rows + problem->chain.most_table_rows);
    double blocks = 0;
    for (int i = 0; i < problem->order; i++) {
        const struct nonnegative_solver *solver = problem->methods[i].solver;
        rows += (double)stored_rows(problem, i) * (solver && solver->has_state ? 2 : 1) +
                2 * (double)problem->tree.tuples[i].rows;
        blocks = fmax(blocks, (double)used_rows(problem, i) * (solver ? 4 : 2));
    }
    const double workspaces = 256e6;
    job.written_bytes = (rows + blocks) * (double)row_bytes(problem) + workspaces;
    return job;
}

/* Between these times for a sweep on one core, workers gain more from a start each than from sharing one. */
static void choose_concurrency(struct problem *problem, polyad_cost sweep)
{
    const double least_seconds = 20e-6;
    const double most_seconds_per_worker = 1e-3;
    polyad_placement *placement = &problem->placement;
    double seconds = polyad_device_seconds(&placement->info, sweep);
    problem->concurrent_starts = 1;
    if (problem->ranks > 1 || problem->options.checkpoint)
        return;
    if (placement->gpus || placement->workers == 1 || problem->options.starts == 1 || seconds < least_seconds ||
        seconds > most_seconds_per_worker * (double)smaller(placement->workers, problem->options.starts))
        return;
    /* Twice as many as workers, since they end in any order but are awaited in turn. */
    problem->concurrent_starts = (int)smaller(problem->options.starts, 2 * placement->workers);
    placement->workers = 1;
}

static polyad_cp_tuning find_tuning(const struct problem *problem)
{
    const polyad_placement *placement = &problem->placement;
    for (int i = 0; i < problem->options.tuning_count; i++) {
        const polyad_cp_tuning *tuning = &problem->options.tunings[i];
        if (tuning->device == placement->device &&
            strncmp(tuning->name, placement->info.name, sizeof tuning->name) == 0)
            return *tuning;
    }
    /* On a GPU, OptiCPD's thresholds. Several workers need tiles in any case, and on a CPU they cost nothing. */
    return is_on_one_gpu(problem) ? (polyad_cp_tuning){.reuse_below = 0.5, .split_above = 2.5} : (polyad_cp_tuning){0};
}

static bool has_one_long_mode(const struct problem *problem)
{
    double cells = 1;
    double longest = 0;
    for (int mode = 0; mode < problem->order; mode++) {
        cells *= (double)problem->tree.modes[mode].rows;
        longest = fmax(longest, (double)problem->tree.modes[mode].rows);
    }
    return longest > cells / longest;
}

polyad_status polyad_cp_settle(struct problem *problem, struct layout_style *style)
{
    polyad_job_size job = job_size(problem);
    POLYAD_TRY(polyad_context_place(problem->context, &job, &problem->placement));
    choose_concurrency(problem, job.cost);
    const polyad_placement *placement = &problem->placement;
    problem->alpha = polyad_device_seconds(&placement->info, dense_cost(problem)) /
                     polyad_device_seconds(&placement->info, problem->mttkrp_cost);

    polyad_cp_options *options = &problem->options;
    polyad_cp_tuning tuning = find_tuning(problem);
    bool splits =
        problem->alpha > tuning.split_above || (problem->alpha >= tuning.reuse_below && has_one_long_mode(problem));
    if (options->schedule == POLYAD_SCHEDULE_AUTO)
        options->schedule = splits ? POLYAD_SCHEDULE_SPLIT : POLYAD_SCHEDULE_REUSE;
    if (options->inverse == POLYAD_INVERSE_AUTO)
        options->inverse = problem->rank <= tuning.lu_up_to_rank ? POLYAD_INVERSE_LU : POLYAD_INVERSE_CHOLESKY;

    *style = (struct layout_style){placement->workers, placement->gpus, 1, MOST_BLOCK_ENTRIES, MOST_BLOCK_BYTES};
    if (is_on_one_gpu(problem) && options->schedule == POLYAD_SCHEDULE_SPLIT)
        style->least_tiles = SPLIT_GPU_TILES;
    if (placement->gpus) {
        int64_t entry_bytes = most_entry_bytes(problem) + (int64_t)sizeof(struct segment) + row_bytes(problem) / 16;
        int64_t streamable = placement->info.memory_bytes / STREAMED_BLOCKS_IN_MEMORY / entry_bytes;
        style->most_block_bytes = smaller(MOST_BLOCK_BYTES, placement->info.memory_bytes / STREAMED_BLOCKS_IN_MEMORY);
        style->most_block_entries = smaller(MOST_BLOCK_ENTRIES, larger(LEAST_BLOCK_ENTRIES, streamable));
    }
    return POLYAD_OK;
}
