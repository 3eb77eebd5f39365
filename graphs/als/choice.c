/* Choosing the device, and for it the variant, the group size and the sizes of blocks. */
#include "graphs/als/problem.h"

#include "graphs/als/request.h"

#include <math.h>

enum {
    /* When a tolerance may end the run earlier. */
    EXPECTED_ITERATIONS = 15,
    /* A tuning's rank for conjugate gradients is for rows of this length, and the least steps. */
    TUNED_ROW_ENTRIES = 100,
    LEAST_CG_STEPS = 3,
    MOST_CG_STEPS = 24,
    /* On a GPU one team takes a whole row through conjugate gradients, and the others would wait for a longer one. */
    LONGEST_FOR_GPU_CG = 4096,
    BLOCKS_PER_WORKER = 16,
    LEAST_BLOCK_ENTRIES = 1 << 12,
    MOST_BLOCK_ENTRIES = 1 << 23,
    MOST_GPU_BLOCK_BYTES = 256 << 20,
    /* A block's systems, carries and rooms, in each of a GPU's lanes, must leave space for the factors. */
    BLOCKS_IN_GPU_MEMORY = 64,
    /* The most rows that the CPU solves at once. */
    LANES = 16
};

static double row_bytes(const polyad_als_problem *problem)
{
    return (double)problem->columns * (double)polyad_type_size(problem->type);
}

static int64_t used_rows(const polyad_als_problem *problem)
{
    return problem->sides[ALS_USERS].used + problem->sides[ALS_ITEMS].used;
}

static polyad_job_size job_size(const polyad_als_problem *problem)
{
    const polyad_als_options *options = &problem->options;
    const double cg_passes = 16;
    const double workspaces = 256e6;
    double visits = 2 * (double)problem->entries / polyad_context_ranks(problem->context);
    double passes =
        problem->type == POLYAD_F32 ? fmin((double)problem->unknowns, cg_passes) : (double)problem->unknowns;
    int64_t iterations =
        options->tolerance > 0 ? smaller(options->max_iterations, EXPECTED_ITERATIONS) : options->max_iterations;
    double fetch = polyad_fetch_cost((double)used_rows(problem), row_bytes(problem));
    return (polyad_job_size){.cost = {.flops = visits * (passes + 8) * (double)problem->columns,
                                      .fetched_bytes = visits * (MTTKRP_ENTRY_COST + fetch)},
                             .passes = options->hold_items ? 1 : (double)iterations,
                             .written_bytes = (double)used_rows(problem) * row_bytes(problem) + workspaces,
                             .constant_bytes = visits * (double)als_entry_bytes(problem)};
}

static polyad_als_tuning find_tuning(const polyad_als_problem *problem)
{
    const polyad_placement *placement = &problem->choice.placement;
    for (int i = 0; i < problem->options.tuning_count; i++) {
        const polyad_als_tuning *tuning = &problem->options.tunings[i];
        bool is_sound = tuning->exact > POLYAD_ALS_AUTO && tuning->exact < POLYAD_ALS_CG &&
                        polyad_als_is_group_size(tuning->group_size);
        if (is_sound && tuning->device == placement->device &&
            strncmp(tuning->name, placement->info.name, sizeof tuning->name) == 0)
            return *tuning;
    }
    /* A processor's local memory is just its cache, so staging there is only a copy. */
    bool stages = !placement->gpus || !placement->info.is_processor;
    return (polyad_als_tuning){.exact = stages ? POLYAD_ALS_VECTOR : POLYAD_ALS_REGISTERS, .cg_from_rank = 33};
}

/* Large confidences spread a system's eigenvalues. This many steps kept the loss of real ratings near the exact one. */
static double needed_cg_steps(const polyad_als_problem *problem)
{
    return fmax(round(1.7 * cbrt(problem->typical_weight)), LEAST_CG_STEPS);
}

/*
 * In proportion to an exact row's time over that of conjugate gradients. The first is about rank² (entries + rank / 2),
 * and each pass of the second rank × entries, with some more entries for its sums across the lanes or threads.
 */
static double gain_of_cg(double rank, double entries, double steps)
{
    const double entries_for_sums = 12;
    return rank * (entries + rank / 2) / (entries + entries_for_sums) / (steps + 1);
}

static bool prefers_cg(const polyad_als_problem *problem, const polyad_als_tuning *tuning)
{
    double entries = 2 * (double)problem->entries / (double)used_rows(problem);
    double even = gain_of_cg((double)tuning->cg_from_rank, TUNED_ROW_ENTRIES, LEAST_CG_STEPS);
    return problem->type == POLYAD_F32 &&
           gain_of_cg((double)problem->unknowns, entries, needed_cg_steps(problem)) >= even;
}

static int team_for(int64_t threads)
{
    int team = 8;
    while (team < threads && team < 128)
        team *= 2;
    return team;
}

static void choose_variant(polyad_als_problem *problem)
{
    static const enum systems_method methods[] = {[POLYAD_ALS_BASELINE] = SYSTEMS_BASELINE,
                                                  [POLYAD_ALS_BATCHED] = SYSTEMS_BATCHED,
                                                  [POLYAD_ALS_REGISTERS] = SYSTEMS_IN_REGISTERS,
                                                  [POLYAD_ALS_LOCAL] = SYSTEMS_STAGED,
                                                  [POLYAD_ALS_VECTOR] = SYSTEMS_STAGED_VECTORS};
    const polyad_als_options *options = &problem->options;
    struct als_choice *choice = &problem->choice;
    polyad_als_tuning tuning = find_tuning(problem);
    bool may_iterate = !options->hold_items;
    bool iterates =
        options->variant == POLYAD_ALS_AUTO ? prefers_cg(problem, &tuning) : options->variant == POLYAD_ALS_CG;
    bool is_forced = options->variant != POLYAD_ALS_AUTO && options->variant != POLYAD_ALS_CG;
    polyad_als_variant exact = is_forced ? options->variant : tuning.exact;
    if (!choice->placement.gpus && exact != POLYAD_ALS_BASELINE)
        exact = POLYAD_ALS_VECTOR;
    choice->variant = iterates && may_iterate ? POLYAD_ALS_CG : exact;
    choice->method = methods[exact];
    choice->cg_steps = (int)fmin(needed_cg_steps(problem), MOST_CG_STEPS);
    if (choice->variant == POLYAD_ALS_CG)
        choice->longest_for_cg = choice->placement.gpus ? LONGEST_FOR_GPU_CG : INT32_MAX;

    /* A thread for each row of a system, or for each of its squares of 4 by 4. A tuning is for rank 10. */
    int64_t threads = exact == POLYAD_ALS_BATCHED ? problem->unknowns + 1 : system_row_start(problem->unknowns / 4 + 1);
    choice->team = options->group_size ? options->group_size : team_for(larger(threads, tuning.group_size));
    choice->cg_team = options->group_size ? options->group_size : team_for(larger(problem->unknowns, 32));
}

static void choose_blocks(polyad_als_problem *problem)
{
    struct als_choice *choice = &problem->choice;
    const polyad_placement *placement = &choice->placement;
    int64_t system_bytes =
        polyad_system_columns(problem->unknowns, problem->type) * (int64_t)polyad_type_size(problem->type);
    int64_t bytes = placement->gpus ? smaller(MOST_GPU_BLOCK_BYTES, placement->info.memory_bytes / BLOCKS_IN_GPU_MEMORY)
                                    : polyad_context_cache_bytes(problem->context) / 8;
    choice->block_systems = larger(1, bytes / system_bytes / LANES) * LANES;

    int64_t entries = MOST_BLOCK_ENTRIES;
    int64_t work = problem->entries + used_rows(problem) / ALS_SIDES * als_row_cost(problem); /* of a side */
    if (placement->workers > 1)
        entries = work / polyad_context_ranks(problem->context) / placement->workers / BLOCKS_PER_WORKER;
    if (placement->gpus)
        entries = smaller(entries, smaller(choice->block_systems * MTTKRP_ORDERED_SEGMENT, bytes / 16));
    entries = larger(LEAST_BLOCK_ENTRIES, smaller(entries, MOST_BLOCK_ENTRIES));
    choice->block_entries = entries - entries % MTTKRP_ORDERED_SEGMENT;
}

polyad_status polyad_als_choose(polyad_als_problem *problem)
{
    polyad_job_size job = job_size(problem);
    POLYAD_TRY(polyad_context_place(problem->context, &job, &problem->choice.placement));
    choose_variant(problem);
    choose_blocks(problem);
    return POLYAD_OK;
}
