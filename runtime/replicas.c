/*
 * StarPU would put each piece anywhere, but a node that reads several pieces needs them in a row. Such data gets one
 * block on every memory node for the life of the plan, with a fixed place in it for each piece. Other pieces are
 * StarPU's to allocate and evict.
 */
#include "runtime/replicas.h"

#include "runtime/engine.h"

#include <stdlib.h>

struct buffer {
    int64_t piece;
    polyad_access access;
};

struct replicas {
    starpu_data_handle_t *handles;        /* of each piece */
    uintptr_t (*blocks)[STARPU_MAXNODES]; /* of each data on each memory node, or 0 */
    int64_t *first_pieces;                /* of each operand */
    LIST(struct buffer) buffers;          /* by task; a piece is there once, as StarPU misorders R beside W */
    struct span *buffers_of;
};

static size_t block_bytes(const polyad_data *data)
{
    return (size_t)(data->view.rows * row_bytes(&data->view));
}

static bool has_worker(unsigned memory)
{
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
        if (starpu_worker_get_memory_node(worker) == memory)
            return true;
    return false;
}

static polyad_status allocate_blocks(struct replicas *replicas, const polyad_data *data)
{
    for (unsigned memory = 0; memory < starpu_memory_nodes_get_count(); memory++) {
        uintptr_t *block = &replicas->blocks[data->index][memory];
        if (memory == STARPU_MAIN_RAM || *block || !has_worker(memory))
            continue;
        if (!(*block = starpu_malloc_on_node(memory, block_bytes(data))))
            return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory on memory node %u for %s: %zu bytes needed",
                               memory, data->name, block_bytes(data));
    }
    return POLYAD_OK;
}

static polyad_status place_operands(polyad_plan *plan)
{
    for (int64_t i = 0; i < plan->graph->operands.count; i++) {
        struct operand operand = plan->graph->operands.items[i];
        if (operand.rows.begin == operand.rows.end)
            continue;
        int64_t first = polyad_piece_at(&plan->pieces, operand.data, operand.rows.begin);
        plan->replicas->first_pieces[i] = first;
        if (operand.rows.end > plan->pieces.all.items[first].rows.end)
            POLYAD_TRY(allocate_blocks(plan->replicas, operand.data));
    }
    return POLYAD_OK;
}

static void register_piece(polyad_plan *plan, int64_t index)
{
    struct piece piece = plan->pieces.all.items[index];
    const polyad_view *view = &piece.data->view;
    starpu_data_handle_t *handle = &plan->replicas->handles[index];
    char *home = plan->homes[piece.data->index] + piece.rows.begin * stride_bytes(view);
    starpu_matrix_data_register(handle, STARPU_MAIN_RAM, (uintptr_t)home, (uint32_t)view->stride,
                                (uint32_t)view->columns, (uint32_t)(piece.rows.end - piece.rows.begin),
                                polyad_type_size(view->type));
    starpu_data_set_sequential_consistency_flag(*handle, 0);
    size_t offset = (size_t)(piece.rows.begin * row_bytes(view));
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++) {
        uintptr_t block = plan->replicas->blocks[piece.data->index][memory];
        if (block)
            starpu_matrix_ptr_register(*handle, memory, block + offset, block, offset, (uint32_t)view->columns);
    }
}

/* `slots` holds, for each piece, 1 + its latest place among the buffers. */
static polyad_status add_unit_buffers(polyad_plan *plan, int64_t unit, int64_t task_begin, int64_t *slots)
{
    struct replicas *replicas = plan->replicas;
    int64_t unit_begin = replicas->buffers.count;
    FOR_SPAN (i, plan->pieces.uses_of[unit]) {
        struct use use = plan->pieces.uses.items[i];
        FOR_SPAN (piece, use.pieces) {
            if (slots[piece] <= task_begin) {
                POLYAD_TRY(LIST_APPEND(replicas->buffers, (struct buffer){piece, use.access}));
                slots[piece] = replicas->buffers.count;
            }
            struct buffer *buffer = &replicas->buffers.items[slots[piece] - 1];
            bool overwritten_earlier = slots[piece] <= unit_begin && buffer->access == POLYAD_WRITE;
            if (!overwritten_earlier)
                buffer->access |= use.access;
        }
    }
    return POLYAD_OK;
}

static polyad_status list_buffers(polyad_plan *plan)
{
    int64_t *slots = NULL;
    polyad_status status = polyad_allocate(&slots, plan->pieces.all.count, sizeof *slots, "a plan");
    for (int64_t task = 0; task < plan->task_count; task++) {
        int64_t begin = plan->replicas->buffers.count;
        FOR_SPAN (i, plan->tasks[task].units)
            if (status == POLYAD_OK)
                status = add_unit_buffers(plan, plan->task_units[i], begin, slots);
        plan->replicas->buffers_of[task] = (struct span){begin, plan->replicas->buffers.count};
    }
    polyad_free(slots);
    return status;
}

static polyad_status create(polyad_plan *plan)
{
    POLYAD_TRY(polyad_allocate(&plan->replicas, 1, sizeof *plan->replicas, "a plan"));
    struct replicas *replicas = plan->replicas;
    POLYAD_TRY(polyad_allocate(&replicas->handles, plan->pieces.all.count, sizeof(starpu_data_handle_t), "a plan"));
    POLYAD_TRY(polyad_allocate(&replicas->blocks, plan->graph->data.count, sizeof *replicas->blocks, "a plan"));
    POLYAD_TRY(polyad_allocate(&replicas->first_pieces, plan->graph->operands.count, sizeof(int64_t), "a plan"));
    POLYAD_TRY(polyad_allocate(&replicas->buffers_of, plan->task_count, sizeof(struct span), "a plan"));
    POLYAD_TRY(list_buffers(plan));
    POLYAD_TRY(place_operands(plan));
    for (int64_t piece = 0; piece < plan->pieces.all.count; piece++)
        register_piece(plan, piece);
    return POLYAD_OK;
}

polyad_status polyad_replicas_create(polyad_plan *plan)
{
    if (starpu_memory_nodes_get_count() == 1)
        return POLYAD_OK;
    polyad_status status = create(plan);
    if (status != POLYAD_OK)
        polyad_replicas_destroy(plan);
    return status;
}

void polyad_replicas_destroy(polyad_plan *plan)
{
    struct replicas *replicas = plan->replicas;
    if (!replicas)
        return;
    polyad_engine_wake();
    for (int64_t piece = 0; replicas->handles && piece < plan->pieces.all.count; piece++)
        if (replicas->handles[piece])
            starpu_data_unregister_no_coherency(replicas->handles[piece]);
    for (int64_t data = 0; replicas->blocks && data < plan->graph->data.count; data++)
        for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++)
            if (replicas->blocks[data][memory])
                starpu_free_on_node(memory, replicas->blocks[data][memory], block_bytes(plan->graph->data.items[data]));
    polyad_engine_rest();
    polyad_free(replicas->handles);
    polyad_free(replicas->blocks);
    polyad_free(replicas->first_pieces);
    polyad_free(replicas->buffers_of);
    free(replicas->buffers.items);
    polyad_free(replicas);
    plan->replicas = NULL;
}

void polyad_replicas_rebind(polyad_plan *plan, const polyad_data *data)
{
    if (!plan->replicas)
        return;
    polyad_engine_wake();
    for (int64_t piece = 0; piece < plan->pieces.all.count; piece++) {
        if (plan->pieces.all.items[piece].data == data) {
            starpu_data_unregister_no_coherency(plan->replicas->handles[piece]);
            register_piece(plan, piece);
        }
    }
    polyad_engine_rest();
}

polyad_status polyad_replicas_attach_buffers(const struct task *task, struct starpu_task *submitted)
{
    static const enum starpu_data_access_mode modes[] = {
        [POLYAD_READ] = STARPU_R, [POLYAD_WRITE] = STARPU_W, [POLYAD_UPDATE] = STARPU_RW};
    const struct replicas *replicas = task->plan->replicas;
    if (!replicas)
        return POLYAD_OK;
    struct span span = replicas->buffers_of[task - task->plan->tasks];
    size_t count = (size_t)(span.end - span.begin);
    if (count > STARPU_NMAXBUFS) {
        /* StarPU frees these with the task. */
        submitted->dyn_handles = malloc(count * sizeof(starpu_data_handle_t));
        submitted->dyn_modes = malloc(count * sizeof *submitted->dyn_modes);
        if (!submitted->dyn_handles || !submitted->dyn_modes)
            return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to submit a task");
    }
    submitted->nbuffers = (int)count;
    FOR_SPAN (i, span) {
        struct buffer buffer = replicas->buffers.items[i];
        STARPU_TASK_SET_HANDLE(submitted, replicas->handles[buffer.piece], i - span.begin);
        STARPU_TASK_SET_MODE(submitted, modes[buffer.access], i - span.begin);
    }
    return POLYAD_OK;
}

static void locate_operand(const polyad_plan *plan, int64_t index, unsigned memory)
{
    struct operand operand = plan->graph->operands.items[index];
    if (operand.rows.begin == operand.rows.end)
        return;
    int64_t piece = plan->replicas->first_pieces[index];
    const struct starpu_matrix_interface *copy =
        starpu_data_get_interface_on_node(plan->replicas->handles[piece], memory);
    polyad_view *view = &plan->views[index];
    view->stride = copy->ld;
    view->address =
        (char *)copy->ptr + (operand.rows.begin - plan->pieces.all.items[piece].rows.begin) * stride_bytes(view);
}

void polyad_replicas_locate(const struct task *task, unsigned memory)
{
    const polyad_plan *plan = task->plan;
    if (!plan->replicas)
        return;
    FOR_SPAN (i, task->units)
        FOR_SPAN (node, plan->graph->units.items[plan->task_units[i]])
            FOR_SPAN (operand, plan->graph->nodes.items[node].operands)
                locate_operand(plan, operand, memory);
}

void polyad_replicas_bring_home(polyad_plan *plan)
{
    if (!plan->replicas)
        return;
    polyad_engine_wake();
    for (int64_t piece = 0; piece < plan->pieces.all.count; piece++) {
        starpu_data_handle_t handle = plan->replicas->handles[piece];
        if (!plan->pieces.all.items[piece].data->scratch && starpu_data_acquire(handle, STARPU_RW) == 0)
            starpu_data_release(handle);
    }
    polyad_engine_rest();
}
