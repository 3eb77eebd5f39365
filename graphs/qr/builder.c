/*
 * The graph of one batch. Every method is a list of levels, each of which adds samples to the factors of the one
 * before: one level for plain, two for block, and one for each halving for tree and gram. The levels are taken depth
 * first, a chunk of factors at a time.
 */
#include "graphs/qr/plan.h"

#include <string.h>
#include <sys/param.h>

/* Room for the same rows of several chunks, which take turns. */
struct ring {
    polyad_data *data;
    int64_t rows_each; /* for one factor */
    int64_t first_row;
};

struct level {
    const polyad_codelet *codelet;
    struct qr_arguments arguments;
    bool reveals;
    int64_t chunk, slots; /* factors in a chunk, and chunks in the rings */
    struct ring rings[1 + QR_BOUNDS];
    int64_t first, count, chunks_begun; /* the chunk that is being added */
    const struct level *parent;         /* NULL for the roots */
    struct level *twin;                 /* the same with pivoting, or NULL */
};

struct builder {
    polyad_qr_plan *plan;
    const struct qr_batch_graph *target;
    polyad_graph *graph;
    struct level levels[QR_MOST_LEVELS], twins[QR_MOST_LEVELS];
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

static polyad_tile chunk_in(const struct level *level, struct ring ring)
{
    int64_t slot = (level->chunks_begun - 1) % level->slots;
    return polyad_rows(ring.data, ring.first_row + slot * level->chunk * ring.rows_each, level->count * ring.rows_each);
}

static struct level *append_level(struct builder *builder, const polyad_codelet *codelet, int64_t span)
{
    const struct qr_schedule *schedule = &builder->plan->schedule;
    struct level *level = &builder->levels[builder->level_count++];
    bool is_root = level == builder->levels;
    *level = (struct level){.codelet = codelet, .arguments = builder->plan->arguments};
    level->parent = is_root ? NULL : level - 1;
    level->arguments.span = (int)span;
    level->arguments.parent_span = is_root ? 0 : level[-1].arguments.span;
    /* The CPU's kernel is at its best on several factors at once. */
    level->chunk = MAX(schedule->adapted / span, is_root || span == 1 ? 1 : 2);
    level->chunk = MIN(level->chunk, howmany(schedule->batch, span));
    level->slots = MIN(schedule->lanes, howmany(schedule->batch, span * level->chunk));
    return level;
}

/*
 * Whether to pivot a level's factors and adapt those, in place of pivoting their children. They need samples to spare
 * to show a full rank, and all their windows must have arrived. Only the CPU skips what proves unneeded.
 */
static bool suits_pivoting(const polyad_qr_plan *plan, const struct level *level)
{
    int64_t span = level->arguments.span, stride = plan->arguments.stride, size = plan->options.columns;
    return !plan->report.placement.gpus && plan->schedule.method != POLYAD_QR_GRAM && span <= plan->schedule.batch &&
           plan->options.window - (span - 1) * stride > size + size / 8 &&
           (span - level[1].arguments.span) * stride <= QR_PIVOTING_COST * size;
}

/*
 * Solutions respect the rank even where R is to keep its columns in order. So one level is copied, the copies that may
 * be deficient are pivoted, and the levels below are made again from those.
 */
static void add_twins(struct builder *builder)
{
    int top = builder->level_count - 1;
    while (top > 0 && suits_pivoting(builder->plan, &builder->levels[top - 1]))
        top--;
    for (int i = top; i < builder->level_count; i++) {
        struct level *twin = &builder->twins[i];
        *twin = builder->levels[i];
        twin->codelet = &polyad_codelet_qr_adapt;
        twin->parent = i == top ? &builder->levels[i] : twin - 1;
        twin->arguments.parent_span = twin->parent->arguments.span;
        twin->arguments.pivoting = i == top ? QR_PIVOTED_IF_DEFICIENT : QR_PIVOTED;
        twin->reveals = true;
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
        add_twins(builder);
}

static void add_rings(struct builder *builder, struct level *level)
{
    static const char *const names[] = {"factors", "labels", "bounds"};
    bool is_kept = level->arguments.span > builder->plan->schedule.batch;
    for (int array = QR_FACTORS; array <= QR_BOUNDS; array++) {
        polyad_view each = qr_level_shape(builder->plan, array, 1);
        level->rings[array] = is_kept ? (struct ring){builder->target->own[QR_OWN_FACTORS + array], each.rows,
                                                      (level - builder->levels) * each.rows}
                                      : new_ring(builder, level, names[array], each);
    }
}

static void add_data(struct builder *builder)
{
    polyad_qr_plan *plan = builder->plan;
    polyad_type type = plan->options.type;
    int64_t vectors = qr_vector_count(&plan->options);
    polyad_view factor = qr_level_shape(plan, QR_FACTORS, 1);
    polyad_graph_wrap(builder->graph, "steering vectors", plan->steering, &builder->steering);
    for (struct level *level = builder->levels; level < builder->levels + builder->level_count; level++) {
        add_rings(builder, level);
        if (level->twin)
            add_rings(builder, level->twin);
    }
    if (plan->options.with_q)
        builder->q =
            new_ring(builder, builder->result, "Q", qr_shape(type, plan->options.window, plan->steering.columns));
    if (vectors)
        builder->vectors =
            new_ring(builder, builder->result, "solutions", qr_shape(type, vectors, plan->steering.columns));
    int64_t workspace = MAX(polyad_qr_work_scalars(&plan->arguments, &factor, plan->options.pivot || vectors),
                            (QR_WORK_ROWS + polyad_qr_swept_together(&factor) * QR_SWEEP_ROWS) * factor.columns);
    plan->report.working_bytes += workspace * (int64_t)polyad_type_size(type);
}

static polyad_tile chunk_of(const struct level *level, int array)
{
    return chunk_in(level, level->rings[array]);
}

static void add_factors(struct builder *builder, struct level *level)
{
    const struct level *parent = level->parent ? level->parent : level;
    level->arguments.first = (int)level->first;
    level->arguments.first_parent = (int)parent->first;
    const polyad_tile operands[] = {chunk_of(level, QR_FACTORS),  chunk_of(level, QR_LABELS),
                                    chunk_of(level, QR_BOUNDS),   polyad_whole(builder->target->own[QR_OWN_SAMPLES]),
                                    chunk_of(parent, QR_FACTORS), chunk_of(parent, QR_LABELS),
                                    chunk_of(parent, QR_BOUNDS)};
    polyad_graph_add(builder->graph, level->codelet, operands, 1 + (level->parent ? QR_PARENT_BOUNDS : QR_SAMPLES),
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

static void add_products(struct builder *builder)
{
    const struct level *result = builder->result, *pivoted = result->twin ? result->twin : result;
    if (builder->q.rows_each)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_qr_basis, &result->arguments, chunk_in(result, builder->q),
                         chunk_of(result, QR_FACTORS));
    if (builder->vectors.rows_each)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_qr_solve, &result->arguments,
                         chunk_in(result, builder->vectors), chunk_of(pivoted, QR_LABELS),
                         polyad_whole(builder->steering), chunk_of(pivoted, QR_FACTORS), chunk_of(result, QR_LABELS),
                         chunk_of(result, QR_FACTORS));
}

static void add_delivery(struct builder *builder)
{
    const struct level *result = builder->result;
    polyad_tile operands[2 * POLYAD_MAX_PARAMETERS];
    int count = builder->target->destination_count;
    memcpy(operands, builder->target->destinations, sizeof builder->target->destinations);
    operands[count++] = chunk_of(result, QR_LABELS);
    if (builder->plan->options.with_r)
        operands[count++] = chunk_of(result, QR_FACTORS);
    if (builder->q.rows_each)
        operands[count++] = chunk_in(result, builder->q);
    if (builder->vectors.rows_each)
        operands[count++] = chunk_in(result, builder->vectors);
    polyad_graph_add(builder->graph, &builder->plan->deliver, operands, count,
                     &(struct delivery_arguments){builder->plan, result->first - builder->target->first});
}

/* Adds a level's factors from `first` to before `end`, and all that comes from them in this batch. */
static void descend(struct builder *builder, struct level *level, int64_t first, int64_t end, bool is_fused)
{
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
        if (level == builder->result) {
            add_products(builder);
            polyad_graph_end(builder->graph);
            add_delivery(builder);
        } else {
            int64_t span = level->arguments.span, child_span = level[1].arguments.span;
            int64_t child = level->first * span / child_span;
            int64_t windows = MIN(level->count * span, builder->plan->schedule.batch);
            descend(builder, level + 1, child, child + howmany(windows, child_span), fuses);
        }
    }
}

void polyad_qr_build(polyad_qr_plan *plan, const struct qr_batch_graph *target)
{
    struct builder builder = {.plan = plan, .target = target, .graph = target->graph};
    list_levels(&builder);
    add_data(&builder);
    struct level *level = builder.levels;
    for (; target->first && level->arguments.span > target->first; level++)
        level->count = level->chunks_begun = 1; /* by an earlier batch */
    int64_t span = level->arguments.span, first = target->first / span;
    descend(&builder, level, first, first + howmany(plan->schedule.batch, span), false);
}
