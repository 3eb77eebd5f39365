#include "codelets/best_items.h"

#include "codelets/padded.h"

static polyad_status check_best_items(const polyad_call *call)
{
    const polyad_view *items = &call->operands[BEST_ITEMS], *queries = &call->operands[BEST_QUERIES];
    int64_t panels = (call->operands[BEST_ORDER].rows + PANEL_ITEMS - 1) / PANEL_ITEMS;
    POLYAD_TRY(polyad_expect_padded(call, BEST_PANELS));
    polyad_type type = call->operands[BEST_PANELS].type;
    POLYAD_TRY(polyad_expect(call, BEST_ITEMS, POLYAD_I32, queries->rows, -1));
    POLYAD_TRY(polyad_expect(call, BEST_SCORES, type, items->rows, items->columns));
    POLYAD_TRY(polyad_expect(call, BEST_QUERIES, type, -1, -1));
    POLYAD_TRY(polyad_expect(call, BEST_SPANS, POLYAD_I64, queries->rows, 2));
    POLYAD_TRY(polyad_expect(call, BEST_EXCLUDED, POLYAD_I32, -1, 1));
    POLYAD_TRY(polyad_expect(call, BEST_ORDER, POLYAD_I32, -1, 2));
    POLYAD_TRY(polyad_expect(call, BEST_BOUNDS, type, panels, 2));
    return polyad_expect(call, BEST_PANELS, type, panels * queries->columns, PANEL_ITEMS);
}

static polyad_cost best_items_cost(const polyad_call *call)
{
    const polyad_view *panels = &call->operands[BEST_PANELS];
    return (polyad_cost){.flops = 2 * view_elements(panels) * (double)call->operands[BEST_QUERIES].rows,
                         .bytes = view_bytes(panels)};
}

const polyad_codelet polyad_codelet_best_items = {.name = "best items",
                                                  .parameters = {{"items", POLYAD_WRITE},
                                                                 {"scores", POLYAD_WRITE},
                                                                 {"queries", POLYAD_READ},
                                                                 {"spans", POLYAD_READ},
                                                                 {"excluded", POLYAD_READ},
                                                                 {"order", POLYAD_READ},
                                                                 {"bounds", POLYAD_READ},
                                                                 {"panels", POLYAD_READ}},
                                                  .check = check_best_items,
                                                  .cost = best_items_cost};
