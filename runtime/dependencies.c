#include "runtime/dependencies.h"

#include <stdlib.h>

/* Units and readers are numbered from 1 here, so that zeroed memory means none. */
struct history {
    int64_t writer;
    int64_t last_reader; /* since that write */
};

struct reader {
    int64_t unit, earlier;
};

struct finder {
    struct dependencies *dependencies;
    struct history *histories; /* of each piece */
    LIST(struct reader) readers;
    int64_t *awaited_by; /* for each unit, the last that was made to wait for it */
    int64_t stage_begin;
};

static polyad_status await(struct finder *finder, int64_t unit, int64_t earlier)
{
    if (earlier <= finder->stage_begin || earlier == unit || finder->awaited_by[earlier] == unit)
        return POLYAD_OK;
    finder->awaited_by[earlier] = unit;
    return LIST_APPEND(finder->dependencies->predecessors, earlier - 1);
}

static polyad_status visit(struct finder *finder, int64_t unit, struct history *history, polyad_access access)
{
    POLYAD_TRY(await(finder, unit, history->writer));
    if (access == POLYAD_READ) {
        POLYAD_TRY(LIST_APPEND(finder->readers, (struct reader){unit, history->last_reader}));
        history->last_reader = finder->readers.count;
        return POLYAD_OK;
    }
    for (int64_t i = history->last_reader; i; i = finder->readers.items[i - 1].earlier)
        POLYAD_TRY(await(finder, unit, finder->readers.items[i - 1].unit));
    *history = (struct history){unit, 0};
    return POLYAD_OK;
}

static polyad_status visit_unit(struct finder *finder, const struct pieces *pieces, int64_t unit)
{
    struct dependencies *dependencies = finder->dependencies;
    dependencies->of[unit].begin = dependencies->predecessors.count;
    FOR_SPAN (i, pieces->uses_of[unit]) {
        struct use use = pieces->uses.items[i];
        FOR_SPAN (piece, use.pieces)
            POLYAD_TRY(visit(finder, unit + 1, &finder->histories[piece], use.access));
    }
    dependencies->of[unit].end = dependencies->predecessors.count;
    return POLYAD_OK;
}

static polyad_status find(struct finder *finder, const polyad_graph *graph, const struct pieces *pieces)
{
    POLYAD_TRY(polyad_allocate(&finder->dependencies->of, graph->units.count, sizeof(struct span), "a plan"));
    POLYAD_TRY(polyad_allocate(&finder->histories, pieces->all.count, sizeof(struct history), "a plan"));
    POLYAD_TRY(polyad_allocate(&finder->awaited_by, graph->units.count + 1, sizeof(int64_t), "a plan"));
    for (int64_t stage = 0; stage < graph->stages.count; stage++) {
        finder->stage_begin = graph->stages.items[stage].units.begin;
        FOR_SPAN (unit, graph->stages.items[stage].units)
            POLYAD_TRY(visit_unit(finder, pieces, unit));
    }
    return POLYAD_OK;
}

polyad_status polyad_dependencies_find(const polyad_graph *graph, const struct pieces *pieces,
                                       struct dependencies *dependencies)
{
    struct finder finder = {.dependencies = dependencies};
    polyad_status status = find(&finder, graph, pieces);
    polyad_free(finder.histories);
    polyad_free(finder.awaited_by);
    free(finder.readers.items);
    return status;
}

void polyad_dependencies_free(struct dependencies *dependencies)
{
    free(dependencies->predecessors.items);
    polyad_free(dependencies->of);
}
