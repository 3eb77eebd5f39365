#include "runtime/residence.h"

#include "runtime/aside.h"
#include "runtime/submit.h"
#include "runtime/trace/hooks.h"

#include <starpu.h>

enum {
    STAGING_ALIGNMENT = 256
};

struct tenant {
    unsigned ways; /* of the nodes that use it */
    bool written, streamed;
    void *blocks[STARPU_MAXNODES];
};

struct site {
    enum side side;
    bool used;
    int gpu_index;
    void *workspaces[LANES], *staging;
};

struct residence {
    struct tenant *tenants; /* each data */
    struct site sites[STARPU_MAXNODES];
    size_t workspace_bytes[LANES], staging_bytes; /* on each GPU */
};

static bool find_sites(const polyad_plan *plan, struct site *sites)
{
    bool any = false;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        struct executor executor = polyad_executor_of(worker);
        if (executor.memory == STARPU_MAIN_RAM || !polyad_worker_serves(plan, worker, ON_CPU | ON_GPU))
            continue;
        sites[executor.memory] =
            (struct site){executor.gpu < 0 ? CPU_SIDE : GPU_SIDE, .used = true, .gpu_index = executor.gpu};
        any = true;
    }
    return any;
}

static void raise_to(size_t *most, size_t bytes)
{
    *most = bytes > *most ? bytes : *most;
}

static void survey(polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    struct residence *residence = plan->residence;
    for (int64_t index = 0; index < graph->units.count; index++) {
        struct unit unit = plan->units[index];
        FOR_SPAN (node, graph->units.items[index]) {
            FOR_SPAN (i, graph->nodes.items[node].operands) {
                struct tenant *tenant = &residence->tenants[graph->operands.items[i].data->index];
                tenant->ways |= unit.ways;
                tenant->written |= graph->operands.items[i].access != POLYAD_READ;
            }
            size_t workspace = unit.ways & ON_GPU ? polyad_node_workspace(plan, node, GPU_SIDE) : 0;
            raise_to(&residence->workspace_bytes[unit.lane], workspace);
            raise_to(&residence->workspace_bytes[0], workspace);
        }
    }
}

static size_t staged_bytes(const polyad_plan *plan, int64_t operand)
{
    const polyad_view *shape = &plan->graph->shapes.items[operand];
    if (!plan->residence->tenants[plan->graph->operands.items[operand].data->index].streamed)
        return 0;
    return ((size_t)(shape->rows * row_bytes(shape)) + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
}

static size_t most_staged_bytes(const struct task *task, size_t *total)
{
    size_t most = 0;
    FOR_NODES (node, task) {
        size_t bytes = 0;
        FOR_SPAN (operand, task->plan->graph->nodes.items[node].operands)
            bytes += task->ways & ON_GPU ? staged_bytes(task->plan, operand) : 0;
        raise_to(&most, bytes);
        *total += bytes;
    }
    return most;
}

static bool is_on_every_gpu(const polyad_plan *plan, const polyad_data *data)
{
    return data->gpu && plan->placement.gpus == 1U << (data->gpu - 1);
}

/* What each GPU needs, given what is streamed. Also settles the size of the staging block. */
static double gpu_bytes(polyad_plan *plan)
{
    struct residence *residence = plan->residence;
    size_t total = 0;
    residence->staging_bytes = 0;
    for (int64_t task = 0; task < plan->task_count; task++)
        raise_to(&residence->staging_bytes, most_staged_bytes(&plan->tasks[task], &total));
    double bytes = (double)residence->staging_bytes;
    for (int lane = 0; lane < LANES; lane++)
        bytes += (double)residence->workspace_bytes[lane];
    for (int64_t i = 0; i < plan->graph->data.count; i++)
        if (residence->tenants[i].ways & ON_GPU && !residence->tenants[i].streamed &&
            !is_on_every_gpu(plan, plan->graph->data.items[i]))
            bytes += (double)data_bytes(plan->graph->data.items[i]);
    return bytes;
}

static struct tenant *largest_to_stream(const polyad_plan *plan)
{
    struct tenant *largest = NULL;
    int64_t most = 0;
    for (int64_t i = 0; i < plan->graph->data.count; i++) {
        struct tenant *tenant = &plan->residence->tenants[i];
        if (tenant->ways & ON_GPU && !tenant->written && !tenant->streamed && !plan->graph->data.items[i]->gpu &&
            data_bytes(plan->graph->data.items[i]) > most) {
            largest = tenant;
            most = data_bytes(plan->graph->data.items[i]);
        }
    }
    return largest;
}

static polyad_status make_room(polyad_plan *plan)
{
    const polyad_device_info *gpu = &plan->placement.info;
    for (double bytes = 0; (bytes = gpu_bytes(plan)) > (double)gpu->memory_bytes;) {
        struct tenant *tenant = largest_to_stream(plan);
        if (!tenant)
            return polyad_fail(POLYAD_ERROR_MEMORY,
                               "not enough memory on %s device %d: %.1f MB needed even with constant data streamed, "
                               "%.1f MB allowed",
                               polyad_device_name(gpu->kind), gpu->number, bytes / 1e6,
                               (double)gpu->memory_bytes / 1e6);
        tenant->streamed = true;
    }
    for (struct task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        size_t total = 0;
        /* All lanes share the staging block, and beside the copies a launch costs nothing. */
        if (most_staged_bytes(task, &total))
            task->ways &= ~(unsigned)CAPTURABLE;
        task->seconds[GPU_SIDE] += (double)total / BUS_BYTES_PER_SECOND;
    }
    return POLYAD_OK;
}

static polyad_status allocate(const polyad_plan *plan, const struct site *site, size_t bytes, const char *what,
                              void **block)
{
    if (bytes == 0)
        return POLYAD_OK;
    if (site->side == CPU_SIDE)
        return polyad_allocate(block, 1, bytes, what);
    polyad_status status = plan->gpu_operations->allocate(plan->gpus[site->gpu_index], bytes, block);
    return status == POLYAD_OK ? status
                               : polyad_fail(status, "%s device %d has no %.1f MB for %s: %s",
                                             polyad_device_name(plan->placement.info.kind), site->gpu_index + 1,
                                             (double)bytes / 1e6, what, polyad_error_message());
}

static void release(const polyad_plan *plan, const struct site *site, void *block)
{
    if (site->side == CPU_SIDE)
        polyad_free(block);
    else if (block)
        plan->gpu_operations->release(plan->gpus[site->gpu_index], block);
}

static bool is_home(const struct site *site, const polyad_data *data)
{
    return site->side == GPU_SIDE && site->gpu_index == data->gpu - 1;
}

static polyad_status allocate_site(polyad_plan *plan, unsigned memory)
{
    struct residence *residence = plan->residence;
    struct site *site = &residence->sites[memory];
    for (int64_t i = 0; i < plan->graph->data.count; i++) {
        const polyad_data *data = plan->graph->data.items[i];
        struct tenant *tenant = &residence->tenants[i];
        if (is_home(site, data))
            tenant->blocks[memory] = data->view.address;
        else if (tenant->ways >> site->side & 1 && !tenant->streamed)
            POLYAD_TRY(allocate(plan, site, (size_t)data_bytes(data), data->name, &tenant->blocks[memory]));
    }
    if (site->side == CPU_SIDE)
        return POLYAD_OK;
    for (int lane = 0; lane < LANES; lane++)
        POLYAD_TRY(allocate(plan, site, residence->workspace_bytes[lane], "a workspace", &site->workspaces[lane]));
    return allocate(plan, site, residence->staging_bytes, "streamed data", &site->staging);
}

static polyad_status allocate_sites(void *argument)
{
    polyad_plan *plan = argument;
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++)
        if (plan->residence->sites[memory].used)
            POLYAD_TRY(allocate_site(plan, memory));
    return POLYAD_OK;
}

static polyad_status forget_regions(void *argument)
{
    polyad_plan *plan = argument;
    for (struct task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        for (struct region *region = task->regions; region < task->regions + POLYAD_MAX_GPUS; region++) {
            if (region->recording) {
                plan->gpu_operations->capture->forget(region->recording);
                /* Back to the run that captures. */
                *region = (struct region){.runs = region->runs - 1};
            }
        }
    }
    return POLYAD_OK;
}

static polyad_status release_sites(void *argument)
{
    polyad_plan *plan = argument;
    forget_regions(plan);
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++) {
        const struct site *site = &plan->residence->sites[memory];
        for (int64_t i = 0; plan->residence->tenants && i < plan->graph->data.count; i++)
            if (!is_home(site, plan->graph->data.items[i]))
                release(plan, site, plan->residence->tenants[i].blocks[memory]);
        for (int lane = 0; lane < LANES; lane++)
            release(plan, site, site->workspaces[lane]);
        release(plan, site, site->staging);
    }
    return POLYAD_OK;
}

polyad_status polyad_residence_create(polyad_plan *plan)
{
    struct residence residence = {0};
    if (!find_sites(plan, residence.sites))
        return POLYAD_OK;
    POLYAD_TRY(polyad_allocate(&plan->residence, 1, sizeof residence, "a plan"));
    *plan->residence = residence;
    POLYAD_TRY(polyad_allocate(&plan->residence->tenants, plan->graph->data.count, sizeof(struct tenant), "a plan"));
    survey(plan);
    if (plan->placement.gpus)
        POLYAD_TRY(make_room(plan));
    return polyad_aside(allocate_sites, plan);
}

void polyad_residence_destroy(polyad_plan *plan)
{
    if (!plan->residence)
        return;
    if (polyad_aside(release_sites, plan) != POLYAD_OK)
        release_sites(plan);
    polyad_free(plan->residence->tenants);
    polyad_free(plan->residence);
    plan->residence = NULL;
}

void *polyad_residence_block(const polyad_plan *plan, const polyad_data *data, unsigned memory)
{
    return plan->residence->tenants[data->index].blocks[memory];
}

unsigned polyad_residence_home(const polyad_plan *plan, const polyad_data *data)
{
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++)
        if (is_home(&plan->residence->sites[memory], data))
            return memory;
    return STARPU_MAIN_RAM;
}

polyad_status polyad_residence_rebind(polyad_plan *plan, const polyad_data *data, void *address)
{
    POLYAD_TRY(polyad_aside(forget_regions, plan));
    plan->residence->tenants[data->index].blocks[polyad_residence_home(plan, data)] = address;
    return POLYAD_OK;
}

void *polyad_residence_workspace(const polyad_plan *plan, struct executor executor, int lane)
{
    return plan->residence->sites[executor.memory].workspaces[lane];
}

/* Rows without gaps become one, because drivers copy short rows one by one. */
static struct host_rows host_rows_of(polyad_view view)
{
    struct host_rows rows = {view.address, (size_t)view.rows, (size_t)row_bytes(&view), (size_t)stride_bytes(&view)};
    size_t bytes = rows.count * rows.bytes;
    return rows.bytes == rows.stride && bytes <= INT32_MAX ? (struct host_rows){rows.first, 1, bytes, bytes} : rows;
}

polyad_status polyad_residence_locate(polyad_plan *plan, int64_t node, struct executor executor)
{
    size_t staged = 0;
    FOR_SPAN (i, plan->graph->nodes.items[node].operands) {
        struct operand operand = plan->graph->operands.items[i];
        polyad_view view = polyad_home_view(plan, i);
        char *block = polyad_residence_block(plan, operand.data, executor.memory);
        size_t offset = (size_t)(operand.rows.begin * row_bytes(&view));
        if (executor.gpu >= 0 && staged_bytes(plan, i)) {
            block = plan->residence->sites[executor.memory].staging;
            offset = staged;
            staged += staged_bytes(plan, i);
            struct transfer upload = {
                {operand.data, operand.rows}, STARPU_MAIN_RAM, executor.memory, polyad_clock(), true};
            POLYAD_TRY(plan->gpu_operations->upload(plan->gpus[executor.gpu], block, offset, host_rows_of(view)));
            polyad_trace_add_transfer(plan, upload);
        }
        bool is_pointer = executor.gpu < 0 || plan->gpu_operations->has_pointers;
        if (block || executor.gpu >= 0) {
            view.address = block && is_pointer ? block + offset : block;
            view.stride = view.columns;
        }
        plan->views[i] = view;
        plan->offsets[i] = is_pointer ? 0 : offset;
    }
    return POLYAD_OK;
}
