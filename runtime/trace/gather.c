/* Joining the logs of all ranks on rank 0: each array is laid end to end, and its places and times are shifted. */
#include "runtime/mpi/world.h"
#include "runtime/trace/trace.h"

#include <math.h>
#include <string.h>

enum {
    CLOCK_TRIALS = 8
};

struct gatherer {
    polyad_context *context;
    struct gathered *all;
    int ranks;
    int64_t *counts;           /* for each array, of each rank; and then those sent */
    struct span parts[ARRAYS]; /* of the rank being shifted */
    int32_t rank;
    double delay; /* that its trace began after the first rank's */
};

/* On rank 0, how far the other rank's clock is ahead. Its reading lies between the question and the answer. */
static double compare_clocks(struct world *world, int other)
{
    double least = -INFINITY, most = INFINITY;
    for (int trial = 0; trial < CLOCK_TRIALS; trial++) {
        double asked = polyad_clock(), reading = 0;
        if (world->rank == 0) {
            world->setup->send_and_receive(world, other, &asked, sizeof asked, other, &reading, sizeof reading);
            least = fmax(least, reading - polyad_clock());
            most = fmin(most, reading - asked);
        } else {
            world->setup->send_and_receive(world, 0, NULL, 0, 0, &asked, sizeof asked);
            reading = polyad_clock();
            world->setup->send_and_receive(world, 0, &reading, sizeof reading, 0, NULL, 0);
        }
    }
    /* Ranks on one machine have one clock. */
    return least <= 0 && most >= 0 ? 0 : (least + most) / 2;
}

/* Gives each rank's beginning by the clock of rank 0, on that rank. */
static polyad_status find_beginnings(const struct gatherer *gatherer, double *beginnings)
{
    polyad_context *context = gatherer->context;
    POLYAD_TRY(polyad_ranks_gather(context, &context->trace->began, sizeof(double), beginnings));
    for (int other = 1; other < gatherer->ranks; other++)
        if (context->world->rank == 0 || context->world->rank == other)
            beginnings[other] -= compare_clocks(context->world, other);
    return POLYAD_OK;
}

static int64_t *counts_of(const struct gatherer *gatherer, enum array array)
{
    return gatherer->counts + (int64_t)array * gatherer->ranks;
}

/* On rank 0, the log's array and count become those of all ranks. */
static polyad_status gather_array(const struct gatherer *gatherer, enum array array, void *items_address,
                                  int64_t *count, size_t size)
{
    const void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    int64_t *sent = counts_of(gatherer, ARRAYS), *received = counts_of(gatherer, array);
    sent[0] = *count;
    POLYAD_TRY(polyad_ranks_exchange(gatherer->context, size, items, sent, &gatherer->all->arrays[array], received));
    if (gatherer->context->world->rank > 0)
        return POLYAD_OK;
    memcpy(items_address, &gatherer->all->arrays[array], sizeof items);
    for (int rank = 1; rank < gatherer->ranks; rank++)
        *count += received[rank];
    return POLYAD_OK;
}

#define GATHER(array, items, count) gather_array(gatherer, array, &log->items, &log->count, sizeof *log->items)

static polyad_status gather_arrays(const struct gatherer *gatherer, polyad_trace_log *log)
{
    POLYAD_TRY(GATHER(TEXT, text, text_count));
    POLYAD_TRY(GATHER(TRACE_LANES, lanes, lane_count));
    POLYAD_TRY(GATHER(PLANS, plans, plan_count));
    POLYAD_TRY(GATHER(STAGES, stages, stage_count));
    POLYAD_TRY(GATHER(NODES, nodes, node_count));
    POLYAD_TRY(GATHER(OPERANDS, operands, operand_count));
    POLYAD_TRY(GATHER(PREDECESSORS, predecessors, predecessor_count));
    POLYAD_TRY(GATHER(RUNS, runs, run_count));
    POLYAD_TRY(GATHER(SPANS, spans, span_count));
    POLYAD_TRY(GATHER(TRANSFERS, transfers, transfer_count));
    return GATHER(CURVES, curves, curve_count);
}

/* Each item of an array that came from the rank being shifted. */
#define FOR_PART(type, item, array) \
    for (__typeof__(type) *(item) = (__typeof__(type) *)gatherer->all->arrays[array] + gatherer->parts[array].begin; \
         (item) < (__typeof__(type) *)gatherer->all->arrays[array] + gatherer->parts[array].end; (item)++)

static void shift(const struct gatherer *gatherer, enum array array, int32_t *place)
{
    if (*place >= 0)
        *place += (int32_t)gatherer->parts[array].begin;
}

static void shift_graphs(const struct gatherer *gatherer)
{
    FOR_PART (polyad_trace_plan, plan, PLANS) {
        plan->rank = gatherer->rank;
        shift(gatherer, TEXT, &plan->name);
        shift(gatherer, STAGES, &plan->stages.first);
        shift(gatherer, NODES, &plan->nodes.first);
    }
    FOR_PART (polyad_trace_stage, stage, STAGES) {
        shift(gatherer, NODES, &stage->nodes.first);
        shift(gatherer, STAGES, &stage->next[0]);
        shift(gatherer, STAGES, &stage->next[1]);
    }
    FOR_PART (polyad_trace_node, node, NODES) {
        shift(gatherer, TEXT, &node->codelet);
        shift(gatherer, PLANS, &node->plan);
        shift(gatherer, STAGES, &node->stage);
        shift(gatherer, OPERANDS, &node->operands.first);
        shift(gatherer, PREDECESSORS, &node->predecessors.first);
    }
    FOR_PART (polyad_trace_operand, operand, OPERANDS) {
        shift(gatherer, TEXT, &operand->parameter);
        shift(gatherer, TEXT, &operand->data);
    }
    FOR_PART (int32_t, predecessor, PREDECESSORS)
        shift(gatherer, NODES, predecessor);
}

static void shift_events(const struct gatherer *gatherer)
{
    FOR_PART (polyad_trace_lane, lane, TRACE_LANES) {
        lane->rank = gatherer->rank;
        shift(gatherer, TEXT, &lane->name);
    }
    FOR_PART (polyad_trace_run, run, RUNS) {
        run->start += gatherer->delay;
        run->end += gatherer->delay;
        shift(gatherer, PLANS, &run->plan);
    }
    FOR_PART (polyad_trace_span, span, SPANS) {
        span->start += gatherer->delay;
        span->end += gatherer->delay;
        shift(gatherer, NODES, &span->node);
        shift(gatherer, RUNS, &span->run);
        shift(gatherer, TRACE_LANES, &span->lane);
    }
    FOR_PART (polyad_trace_transfer, transfer, TRANSFERS) {
        transfer->start += gatherer->delay;
        transfer->end += gatherer->delay;
        transfer->rank = gatherer->rank;
        shift(gatherer, TEXT, &transfer->data);
        shift(gatherer, TEXT, &transfer->from);
        shift(gatherer, TEXT, &transfer->to);
    }
    FOR_PART (polyad_trace_curve, curve, CURVES) {
        shift(gatherer, TEXT, &curve->title);
        shift(gatherer, TEXT, &curve->x_name);
        shift(gatherer, TEXT, &curve->y_name);
        shift(gatherer, TEXT, &curve->name);
    }
}

/* Time then counts from the earliest beginning, and the log is full from when the first rank's was. */
static void shift_all(struct gatherer *gatherer, const double *beginnings, const double *fillings,
                      polyad_trace_log *log)
{
    double earliest = INFINITY;
    for (int rank = 0; rank < gatherer->ranks; rank++)
        earliest = fmin(earliest, beginnings[rank]);
    log->ranks = gatherer->ranks;
    log->kept_seconds = log->seconds += beginnings[0] - earliest;
    for (gatherer->rank = 0; gatherer->rank < gatherer->ranks; gatherer->rank++) {
        for (enum array array = 0; array < ARRAYS; array++) {
            struct span *part = &gatherer->parts[array];
            *part = (struct span){part->end, part->end + counts_of(gatherer, array)[gatherer->rank]};
        }
        gatherer->delay = beginnings[gatherer->rank] - earliest;
        log->kept_seconds = fmin(log->kept_seconds, fillings[gatherer->rank] + gatherer->delay);
        shift_graphs(gatherer);
        shift_events(gatherer);
    }
}

/* `times` has room for two of each rank. */
static polyad_status gather(struct gatherer *gatherer, double *times, polyad_trace_log *log)
{
    polyad_context *context = gatherer->context;
    double *beginnings = times, *fillings = times + gatherer->ranks;
    POLYAD_TRY(find_beginnings(gatherer, beginnings));
    POLYAD_TRY(polyad_ranks_gather(context, &context->trace->filled, sizeof(double), fillings));
    POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_I64, &log->spans_left_out, 1));
    POLYAD_TRY(gather_arrays(gatherer, log));
    if (context->world->rank == 0)
        shift_all(gatherer, beginnings, fillings, log);
    return POLYAD_OK;
}

void polyad_trace_free_gathered(struct gathered *all)
{
    for (enum array array = 0; array < ARRAYS; array++)
        polyad_free(all->arrays[array]);
    *all = (struct gathered){0};
}

polyad_status polyad_trace_gather(polyad_context *context, polyad_trace_log *log)
{
    struct gatherer gatherer = {.context = context, .all = &context->trace->gathered, .ranks = context->world->ranks};
    polyad_trace_free_gathered(gatherer.all);
    double *times = NULL;
    polyad_status status = polyad_allocate(&gatherer.counts, gatherer.ranks, (ARRAYS + 1) * sizeof(int64_t), "a trace");
    if (status == POLYAD_OK)
        status = polyad_allocate(&times, gatherer.ranks, 2 * sizeof *times, "a trace");
    status = polyad_ranks_agree(context, status);
    if (status == POLYAD_OK && times)
        status = gather(&gatherer, times, log);
    polyad_free(gatherer.counts);
    polyad_free(times);
    return status;
}
