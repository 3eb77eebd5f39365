#include "runtime/numa.h"

#include "runtime/cores.h"
#include "runtime/devices.h"
#include "runtime/engine.h"

#include <polyad/builder.h>

#include <string.h>

enum {
    NO_DOMAIN = -1,
    SMALLEST_PAGE = 4 << 10,
    HUGE_PAGE = 2 << 20
};

/* Memory is placed by whole pages, and smaller data stays in the caches anyway. */
static bool is_worth_dividing(int64_t bytes, int domains)
{
    return domains > 1 && bytes >= (int64_t)domains * HUGE_PAGE;
}

/* The domain of a tile's middle row. A tile that is most of its data belongs to none. */
static int domain_of_tile(const struct domains *domains, const polyad_data *data, struct span rows)
{
    double all = (double)data->view.rows;
    if (!is_worth_dividing(data_bytes(data), domains->count) || (double)(rows.end - rows.begin) > 0.6 * all)
        return NO_DOMAIN;
    return domains->of_share[(int)((double)(rows.begin + rows.end) / (2 * all) * domains->workers)];
}

/* Adds the bytes of a unit's tiles of one kind of data to their domains. */
static void weigh_unit(const polyad_plan *plan, int64_t unit, bool scratch, int64_t *bytes)
{
    const struct piece *pieces = plan->pieces.all.items;
    FOR_SPAN (i, plan->pieces.uses_of[unit]) {
        struct span used = plan->pieces.uses.items[i].pieces;
        const polyad_data *data = pieces[used.begin].data;
        struct span rows = {pieces[used.begin].rows.begin, pieces[used.end - 1].rows.end};
        int domain = data->scratch == scratch ? domain_of_tile(plan->domains, data, rows) : NO_DOMAIN;
        if (domain != NO_DOMAIN)
            bytes[domain] += (rows.end - rows.begin) * row_bytes(&data->view);
    }
}

static int heaviest_domain(const struct task *task, bool scratch)
{
    int64_t bytes[STARPU_MAXCPUS] = {0};
    FOR_SPAN (i, task->units)
        weigh_unit(task->plan, task->plan->task_units[i], scratch, bytes);
    int heaviest = 0;
    for (int domain = 1; domain < task->plan->domains->count; domain++)
        heaviest = bytes[domain] > bytes[heaviest] ? domain : heaviest;
    return bytes[heaviest] ? heaviest : NO_DOMAIN;
}

/* Wrapped data decides, because scratch is untouched, and will lie wherever its first task runs. */
void polyad_assign_domains(polyad_plan *plan)
{
    plan->domains = polyad_engine_domains();
    for (struct task *task = plan->tasks; plan->domains && task < plan->tasks + plan->task_count; task++) {
        task->domain = heaviest_domain(task, false);
        if (task->domain == NO_DOMAIN)
            task->domain = heaviest_domain(task, true);
    }
}

void polyad_deal(polyad_plan *plan, struct span places, void (*offer)(polyad_plan *plan, int64_t place))
{
    if (!plan->domains) {
        FOR_SPAN (place, places)
            offer(plan, place);
        return;
    }
    /* Tiles mostly come in the order of their rows, so long steps serve the domains by turns. */
    int64_t step = (places.end - places.begin + plan->domains->count - 1) / plan->domains->count;
    plan->run.dealers++;
    for (int64_t first = places.begin; first < places.begin + step; first++)
        for (int64_t place = first; place < places.end; place += step)
            offer(plan, place);
    plan->run.dealers--;
}

bool polyad_is_kept_from(const struct task *task, int worker)
{
    const polyad_plan *plan = task->plan;
    return plan->domains && task->domain != NO_DOMAIN && task->domain != plan->domains->of_worker[worker] &&
           plan->run.dealers > 0;
}

int polyad_context_numa_nodes(const polyad_context *context)
{
    return context->numa_nodes;
}

static polyad_status touch_pages(const polyad_call *call)
{
    volatile char *bytes = call->operands[0].address;
    for (int64_t i = 0; i < call->operands[0].rows; i += SMALLEST_PAGE)
        bytes[i] = 0;
    return POLYAD_OK;
}

static void add_shares(polyad_graph *graph, polyad_view block, const char *name)
{
    static const polyad_codelet first_touch = {
        .name = "first touch", .parameters = {{"share", POLYAD_UPDATE}}, .cpu = {.run = touch_pages}};
    polyad_data *data = NULL;
    polyad_graph_wrap(graph, name, block, &data);
    int workers = graph->context->threads;
    for (int share = 0; share < workers; share++) {
        int64_t first = block.rows * share / workers;
        POLYAD_GRAPH_ADD(graph, &first_touch, NULL,
                         polyad_rows(data, first, block.rows * (share + 1) / workers - first));
    }
}

static polyad_status touch_shares(polyad_context *context, polyad_view block, const char *name)
{
    polyad_graph *graph = NULL;
    POLYAD_TRY(polyad_graph_create(context, &graph));
    add_shares(graph, block, name);
    polyad_placement cpu = polyad_cpu_placement(context);
    polyad_plan *plan = NULL;
    polyad_status status = polyad_plan_create(graph, &(polyad_plan_options){.placement = &cpu}, &plan);
    if (status == POLYAD_OK) {
        /* Dealing never ends, so that no share is stolen. */
        plan->run.dealers = 1;
        status = polyad_plan_run(plan);
    }
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}

polyad_status polyad_allocate_rows(polyad_context *context, void *pointer_address, int64_t rows, size_t row_size,
                                   const char *what)
{
    POLYAD_TRY(polyad_allocate(pointer_address, rows, row_size, what));
    polyad_view block = {.type = POLYAD_BYTE, .rows = rows * (int64_t)row_size, .columns = 1, .stride = 1};
    if (!is_worth_dividing(block.rows, context->numa_nodes) || polyad_is_executing())
        return POLYAD_OK;
    memcpy(&block.address, pointer_address, sizeof block.address);
    polyad_status status = touch_shares(context, block, what);
    if (status != POLYAD_OK) {
        polyad_free(block.address);
        memcpy(pointer_address, &(void *){NULL}, sizeof block.address);
    }
    return status;
}
