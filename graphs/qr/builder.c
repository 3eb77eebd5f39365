/*
 * The graph of one batch. Every method is a list of levels, each of which adds samples to the factors of the one
 * before: one level for plain, two for block, and one for each halving for tree and gram. The levels are taken depth
 * first, a chunk of factors at a time.
 */
#include "graphs/qr/plan.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_LEVELS = 32
};

/* Room for the same rows of several chunks, which take turns. */
struct ring {
    polyad_data *data;
    int64_t rows_each; /* for one factor */
};

struct level {
    const polyad_codelet *codelet;
    struct qr_arguments arguments;
    bool reveals;
    int64_t chunk, slots; /* factors in a chunk, and chunks in the rings */
    struct ring factors, labels, bounds;
    int64_t first, count, chunks_begun; /* the chunk that is being added */
    struct level *twin;                 /* the same with pivoting, or NULL */
};

struct builder {
    polyad_qr_plan *plan;
    polyad_graph *graph;
    struct level levels[MOST_LEVELS], twins[MOST_LEVELS];
    int level_count;
    struct level *result; /* whose factors are delivered */
    struct ring q, vectors;
    polyad_data *steering;
};

static struct ring new_ring(struct builder *builder, const struct level *level, const char *name, polyad_view each)
{
    struct ring ring = {.rows_each = each.rows};
    int64_t rows = level->slots * level->chunk * each.rows;
    polyad_graph_scratch(builder->graph, name, each.type, rows, each.columns, &ring.data);
    polyad_qr_report *report = &builder->plan->report;
    *(level == builder->result ? &report->output_bytes : &report->working_bytes) +=
        rows * each.columns * (int64_t)polyad_type_size(each.type);
    return ring;
}

static polyad_view shape_of(polyad_type type, int64_t rows, int64_t columns)
{
    return (polyad_view){NULL, type, rows, columns, columns};
}

static polyad_tile chunk_in(const struct level *level, struct ring ring)
{
    int64_t slot = (level->chunks_begun - 1) % level->slots;
    return polyad_rows(ring.data, slot * level->chunk * ring.rows_each, level->count * ring.rows_each);
}

static struct level *append_level(struct builder *builder, const polyad_codelet *codelet, int64_t span)
{
    const struct qr_schedule *schedule = &builder->plan->schedule;
    struct level *level = &builder->levels[builder->level_count++];
    bool is_root = level == builder->levels;
    *level = (struct level){.codelet = codelet, .arguments = builder->plan->arguments};
    level->arguments.span = (int)span;
    level->arguments.parent_span = is_root ? 0 : level[-1].arguments.span;
    /* The CPU's kernel is at its best on several factors at once. */
    level->chunk = MAX(schedule->adapted / span, is_root || span == 1 ? 1 : 2);
    level->slots = MIN(schedule->lanes, howmany(schedule->batch / span, level->chunk));
    return level;
}

/* Solutions respect the rank even where R is to keep its columns in order, so they come from other factors. */
static void add_pivoted_levels(struct builder *builder)
{
    if (!builder->plan->schedule.has_pivoted_twin) {
        struct level *copy = append_level(builder, &polyad_codelet_qr_adapt, 1);
        copy->arguments.is_result = copy->reveals = true;
        copy->arguments.pivoting = QR_PIVOTED_IF_DEFICIENT;
        return;
    }
    for (int i = 0; i < builder->level_count; i++) {
        struct level *twin = &builder->twins[i];
        *twin = builder->levels[i];
        twin->reveals = true;
        twin->arguments.pivoting = QR_PIVOTED;
        builder->levels[i].twin = twin;
    }
}

static void list_levels(struct builder *builder)
{
    const polyad_qr_options *options = &builder->plan->options;
    const struct qr_schedule *schedule = &builder->plan->schedule;
    bool is_gram = schedule->method == POLYAD_QR_GRAM;
    struct level *level =
        append_level(builder, is_gram ? &polyad_codelet_qr_gram : &polyad_codelet_qr_panel, schedule->shared);
    for (int64_t span = schedule->shared; span > 1;) {
        level->reveals = options->pivot && !is_gram;
        span = schedule->method == POLYAD_QR_BLOCK ? 1 : span / 2;
        level = append_level(builder, is_gram ? &polyad_codelet_qr_gram_adapt : &polyad_codelet_qr_adapt, span);
    }
    builder->result = level = is_gram ? append_level(builder, &polyad_codelet_qr_cholesky, 1) : level;
    level->arguments.is_result = level->reveals = true;
    if (qr_vector_count(options) && !options->pivot)
        add_pivoted_levels(builder);
}

static void add_rings(struct builder *builder, struct level *level, polyad_view factor)
{
    level->factors = new_ring(builder, level, "factors", factor);
    level->labels = new_ring(builder, level, "labels", shape_of(POLYAD_I32, 1, QR_ORDER + factor.rows));
    level->bounds =
        new_ring(builder, level, "bounds", shape_of(factor.type, 1, polyad_qr_padded(QR_BOUND_COUNT, factor.type)));
}

static void add_data(struct builder *builder)
{
    polyad_qr_plan *plan = builder->plan;
    polyad_type type = plan->options.type;
    int64_t size = plan->options.columns, vectors = qr_vector_count(&plan->options);
    polyad_view factor = shape_of(type, size, polyad_qr_factor_columns(&plan->arguments, type));
    polyad_graph_wrap(builder->graph, "steering vectors", plan->steering, &builder->steering);
    for (struct level *level = builder->levels; level < builder->levels + builder->level_count; level++) {
        add_rings(builder, level, factor);
        if (level->twin)
            add_rings(builder, level->twin, factor);
    }
    if (plan->options.with_q)
        builder->q =
            new_ring(builder, builder->result, "Q", shape_of(type, plan->options.window, plan->steering.columns));
    if (vectors)
        builder->vectors =
            new_ring(builder, builder->result, "solutions", shape_of(type, vectors, plan->steering.columns));
    int64_t workspace = MAX(polyad_qr_work_scalars(&plan->arguments, &factor, plan->options.pivot || vectors),
                            (QR_WORK_ROWS + polyad_qr_swept_together(&factor) * QR_SWEEP_ROWS) * factor.columns);
    plan->report.working_bytes +=
        (workspace + plan->samples.rows * plan->samples.columns) * (int64_t)polyad_type_size(type);
}

static void add_factors(struct builder *builder, struct level *level)
{
    const struct level *parent = level->arguments.parent_span ? level - 1 : level;
    level->arguments.first = (int)level->first;
    level->arguments.first_parent = (int)parent->first;
    const polyad_tile operands[] = {chunk_in(level, level->factors),   chunk_in(level, level->labels),
                                    chunk_in(level, level->bounds),    polyad_whole(builder->plan->sample_data),
                                    chunk_in(parent, parent->factors), chunk_in(parent, parent->labels),
                                    chunk_in(parent, parent->bounds)};
    polyad_graph_add(builder->graph, level->codelet, operands, 1 + (parent == level ? QR_SAMPLES : QR_PARENT_BOUNDS),
                     &level->arguments);
    if (level->reveals)
        polyad_graph_add(builder->graph, &polyad_codelet_qr_reveal, operands, 1 + QR_BOUNDS, &level->arguments);
}

static void add_twin_factors(struct builder *builder, const struct level *level)
{
    struct level *twin = level->twin;
    twin->first = level->first;
    twin->count = level->count;
    twin->chunks_begun = level->chunks_begun;
    add_factors(builder, twin);
}

static void add_products(struct builder *builder, const struct level *last)
{
    const struct level *result = builder->result;
    if (builder->q.rows_each)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_qr_basis, &result->arguments, chunk_in(result, builder->q),
                         chunk_in(result, result->factors));
    if (builder->vectors.rows_each)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_qr_solve, &last->arguments, chunk_in(result, builder->vectors),
                         chunk_in(last, last->labels), polyad_whole(builder->steering), chunk_in(last, last->factors));
}

static void add_delivery(struct builder *builder)
{
    const struct level *result = builder->result;
    polyad_tile operands[2 * POLYAD_MAX_PARAMETERS];
    int count = builder->plan->destination_count;
    memcpy(operands, builder->plan->destinations, sizeof builder->plan->destinations);
    operands[count++] = chunk_in(result, result->labels);
    if (builder->plan->options.with_r)
        operands[count++] = chunk_in(result, result->factors);
    if (builder->q.rows_each)
        operands[count++] = chunk_in(result, builder->q);
    if (builder->vectors.rows_each)
        operands[count++] = chunk_in(result, builder->vectors);
    polyad_graph_add(builder->graph, &builder->plan->deliver, operands, count,
                     &(struct delivery_arguments){builder->plan, result->first});
}

/* Adds a level's factors from `first` to before `end`, and all that comes from them. */
static void descend(struct builder *builder, struct level *level, int64_t first, int64_t end, bool is_fused)
{
    bool is_last = level == builder->levels + builder->level_count - 1;
    /* From here down each level is one chunk, and they are best left to one worker. */
    bool fuses = level->chunk * level->arguments.span <= builder->plan->schedule.adapted;
    for (level->first = first; level->first < end; level->first += level->count) {
        level->count = MIN(level->chunk, end - level->first);
        level->chunks_begun++;
        if (fuses && !is_fused)
            polyad_graph_fuse(builder->graph);
        add_factors(builder, level);
        if (level->twin)
            add_twin_factors(builder, level);
        if (is_last) {
            add_products(builder, level->twin ? level->twin : level);
            polyad_graph_end(builder->graph);
            add_delivery(builder);
        } else {
            int64_t children = level->arguments.span / level[1].arguments.span;
            descend(builder, level + 1, level->first * children, (level->first + level->count) * children, fuses);
        }
    }
}

void polyad_qr_build(polyad_qr_plan *plan)
{
    struct builder builder = {.plan = plan, .graph = plan->graph};
    list_levels(&builder);
    add_data(&builder);
    descend(&builder, builder.levels, 0, plan->schedule.batch / plan->schedule.shared, false);
}
