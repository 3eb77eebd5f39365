/* Lays the candidates out in panels, most promising first, and runs a graph with a node for each block of queries. */
#include "graphs/als/lists/search.h"

#include "codelets/best_items.h"

#include <math.h>
#include <polyad/plan.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERANDS = BEST_PANELS + 1,
    NODES_PER_THREAD = 8,
    MOST_NODE_QUERIES = 768
};

struct candidate {
    double promise, norm, bias;
    int32_t item;
};

struct searching {
    const struct item_search *search;
    const polyad_item_lists *lists;
    polyad_view views[OPERANDS];
    struct candidate *candidates;
};

double polyad_factor_norm(const polyad_als_model *model, const void *factors, int64_t row)
{
    double squares = 0;
    for (int64_t r = 0; r < model->rank; r++) {
        double element = real_at(factors, model->type, row * model->rank + r);
        squares += element * element;
    }
    return sqrt(squares);
}

static polyad_status allocate_operands(struct searching *s)
{
    const polyad_als_model *model = s->search->candidates;
    const polyad_rated *excluded = s->search->excluded;
    int64_t count = s->search->count, length = smaller(s->lists->length, model->items);
    int64_t panels = divide_up(model->items, PANEL_ITEMS);
    int64_t listed = excluded && excluded->users ? excluded->starts[excluded->users] : 0;
    const polyad_view views[OPERANDS] = {
        [BEST_ITEMS] = {NULL, POLYAD_I32, count, length, length},
        [BEST_SCORES] = {NULL, model->type, count, length, length},
        [BEST_QUERIES] = {NULL, model->type, count, model->rank + 1, model->rank + 1},
        [BEST_SPANS] = {NULL, POLYAD_I64, count, 2, 2},
        [BEST_EXCLUDED] = {NULL, POLYAD_I32, larger(listed, 1), 1, 1},
        [BEST_ORDER] = {NULL, POLYAD_I32, model->items, 2, 2},
        [BEST_BOUNDS] = {NULL, model->type, panels, 2, 2},
        [BEST_PANELS] = {NULL, model->type, panels * (model->rank + 1), PANEL_ITEMS, PANEL_ITEMS},
    };
    memcpy(s->views, views, sizeof views);
    static const int32_t nothing;
    s->views[BEST_EXCLUDED].address = listed ? excluded->items : (int32_t *)&nothing;
    for (polyad_view *view = s->views; view < s->views + OPERANDS; view++)
        if (!view->address)
            POLYAD_TRY(polyad_allocate(&view->address, view->rows * view->columns, polyad_type_size(view->type),
                                       "the search for the best items"));
    return polyad_allocate(&s->candidates, model->items, sizeof *s->candidates, "the search for the best items");
}

static polyad_status gather_queries(void *argument, int64_t part, struct range queries)
{
    (void)part;
    const struct searching *s = argument;
    const struct item_search *search = s->search;
    const polyad_als_model *model = search->candidates;
    size_t size = polyad_type_size(model->type), bytes = (size_t)model->rank * size;
    for (int64_t q = queries.begin; q < queries.end; q++) {
        int64_t row = row_of_query(search, q), *span = (int64_t *)s->views[BEST_SPANS].address + 2 * q;
        char *query = (char *)s->views[BEST_QUERIES].address + (size_t)q * (bytes + size);
        if (bytes && is_among(row, search->factor_rows))
            memcpy(query, (const char *)search->factors + (size_t)row * bytes, bytes);
        else if (search->unseen_factor)
            memcpy(query, search->unseen_factor, bytes);
        set_real(query, model->type, model->rank, polyad_factor_norm(model, query, 0));
        if (search->excluded && is_among(row, search->excluded->users))
            memcpy(span, search->excluded->starts + row, 2 * sizeof *span);
    }
    return POLYAD_OK;
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->promise != b->promise ? (a->promise < b->promise) - (a->promise > b->promise) : a->item - b->item;
}

/* By the most that an item could score with a query of the usual norm. */
static void order_candidates(const struct searching *s)
{
    const polyad_als_model *model = s->search->candidates;
    const polyad_view *queries = &s->views[BEST_QUERIES];
    double usual_norm = 0;
    for (int64_t q = 0; q < queries->rows; q++)
        usual_norm += real_at(queries->address, model->type, q * queries->stride + model->rank) / (double)queries->rows;
    for (int32_t item = 0; item < model->items; item++) {
        double norm = polyad_factor_norm(model, model->item_factors, item);
        double bias = bias_at(model, model->item_bias, item, model->items);
        s->candidates[item] = (struct candidate){fmin(usual_norm * norm + bias, INFINITY), norm, bias, item};
    }
    qsort(s->candidates, (size_t)model->items, sizeof *s->candidates, compare_candidates);
}

static void pack_candidates(const struct searching *s)
{
    const polyad_als_model *model = s->search->candidates;
    const double rounding = 2 * (double)(model->rank + 4) * epsilon_of(model->type);
    void *panels = s->views[BEST_PANELS].address, *bounds = s->views[BEST_BOUNDS].address;
    int32_t(*order)[2] = s->views[BEST_ORDER].address;
    double most_norm = 0, most_bias = -INFINITY;
    for (int64_t place = model->items - 1; place >= 0; place--) {
        const struct candidate *candidate = &s->candidates[place];
        int64_t panel = place / PANEL_ITEMS, first = panel * (model->rank + 1) * PANEL_ITEMS + place % PANEL_ITEMS;
        order[place][0] = candidate->item;
        order[candidate->item][1] = (int32_t)place;
        for (int64_t r = 0; r < model->rank; r++)
            set_real(panels, model->type, first + r * PANEL_ITEMS,
                     real_at(model->item_factors, model->type, candidate->item * model->rank + r));
        set_real(panels, model->type, first + model->rank * PANEL_ITEMS, candidate->bias);
        most_norm = fmax(most_norm, candidate->norm * (1 + rounding));
        most_bias = fmax(most_bias, candidate->bias + fabs(candidate->bias) * rounding);
        set_real(bounds, model->type, 2 * panel, most_norm);
        set_real(bounds, model->type, 2 * panel + 1, most_bias);
    }
}

static void add_nodes(polyad_graph *graph, const struct searching *s, int threads)
{
    polyad_tile tiles[OPERANDS];
    for (int o = 0; o < OPERANDS; o++) {
        polyad_data *data = NULL;
        polyad_graph_wrap(graph, polyad_codelet_best_items.parameters[o].name, s->views[o], &data);
        tiles[o] = polyad_whole(data);
    }
    int64_t count = s->search->count, step = smaller(count / (NODES_PER_THREAD * threads) + 1, MOST_NODE_QUERIES);
    for (int64_t first = 0; first < count; first += step) {
        for (int o = BEST_ITEMS; o <= BEST_SPANS; o++)
            tiles[o] = polyad_rows(tiles[o].data, first, smaller(step, count - first));
        polyad_graph_add(graph, &polyad_codelet_best_items, tiles, OPERANDS, NULL);
    }
}

static polyad_status run_graph(polyad_context *context, const struct searching *s)
{
    /* Only the CPU has the kernel, so the job is placed as one for which no driver is worth starting. */
    polyad_placement placement;
    POLYAD_TRY(polyad_context_place(context, &(polyad_job_size){.passes = 1}, &placement));
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.placement = &placement;
    polyad_graph *graph = NULL;
    POLYAD_TRY(polyad_graph_create(context, &graph));
    add_nodes(graph, s, polyad_context_threads(context));
    polyad_plan *plan = NULL;
    polyad_status status = polyad_plan_create(graph, &options, &plan);
    if (status == POLYAD_OK)
        status = polyad_plan_run(plan);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}

static void export_lists(const struct searching *s)
{
    const polyad_item_lists *lists = s->lists;
    const polyad_view *items = &s->views[BEST_ITEMS], *scores = &s->views[BEST_SCORES];
    for (int64_t q = 0; q < s->search->count; q++)
        for (int64_t place = 0; place < lists->length; place++) {
            bool is_found = place < items->columns;
            int64_t from = q * items->columns + place, to = q * lists->length + place;
            lists->items[to] = is_found ? ((const int32_t *)items->address)[from] : -1;
            if (lists->scores)
                lists->scores[to] = is_found ? real_at(scores->address, scores->type, from) : 0;
        }
}

static polyad_status find_lists(polyad_context *context, struct searching *s)
{
    POLYAD_TRY(allocate_operands(s));
    struct parts parts = polyad_parts(context, s->search->count, 32 * (double)(s->search->candidates->rank + 1));
    POLYAD_TRY(polyad_for_each_part(context, "gather queries", parts, gather_queries, s));
    order_candidates(s);
    pack_candidates(s);
    return run_graph(context, s);
}

polyad_status polyad_search_items(polyad_context *context, const struct item_search *search,
                                  const polyad_item_lists *lists)
{
    if (search->count < 0 || !lists || !is_among(lists->length - 1, INT32_MAX) || !lists->items)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the lists need a count, a length from 1, and room for their items");
    struct searching s = {.search = search, .lists = lists};
    polyad_status status = search->count && search->candidates->items ? find_lists(context, &s) : POLYAD_OK;
    if (status == POLYAD_OK)
        export_lists(&s);
    for (int o = 0; o < OPERANDS; o++)
        if (o != BEST_EXCLUDED)
            polyad_free(s.views[o].address);
    polyad_free(s.candidates);
    return status;
}
