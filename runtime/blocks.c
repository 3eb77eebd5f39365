/* Loops, conditions and fused blocks: cutting a graph into stages, and the jumps between them. */
#include "runtime/graph.h"

static const char *const block_names[] = {
    [BLOCK_LOOP] = "loop", [BLOCK_IF] = "condition", [BLOCK_FUSE] = "fused block"};

static polyad_status check_flag(const polyad_call *call)
{
    return polyad_expect(call, 0, POLYAD_I32, 1, 1);
}

static polyad_status do_nothing(const polyad_call *call)
{
    (void)call;
    return POLYAD_OK;
}

const polyad_codelet polyad_test_flag = {
    .name = "test flag", .parameters = {{"flag", POLYAD_READ}}, .check = check_flag, .cpu = {.run = do_nothing}};

static int64_t current_stage(const polyad_graph *graph)
{
    return graph->stages.count - 1;
}

polyad_status polyad_graph_new_stage(polyad_graph *graph)
{
    int64_t next = graph->stages.count + 1;
    return LIST_APPEND(graph->stages, (struct stage){{graph->units.count, graph->units.count}, {next, next}});
}

const struct block *polyad_graph_fused_block(const polyad_graph *graph)
{
    const struct block *block = graph->blocks.count ? &graph->blocks.items[graph->blocks.count - 1] : NULL;
    return block && block->kind == BLOCK_FUSE ? block : NULL;
}

static polyad_status check_not_fused(const polyad_graph *graph)
{
    POLYAD_TRY(polyad_graph_check_open(graph));
    if (polyad_graph_fused_block(graph))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a fused block can hold only nodes");
    return POLYAD_OK;
}

static polyad_status end_stage_with_test(polyad_graph *graph, polyad_tile flag)
{
    POLYAD_TRY(check_not_fused(graph));
    POLYAD_TRY(polyad_graph_add(graph, &polyad_test_flag, &flag, 1, NULL));
    return polyad_graph_new_stage(graph);
}

static polyad_status add_barrier(polyad_graph *graph)
{
    POLYAD_TRY(check_not_fused(graph));
    return polyad_graph_new_stage(graph);
}

static polyad_status open_loop(polyad_graph *graph)
{
    POLYAD_TRY(add_barrier(graph));
    return LIST_APPEND(graph->blocks, (struct block){BLOCK_LOOP, current_stage(graph), -1});
}

static polyad_status open_if(polyad_graph *graph, polyad_tile flag)
{
    POLYAD_TRY(end_stage_with_test(graph, flag));
    return LIST_APPEND(graph->blocks, (struct block){BLOCK_IF, current_stage(graph) - 1, -1});
}

static polyad_status open_fuse(polyad_graph *graph)
{
    POLYAD_TRY(check_not_fused(graph));
    return LIST_APPEND(graph->blocks, (struct block){BLOCK_FUSE, graph->nodes.count, -1});
}

static polyad_status add_break(polyad_graph *graph, polyad_tile flag)
{
    POLYAD_TRY(end_stage_with_test(graph, flag));
    for (int64_t i = graph->blocks.count - 1; i >= 0; i--) {
        struct block *loop = &graph->blocks.items[i];
        if (loop->kind == BLOCK_LOOP) {
            graph->stages.items[current_stage(graph) - 1].next[1] = loop->last_break;
            loop->last_break = current_stage(graph) - 1;
            return POLYAD_OK;
        }
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "a break is outside any loop");
}

static polyad_status close_block(polyad_graph *graph)
{
    POLYAD_TRY(polyad_graph_check_open(graph));
    if (graph->blocks.count == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "an end has no block to close");
    struct block block = graph->blocks.items[--graph->blocks.count];
    if (block.kind == BLOCK_FUSE)
        return POLYAD_OK;
    POLYAD_TRY(polyad_graph_new_stage(graph));
    struct stage *stages = graph->stages.items;
    int64_t after = current_stage(graph);
    if (block.kind == BLOCK_IF) {
        stages[block.start].next[0] = after;
        return POLYAD_OK;
    }
    if (block.last_break < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a loop has no break, so it would never end");
    stages[after - 1].next[0] = stages[after - 1].next[1] = block.start;
    for (int64_t leaving = block.last_break; leaving >= 0;) {
        int64_t earlier = stages[leaving].next[1];
        stages[leaving].next[1] = after;
        leaving = earlier;
    }
    return POLYAD_OK;
}

polyad_status polyad_graph_barrier(polyad_graph *graph)
{
    return polyad_graph_remember(graph, add_barrier(graph));
}

polyad_status polyad_graph_loop(polyad_graph *graph)
{
    return polyad_graph_remember(graph, open_loop(graph));
}

polyad_status polyad_graph_break_if(polyad_graph *graph, polyad_tile flag)
{
    return polyad_graph_remember(graph, add_break(graph, flag));
}

polyad_status polyad_graph_if(polyad_graph *graph, polyad_tile flag)
{
    return polyad_graph_remember(graph, open_if(graph, flag));
}

polyad_status polyad_graph_fuse(polyad_graph *graph)
{
    return polyad_graph_remember(graph, open_fuse(graph));
}

polyad_status polyad_graph_end(polyad_graph *graph)
{
    return polyad_graph_remember(graph, close_block(graph));
}

polyad_status polyad_graph_seal(polyad_graph *graph)
{
    if (graph->sealed)
        return POLYAD_OK;
    POLYAD_TRY(polyad_graph_check_open(graph));
    if (graph->blocks.count)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a %s was never closed with polyad_graph_end",
                           block_names[graph->blocks.items[graph->blocks.count - 1].kind]);
    graph->sealed = true;
    return POLYAD_OK;
}
