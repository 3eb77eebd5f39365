/* Each piece has a fixed place in its data's block on every memory node, so a node that reads several finds them in a
 * row. */
#include "runtime/replicas.h"

#include "runtime/engine.h"
#include "runtime/residence.h"
#include "runtime/watched_matrix.h"

#include <stdlib.h>

struct buffer {
    int64_t piece;
    polyad_access access;
};

struct replicas {
    starpu_data_handle_t *handles; /* of each piece that is ever away from home */
    LIST(struct buffer) buffers;   /* by task; a piece is there once, as StarPU misorders R beside W */
    struct span *buffers_of;
};

static bool travels(const polyad_plan *plan, int64_t piece)
{
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++)
        if (polyad_residence_block(plan, plan->pieces.all.items[piece].data, memory))
            return true;
    return false;
}

static char *block_on(const polyad_plan *plan, const polyad_data *data, unsigned memory)
{
    return memory == STARPU_MAIN_RAM ? plan->homes[data->index] : polyad_residence_block(plan, data, memory);
}

static void register_piece(polyad_plan *plan, int64_t index)
{
    struct piece piece = plan->pieces.all.items[index];
    const polyad_view *view = &piece.data->view;
    starpu_data_handle_t *handle = &plan->replicas->handles[index];
    unsigned home_memory = polyad_residence_home(plan, piece.data);
    char *home = block_on(plan, piece.data, home_memory) + piece.rows.begin * stride_bytes(view);
    *handle = polyad_register_watched(plan, piece, home_memory, home);
    starpu_data_set_sequential_consistency_flag(*handle, 0);
    size_t offset = (size_t)(piece.rows.begin * row_bytes(view));
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++) {
        uintptr_t block = (uintptr_t)block_on(plan, piece.data, memory);
        if (block && memory != home_memory)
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
            if (!replicas->handles[piece])
                continue;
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

polyad_status polyad_replicas_create(polyad_plan *plan)
{
    POLYAD_TRY(polyad_allocate(&plan->replicas, 1, sizeof *plan->replicas, "a plan"));
    struct replicas *replicas = plan->replicas;
    POLYAD_TRY(polyad_allocate(&replicas->handles, plan->pieces.all.count, sizeof(starpu_data_handle_t), "a plan"));
    POLYAD_TRY(polyad_allocate(&replicas->buffers_of, plan->task_count, sizeof(struct span), "a plan"));
    for (int64_t piece = 0; piece < plan->pieces.all.count; piece++)
        if (travels(plan, piece))
            register_piece(plan, piece);
    return list_buffers(plan);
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
    polyad_engine_rest();
    polyad_free(replicas->handles);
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
        if (plan->pieces.all.items[piece].data == data && plan->replicas->handles[piece]) {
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
    for (int i = 0; i < submitted->nbuffers; i++) {
        struct buffer buffer = replicas->buffers.items[span.begin + i];
        STARPU_TASK_SET_HANDLE(submitted, replicas->handles[buffer.piece], i);
        STARPU_TASK_SET_MODE(submitted, modes[buffer.access], i);
    }
    return POLYAD_OK;
}

void polyad_replicas_bring_home(polyad_plan *plan)
{
    if (!plan->replicas)
        return;
    polyad_engine_wake();
    for (int64_t piece = 0; piece < plan->pieces.all.count; piece++) {
        starpu_data_handle_t handle = plan->replicas->handles[piece];
        const polyad_data *data = plan->pieces.all.items[piece].data;
        int home = (int)polyad_residence_home(plan, data);
        if (handle && !data->scratch && starpu_data_acquire_on_node(handle, home, STARPU_RW) == 0)
            starpu_data_release_on_node(handle, home);
    }
    polyad_engine_rest();
}
