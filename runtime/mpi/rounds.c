/* Running an exchange or a vote: rows are packed behind a label, delivered, and copied or added into place. */
#include "runtime/mpi/traffic.h"
#include "runtime/trace/hooks.h"

#include <string.h>

/* An operand, reached by the numbers that its rows have in the data. */
struct window {
    const polyad_view *view;
    int64_t first_row;
};

static char *row_at(struct window window, polyad_row_set rows, int64_t i)
{
    int64_t row = rows.first + (rows.list ? rows.list[i] : i);
    return (char *)window.view->address + (row - window.first_row) * stride_bytes(window.view);
}

static void pack(char *packed, struct window source, polyad_row_set rows, size_t bytes)
{
    for (int64_t i = 0; i < rows.count; i++, packed += bytes)
        memcpy(packed, row_at(source, rows, i), bytes);
}

static void unpack(const char *packed, struct window target, polyad_row_set rows, size_t bytes)
{
    size_t padding = (size_t)row_bytes(target.view) - bytes;
    for (int64_t i = 0; i < rows.count; i++, packed += bytes) {
        char *row = row_at(target, rows, i);
        memcpy(row, packed, bytes);
        if (padding)
            memset(row + bytes, 0, padding);
    }
}

#define DEFINE_ADD(name, type) \
    static void name(const void *packed, struct window target, polyad_row_set rows, int64_t columns) \
    { \
        const __typeof__(type) *restrict terms = packed; \
        for (int64_t i = 0; i < rows.count; i++, terms += columns) { \
            __typeof__(type) *restrict sums = (void *)row_at(target, rows, i); \
            for (int64_t j = 0; j < columns; j++) \
                sums[j] += terms[j]; \
        } \
    }

DEFINE_ADD(add_f64, double)
DEFINE_ADD(add_f32, float)
DEFINE_ADD(add_i64, uint64_t)
DEFINE_ADD(add_i32, uint32_t)

static __typeof__(add_f64) *const adders[] = {
    [POLYAD_F64] = add_f64, [POLYAD_F32] = add_f32, [POLYAD_I64] = add_i64, [POLYAD_I32] = add_i32};

/* Sends the label with each message of a round. Returns what it and those received say together. */
static struct label deliver(polyad_plan *plan, int64_t round, const char *data, struct label label,
                            polyad_traffic *total)
{
    struct traffic *traffic = plan->traffic;
    const struct sharing *sharing = plan->graph->sharing;
    FOR_SPAN (i, sharing->rounds.items[round].messages) {
        if (sharing->messages.items[i].direction == SEND) {
            *traffic->labels[i] = label;
            total->messages++;
        }
    }
    struct span parcels = traffic->parcels_of[round];
    double start = polyad_clock();
    traffic->world->courier->deliver(traffic->world, &traffic->parcels.items[parcels.begin],
                                     parcels.end - parcels.begin);
    polyad_trace_add_messages(plan, round, data, start);
    FOR_SPAN (i, sharing->rounds.items[round].messages) {
        label.failed |= traffic->labels[i]->failed;
        label.flag |= traffic->labels[i]->flag;
    }
    polyad_status well = POLYAD_OK;
    if (label.failed && atomic_compare_exchange_strong(&plan->run.status, &well, POLYAD_CANCELLED))
        traffic->failed_elsewhere = true;
    return label;
}

/* After a failure the operands may not be where the call says, and are left alone. */
static void run_round(polyad_plan *plan, const polyad_call *call, int64_t index)
{
    const struct exchange *exchange = call->arguments;
    const struct message *messages = plan->graph->sharing->messages.items;
    const struct round *round = &plan->graph->sharing->rounds.items[index];
    const struct window source = {&call->operands[EXCHANGE_SOURCE], exchange->source.begin};
    const struct window target = {&call->operands[EXCHANGE_TARGET], exchange->target.begin};
    struct label **labels = plan->traffic->labels;
    polyad_traffic *total = &plan->traffic->totals[exchange->kind];
    struct label label = {.failed = plan->run.status != POLYAD_OK};
    FOR_SPAN (i, round->messages) {
        if (messages[i].direction == SEND && !label.failed) {
            pack((char *)(labels[i] + 1), source, messages[i].rows, (size_t)round->row_bytes);
            total->words += messages[i].rows.count * exchange->columns;
        }
    }
    const polyad_data *data = plan->graph->operands.items[source.view - plan->views].data;
    if (deliver(plan, index, data->name, label, total).failed)
        return;
    FOR_SPAN (i, round->messages) {
        if (messages[i].direction == RECEIVE)
            unpack((const char *)(labels[i] + 1), target, messages[i].rows, (size_t)round->row_bytes);
        else if (messages[i].direction == RECEIVE_AND_ADD)
            adders[target.view->type](labels[i] + 1, target, messages[i].rows, exchange->columns);
    }
}

polyad_status polyad_run_exchange(const polyad_call *call)
{
    polyad_plan *plan = call->backend;
    const struct exchange *exchange = call->arguments;
    double start = polyad_clock();
    FOR_SPAN (round, exchange->rounds)
        run_round(plan, call, round);
    plan->traffic->totals[exchange->kind].seconds += polyad_clock() - start;
    return POLYAD_OK;
}

/* The status is read once: a cancellation that only some ranks heard of would part them. */
void polyad_traffic_vote(polyad_plan *plan)
{
    polyad_traffic *total = &plan->traffic->totals[POLYAD_VOTE];
    double start = polyad_clock();
    struct label label = {plan->run.status != POLYAD_OK, plan->run.flag};
    FOR_SPAN (round, plan->graph->sharing->vote)
        label = deliver(plan, round, "vote", label, total);
    plan->run.flag = label.flag;
    plan->traffic->is_over = label.failed;
    total->seconds += polyad_clock() - start;
}
