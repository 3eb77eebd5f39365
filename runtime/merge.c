/*
 * Units are taken in program order, with the times at which they would run on unlimited workers. A small unit joins a
 * task if that makes neither wait much longer. It may only join a task numbered no lower than any it waits for, which
 * keeps the tasks free of cycles.
 */
#include "runtime/merge.h"

#include <math.h>

struct draft {
    double start;
    double seconds;
    double small_seconds; /* the share of small units */
    unsigned kind;
};

struct merger {
    const struct dependencies *dependencies;
    const struct merge_rules *rules;
    int64_t *task_of; /* counts from 0 here until the stage is done */
    struct draft *drafts;
    int64_t count;
};

/* What a task costs beyond its work, from its submission to its successors'. */
static double overhead(const struct merger *merger)
{
    return merger->rules->task_seconds / 2;
}

static double finish(const struct merger *merger, int64_t task)
{
    return merger->drafts[task].start + overhead(merger) + merger->drafts[task].seconds;
}

static double ready_time(const struct merger *merger, int64_t unit, int64_t ignored_task)
{
    double ready = 0;
    FOR_SPAN (i, merger->dependencies->of[unit]) {
        int64_t task = merger->task_of[merger->dependencies->predecessors.items[i]];
        if (task != ignored_task)
            ready = fmax(ready, finish(merger, task));
    }
    return ready;
}

static int64_t last_awaited_task(const struct merger *merger, int64_t unit)
{
    int64_t last = -1;
    FOR_SPAN (i, merger->dependencies->of[unit]) {
        int64_t task = merger->task_of[merger->dependencies->predecessors.items[i]];
        last = task > last ? task : last;
    }
    return last;
}

static bool may_join(const struct merger *merger, int64_t unit, int64_t task)
{
    double slack = merger->rules->task_seconds;
    struct unit_estimate estimate = merger->rules->units[unit];
    if (task < 0 || estimate.seconds >= slack || estimate.kind != merger->drafts[task].kind)
        return false;
    const struct draft *draft = &merger->drafts[task];
    bool delays_task = ready_time(merger, unit, task) > draft->start + slack;
    bool delays_unit = draft->start + draft->seconds - draft->small_seconds > ready_time(merger, unit, -1) + slack;
    return draft->small_seconds < slack && !delays_task && !delays_unit;
}

/* The task that a unit joins, or the number of a new one. */
static int64_t choose_task(const struct merger *merger, int64_t unit)
{
    struct unit_estimate estimate = merger->rules->units[unit];
    int64_t task = last_awaited_task(merger, unit);
    if (estimate.has_one_worker && merger->rules->task_seconds > 0) {
        while (task < merger->count && (task < 0 || merger->drafts[task].kind != estimate.kind))
            task++;
        return task;
    }
    if (may_join(merger, unit, task))
        return task;
    return may_join(merger, unit, merger->count - 1) ? merger->count - 1 : merger->count;
}

static void place(struct merger *merger, int64_t unit)
{
    int64_t task = choose_task(merger, unit);
    merger->count += task == merger->count;
    struct draft *draft = &merger->drafts[task];
    struct unit_estimate estimate = merger->rules->units[unit];
    draft->kind = estimate.kind;
    draft->start = fmax(draft->start, ready_time(merger, unit, task));
    draft->seconds += estimate.seconds;
    draft->small_seconds += estimate.seconds < merger->rules->task_seconds ? estimate.seconds : 0;
    merger->task_of[unit] = task;
}

static bool keeps_tasks_apart(const struct merger *merger)
{
    if (merger->rules->task_seconds == 0)
        return true;
    double work = 0;
    double longest_path = 0;
    for (int64_t task = 0; task < merger->count; task++) {
        if (merger->drafts[task].kind != merger->drafts[0].kind)
            return true;
        work += merger->drafts[task].seconds;
        longest_path = fmax(longest_path, finish(merger, task));
    }
    double shared = (work + (double)merger->count * overhead(merger)) / merger->rules->workers;
    return fmax(longest_path, shared) + 2 * overhead(merger) < work;
}

polyad_status polyad_merge_stage(const struct dependencies *dependencies, const struct merge_rules *rules,
                                 struct span units, int64_t *task_of, int64_t *task_count)
{
    if (units.begin == units.end)
        return POLYAD_OK;
    struct merger merger = {.dependencies = dependencies, .rules = rules, .task_of = task_of};
    POLYAD_TRY(polyad_allocate(&merger.drafts, units.end - units.begin, sizeof *merger.drafts, "a plan"));
    FOR_SPAN (unit, units)
        place(&merger, unit);
    bool separate = keeps_tasks_apart(&merger);
    FOR_SPAN (unit, units)
        task_of[unit] = *task_count + (separate ? task_of[unit] : 0);
    *task_count += separate ? merger.count : 1;
    polyad_free(merger.drafts);
    return POLYAD_OK;
}
