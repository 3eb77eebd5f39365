#include "io/trace/links.h"

enum {
    NONE = -1
};

/* Where a run has come to. A pass is one time through a stage. */
struct progress {
    bool begun;
    int32_t stage, first_span;       /* of this pass */
    int32_t deepest, deepest_before; /* the ends of the longest chains in this pass, and before it */
};

struct linker {
    const polyad_trace_log *log;
    double *depths;            /* of each span: the length of the longest chain up to its end */
    int32_t *latest;           /* each node's span so far, from 1 */
    struct progress *progress; /* of each run */
    int32_t *open_runs;        /* begun, and not yet followed by another */
    int32_t open_count;
    int32_t deepest_closed;
    int32_t *predecessors;
};

static int32_t deeper(const struct linker *linker, int32_t a, int32_t b)
{
    return a == NONE || (b != NONE && linker->depths[b] > linker->depths[a]) ? b : a;
}

static int32_t rank_of(const polyad_trace_log *log, int32_t span)
{
    return log->lanes[log->spans[span].lane].rank;
}

/* Returns the end of the longest chain through the runs that had ended when this span's began. */
static int32_t open_run(struct linker *linker, int32_t index)
{
    const polyad_trace_log *log = linker->log;
    const polyad_trace_span *span = &log->spans[index];
    if (index == 0 || rank_of(log, index) != rank_of(log, index - 1)) {
        linker->open_count = 0;
        linker->deepest_closed = NONE;
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < linker->open_count; i++) {
        int32_t run = linker->open_runs[i];
        if (log->runs[run].end <= log->runs[span->run].start)
            linker->deepest_closed = deeper(linker, linker->deepest_closed, linker->progress[run].deepest);
        else
            linker->open_runs[kept++] = run;
    }
    linker->open_runs[kept] = span->run;
    linker->open_count = kept + 1;
    int32_t deepest = linker->deepest_closed;
    return deepest != NONE && log->spans[deepest].end <= span->start ? deepest : NONE;
}

static struct progress *enter_pass(struct linker *linker, int32_t index)
{
    const polyad_trace_span *span = &linker->log->spans[index];
    struct progress *progress = &linker->progress[span->run];
    int32_t stage = linker->log->nodes[span->node].stage;
    if (!progress->begun)
        *progress = (struct progress){true, stage, index, NONE, open_run(linker, index)};
    else if (stage != progress->stage || linker->latest[span->node] > progress->first_span)
        *progress = (struct progress){true, stage, index, NONE, progress->deepest};
    return progress;
}

static struct linked_span link_span(struct linker *linker, int32_t index)
{
    const polyad_trace_log *log = linker->log;
    const polyad_trace_span *span = &log->spans[index];
    struct progress *progress = enter_pass(linker, index);
    struct linked_span linked = {index, linker->predecessors, 0, NONE};
    FOR_RANGE (i, log->nodes[span->node].predecessors) {
        int32_t predecessor = linker->latest[log->predecessors[i]] - 1;
        if (predecessor < progress->first_span)
            continue;
        linked.predecessors[linked.predecessor_count++] = predecessor;
        linked.cause = deeper(linker, linked.cause, predecessor);
    }
    if (linked.predecessor_count == 0) {
        linked.cause = linked.predecessors[0] = progress->deepest_before;
        linked.predecessor_count = linked.cause != NONE && log->spans[linked.cause].run == span->run;
    }
    linker->depths[index] = span->end - span->start + (linked.cause == NONE ? 0 : linker->depths[linked.cause]);
    linker->latest[span->node] = index + 1;
    progress->deepest = deeper(linker, progress->deepest, index);
    return linked;
}

static polyad_status allocate(struct linker *linker)
{
    const polyad_trace_log *log = linker->log;
    POLYAD_TRY(polyad_allocate(&linker->depths, log->span_count, sizeof(double), "a trace"));
    POLYAD_TRY(polyad_allocate(&linker->latest, log->node_count, sizeof(int32_t), "a trace"));
    POLYAD_TRY(polyad_allocate(&linker->progress, log->run_count, sizeof(struct progress), "a trace"));
    POLYAD_TRY(polyad_allocate(&linker->open_runs, log->run_count, sizeof(int32_t), "a trace"));
    return polyad_allocate(&linker->predecessors, log->node_count, sizeof(int32_t), "a trace");
}

polyad_status polyad_trace_link(const polyad_trace_log *log, void (*visit)(void *user, const struct linked_span *span),
                                void *user)
{
    struct linker linker = {.log = log};
    polyad_status status = allocate(&linker);
    for (int32_t index = 0; status == POLYAD_OK && index < log->span_count; index++) {
        struct linked_span linked = link_span(&linker, index);
        visit(user, &linked);
    }
    polyad_free(linker.depths);
    polyad_free(linker.latest);
    polyad_free(linker.progress);
    polyad_free(linker.open_runs);
    polyad_free(linker.predecessors);
    return status;
}
