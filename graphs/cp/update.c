/* Updating one mode: its MTTKRP, the new rows, and the sums over them that later steps need. */
#include "graphs/cp/builder.h"

enum {
    /* Multiply-adds that are worth a task. */
    LEAST_PART_PRODUCTS = 1 << 20,
    LEAST_BLOCK_ROWS = 48
};

/* Products that do not follow the MTTKRP's blocks are cut only as a threaded library would cut them. */
static struct parts whole_product(const struct problem *problem, int mode, int64_t rows)
{
    const struct method *method = &problem->methods[mode];
    int64_t steps = method->solver ? method->arguments.steps * method->solver->step_products : 0;
    int64_t products = rows * problem->rank * problem->columns * (2 + steps);
    return (struct parts){
        .items = rows, .count = smaller(smaller(problem->placement.workers, rows), products / LEAST_PART_PRODUCTS + 1)};
}

void polyad_cp_add_update_data(struct builder *builder)
{
    const struct problem *problem = builder->problem;
    for (int mode = 0; mode < problem->order; mode++) {
        struct block_needs needs =
            builder->source->block_needs ? builder->source->block_needs(problem, mode) : (struct block_needs){0};
        bool whole = !needs.parts && !has_missing(problem);
        int64_t whole_parts = whole_product(problem, mode, stored_rows(problem, mode)).count;
        builder->most_parts = larger(builder->most_parts, needs.parts + OWNED_RANGES * larger(1, whole_parts));
        builder->mttkrp_rows = larger(builder->mttkrp_rows, whole ? used_rows(problem, mode) : needs.mttkrp_rows);
    }
    builder->mttkrp = polyad_cp_mttkrp_scratch(builder, "MTTKRP", builder->mttkrp_rows);
    builder->gram_product = polyad_cp_scratch(builder, "Gram product", POLYAD_F64, problem->rank);
    builder->system = polyad_cp_scratch(builder, "system", POLYAD_F64, problem->rank);
    builder->scales = polyad_cp_scratch(builder, "scales", POLYAD_F64, SCALE_ROWS);
    builder->gram_parts = polyad_cp_scratch(builder, "Gram parts", POLYAD_F64, builder->most_parts * problem->rank);
    int64_t dot_columns = has_missing(problem) ? 2 : problem->columns;
    polyad_graph_scratch(builder->graph, "dot parts", POLYAD_F64, builder->most_parts, dot_columns,
                         &builder->dot_parts);
    polyad_graph_scratch(builder->graph, "column dots", POLYAD_F64, 1, dot_columns, &builder->dots);
}

static polyad_tile gram_parts(const struct builder *builder, int64_t first, int64_t count)
{
    return polyad_rows(builder->gram_parts, first * builder->problem->rank, count * builder->problem->rank);
}

/* A rank that owns no rows has no parts. */
static void add_sum(const struct builder *builder, polyad_data *total, polyad_tile parts)
{
    if (parts.rows > 0)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, polyad_whole(total), parts);
    else
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, polyad_whole(total));
}

void polyad_cp_add_gram(struct builder *builder, int mode)
{
    const struct problem *problem = builder->problem;
    int64_t count = 0;
    for (int range = 0; range < OWNED_RANGES; range++) {
        struct range rows = owned_rows(problem, mode, range, stored_rows(problem, mode));
        struct parts parts = whole_product(problem, mode, range_length(rows));
        for (int64_t part = 0; part < parts.count; part++, count++) {
            polyad_cp_begin_task(builder);
            POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram_parts(builder, count, 1));
            POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram_parts(builder, count, 1),
                             rows_of(builder->factors[mode], part_of(rows, parts, part)));
            polyad_cp_end_task(builder);
        }
    }
    add_sum(builder, builder->grams[mode], gram_parts(builder, 0, count));
    polyad_cp_add_sums_over_ranks(builder, mode, true, false);
}

void polyad_cp_begin_part(struct update *update)
{
    const struct builder *builder = update->builder;
    if (update->keeps_gram)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram_parts(builder, update->parts, 1));
    if (update->keeps_dots)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, polyad_rows(builder->dot_parts, update->parts, 1));
    update->parts++;
}

void polyad_cp_add_products(const struct update *update, struct range rows, int64_t mttkrp_row, int64_t spare_row)
{
    const struct builder *builder = update->builder;
    polyad_tile mttkrp = polyad_rows(builder->mttkrp, mttkrp_row, range_length(rows));
    polyad_tile factor = rows_of(builder->factors[update->mode], rows);
    if (update->changes_factor)
        polyad_cp_add_solve(update, rows, mttkrp, spare_row);
    if (update->keeps_gram)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram_parts(builder, update->parts - 1, 1), factor);
    if (update->keeps_dots && !has_missing(builder->problem))
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_column_dots, NULL,
                         polyad_rows(builder->dot_parts, update->parts - 1, 1), factor, mttkrp);
}

static void add_whole_products(struct update *update, struct range owned)
{
    const struct problem *problem = update->builder->problem;
    struct parts parts = whole_product(problem, update->mode, range_length(owned));
    bool splits = problem->options.schedule == POLYAD_SCHEDULE_SPLIT && !problem->placement.gpus;
    int64_t block_rows =
        splits ? larger(LEAST_BLOCK_ROWS, polyad_context_cache_bytes(problem->context) / 8 / row_bytes(problem))
               : parts.items;
    for (int64_t part = 0; part < parts.count; part++) {
        struct range rows = part_of(owned, parts, part);
        polyad_cp_begin_task(update->builder);
        polyad_cp_begin_part(update);
        for (int64_t row = rows.begin; row < rows.end; row += block_rows)
            polyad_cp_add_products(update, (struct range){row, smaller(row + block_rows, rows.end)}, row, rows.begin);
        polyad_cp_end_task(update->builder);
    }
}

void polyad_cp_add_update(struct builder *builder, int mode, bool changes_factor)
{
    const struct problem *problem = builder->problem;
    struct update update = {.builder = builder,
                            .mode = mode,
                            .changes_factor = changes_factor,
                            .keeps_gram = changes_factor && problem->options.schedule != POLYAD_SCHEDULE_BASELINE,
                            .keeps_dots = mode == problem->last_mode || has_missing(problem),
                            .waiting_rows = used_rows(problem, mode)};
    if (changes_factor)
        polyad_cp_add_preparation(&update);
    polyad_cp_end_step(builder);
    if (builder->source->add_mttkrp)
        builder->source->add_mttkrp(&update);
    polyad_cp_end_step(builder);
    polyad_cp_add_reduce_scatter(builder, mode);
    for (int range = 0; range < OWNED_RANGES; range++)
        add_whole_products(&update, owned_rows(problem, mode, range, update.waiting_rows));
    if (changes_factor)
        polyad_cp_add_all_gather(builder, mode);

    if (mode == problem->last_mode)
        add_sum(builder, builder->dots, polyad_rows(builder->dot_parts, 0, update.parts));
    if (update.keeps_gram)
        add_sum(builder, builder->grams[mode], gram_parts(builder, 0, update.parts));
    polyad_cp_add_sums_over_ranks(builder, mode, update.keeps_gram, mode == problem->last_mode);
    /* The baseline's Gram matrices go over all rows, so a start's values for empty slices must go. */
    struct range empty = {model_rows(problem, mode), stored_rows(problem, mode)};
    if (!update.keeps_gram && range_length(empty) > 0)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, rows_of(builder->factors[mode], empty));
    if (changes_factor && builder->source->note_change)
        builder->source->note_change(builder, mode);
    polyad_cp_end_step(builder);
}
