#include "runtime/watched_matrix.h"

#include "runtime/trace/hooks.h"

#include <errno.h>

struct watched_matrix {
    struct starpu_matrix_interface matrix;
    const polyad_plan *plan;
    struct piece piece;
};

/*
 * A traced copy is awaited, so that its time is true. CUDA's is not: StarPU would wait for the whole device, which a
 * capture on another thread does not survive.
 */
static int copy(void *source, unsigned from, void *target, unsigned to, void *channel)
{
    int (*copy_matrix)(void *, unsigned, void *, unsigned, void *) =
        starpu_interface_matrix_ops.copy_methods->any_to_any;
    const struct watched_matrix *watched = source;
    if (!watched->plan->traced.trace)
        return copy_matrix(source, from, target, to, channel);
    bool is_cuda = starpu_node_get_kind(from) == STARPU_CUDA_RAM || starpu_node_get_kind(to) == STARPU_CUDA_RAM;
    double start = polyad_clock();
    int result = copy_matrix(source, from, target, to, is_cuda ? channel : NULL);
    polyad_trace_add_transfer(watched->plan, (struct transfer){watched->piece, from, to, start, result == -EAGAIN});
    return result;
}

static void register_on_each_memory(starpu_data_handle_t handle, int home, void *interface)
{
    const struct watched_matrix *given = interface;
    starpu_interface_matrix_ops.register_data_handle(handle, home, interface);
    for (unsigned memory = 0; memory < STARPU_MAXNODES; memory++) {
        struct watched_matrix *local = starpu_data_get_interface_on_node(handle, memory);
        local->plan = given->plan;
        local->piece = given->piece;
    }
}

static struct starpu_data_interface_ops operations;

static void derive_operations(void)
{
    static const struct starpu_data_copy_methods methods = {.any_to_any = copy};
    operations = starpu_interface_matrix_ops;
    operations.interface_size = sizeof(struct watched_matrix);
    operations.register_data_handle = register_on_each_memory;
    operations.copy_methods = &methods;
}

starpu_data_handle_t polyad_register_watched(const polyad_plan *plan, struct piece piece, unsigned memory, void *home)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, derive_operations);
    const polyad_view *view = &piece.data->view;
    int64_t rows = piece.rows.end - piece.rows.begin;
    struct watched_matrix watched = {.matrix = {.id = STARPU_MATRIX_INTERFACE_ID,
                                                .ptr = (uintptr_t)home,
                                                .dev_handle = (uintptr_t)home,
                                                .nx = (uint32_t)view->columns,
                                                .ny = (uint32_t)rows,
                                                .ld = (uint32_t)view->stride,
                                                .elemsize = polyad_type_size(view->type),
                                                .allocsize = (size_t)(rows * row_bytes(view))},
                                     .plan = plan,
                                     .piece = piece};
    starpu_data_handle_t handle = NULL;
    starpu_data_register(&handle, (int)memory, &watched, &operations);
    return handle;
}
