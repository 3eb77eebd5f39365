/* From units and their dependencies to the tasks that a run submits. */
#include "runtime/devices.h"
#include "runtime/engine.h"
#include "runtime/merge.h"
#include "runtime/plan.h"

#include <math.h>
#include <stdlib.h>

struct edge {
    int64_t from, to;
};

struct maker {
    polyad_plan *plan;
    struct unit_estimate *estimates;
    double (*side_seconds)[SIDES]; /* each unit */
    int64_t *task_of;              /* each unit */
    int64_t *awaited_by;           /* for each task, 1 + the last that was found to wait for it */
    LIST(struct edge) edges;
};

static void estimate(struct maker *maker, int64_t unit, const polyad_device_info *cpu)
{
    const polyad_plan *plan = maker->plan;
    double *seconds = maker->side_seconds[unit];
    FOR_SPAN (node, plan->graph->units.items[unit]) {
        polyad_cost cost = polyad_node_cost(plan->graph, node);
        seconds[CPU_SIDE] += polyad_device_seconds(cpu, cost);
        seconds[GPU_SIDE] += polyad_device_seconds(&plan->placement.info, cost);
    }
    unsigned ways = plan->units[unit].ways;
    bool has_one_worker = !(ways & ON_CPU) && __builtin_popcount(plan->placement.gpus) == 1;
    maker->estimates[unit] = (struct unit_estimate){seconds[ways & ON_CPU ? CPU_SIDE : GPU_SIDE], ways, has_one_worker};
}

static polyad_status merge(struct maker *maker)
{
    polyad_plan *plan = maker->plan;
    const polyad_graph *graph = plan->graph;
    polyad_placement cpu = polyad_cpu_placement(graph->context);
    for (int64_t unit = 0; unit < graph->units.count; unit++)
        estimate(maker, unit, &cpu.info);
    struct merge_rules rules = {maker->estimates, plan->options.task_seconds,
                                cpu.workers + __builtin_popcount(plan->placement.gpus)};
    /* A plan made inside a task cannot wait for other workers, which may all be doing the same. */
    if (polyad_engine_worker() >= 0)
        rules = (struct merge_rules){maker->estimates, 1, 1};
    plan->needs_workers = plan->placement.gpus || rules.task_seconds == 0;
    for (int64_t stage = 0; stage < graph->stages.count; stage++) {
        int64_t first = plan->task_count;
        POLYAD_TRY(polyad_merge_stage(&plan->dependencies, &rules, graph->stages.items[stage].units, maker->task_of,
                                      &plan->task_count));
        plan->stage_tasks[stage] = (struct span){first, plan->task_count};
        plan->needs_workers |= plan->task_count - first > 1;
    }
    return POLYAD_OK;
}

/* Turns a span that holds a count in `end` into an empty one at `*next`, which moves on by that count. */
static void reserve(struct span *span, int64_t *next)
{
    int64_t count = span->end;
    *span = (struct span){*next, *next};
    *next += count;
}

static void list_units(struct maker *maker)
{
    polyad_plan *plan = maker->plan;
    for (int64_t unit = 0; unit < plan->graph->units.count; unit++)
        plan->tasks[maker->task_of[unit]].units.end++;
    for (int64_t task = 0, next = 0; task < plan->task_count; task++) {
        plan->tasks[task].plan = plan;
        reserve(&plan->tasks[task].units, &next);
    }
    for (int64_t unit = 0; unit < plan->graph->units.count; unit++) {
        struct task *task = &plan->tasks[maker->task_of[unit]];
        plan->task_units[task->units.end++] = unit;
        plan->units[unit].task = maker->task_of[unit];
        task->ways = plan->units[unit].ways;
        for (enum side side = 0; side < SIDES; side++)
            task->seconds[side] += maker->side_seconds[unit][side];
    }
}

static polyad_status find_edges_to(struct maker *maker, int64_t to)
{
    polyad_plan *plan = maker->plan;
    FOR_SPAN (i, plan->tasks[to].units) {
        FOR_SPAN (j, plan->dependencies.of[plan->task_units[i]]) {
            int64_t from = maker->task_of[plan->dependencies.predecessors.items[j]];
            if (from == to || maker->awaited_by[from] == to + 1)
                continue;
            maker->awaited_by[from] = to + 1;
            plan->tasks[from].successors.end++;
            plan->tasks[to].predecessor_count++;
            POLYAD_TRY(LIST_APPEND(maker->edges, (struct edge){from, to}));
        }
    }
    plan->tasks[to].unfinished_predecessors = plan->tasks[to].predecessor_count;
    return POLYAD_OK;
}

static polyad_status link_tasks(struct maker *maker)
{
    polyad_plan *plan = maker->plan;
    for (int64_t task = 0; task < plan->task_count; task++)
        POLYAD_TRY(find_edges_to(maker, task));
    POLYAD_TRY(polyad_allocate(&plan->successors, maker->edges.count, sizeof(int64_t), "a plan"));
    for (int64_t task = 0, next = 0; task < plan->task_count; task++)
        reserve(&plan->tasks[task].successors, &next);
    for (int64_t i = 0; i < maker->edges.count; i++)
        plan->successors[plan->tasks[maker->edges.items[i].from].successors.end++] = maker->edges.items[i].to;
    return POLYAD_OK;
}

static void rate_urgency(polyad_plan *plan, struct span stage)
{
    double longest = 0;
    for (int64_t index = stage.end - 1; index >= stage.begin; index--) {
        struct task *task = &plan->tasks[index];
        FOR_SPAN (i, task->successors)
            task->urgency = fmax(task->urgency, plan->tasks[plan->successors[i]].urgency);
        task->urgency += task->seconds[CPU_SIDE];
        longest = fmax(longest, task->urgency);
    }
    FOR_SPAN (index, stage)
        plan->tasks[index].urgency /= longest;
}

static polyad_status make(struct maker *maker)
{
    polyad_plan *plan = maker->plan;
    const polyad_graph *graph = plan->graph;
    POLYAD_TRY(polyad_allocate(&maker->estimates, graph->units.count, sizeof *maker->estimates, "a plan"));
    POLYAD_TRY(polyad_allocate(&maker->side_seconds, graph->units.count, sizeof *maker->side_seconds, "a plan"));
    POLYAD_TRY(polyad_allocate(&maker->task_of, graph->units.count, sizeof(int64_t), "a plan"));
    POLYAD_TRY(polyad_allocate(&plan->task_units, graph->units.count, sizeof(int64_t), "a plan"));
    POLYAD_TRY(polyad_allocate(&plan->stage_tasks, graph->stages.count, sizeof(struct span), "a plan"));
    POLYAD_TRY(merge(maker));
    POLYAD_TRY(polyad_allocate(&plan->tasks, plan->task_count, sizeof(struct task), "a plan"));
    POLYAD_TRY(polyad_allocate(&maker->awaited_by, plan->task_count, sizeof(int64_t), "a plan"));
    list_units(maker);
    POLYAD_TRY(link_tasks(maker));
    for (int64_t stage = 0; stage < graph->stages.count; stage++)
        rate_urgency(plan, plan->stage_tasks[stage]);
    return POLYAD_OK;
}

polyad_status polyad_plan_make_tasks(polyad_plan *plan)
{
    struct maker maker = {.plan = plan};
    polyad_status status = make(&maker);
    polyad_free(maker.estimates);
    polyad_free(maker.side_seconds);
    polyad_free(maker.task_of);
    polyad_free(maker.awaited_by);
    free(maker.edges.items);
    return status;
}
