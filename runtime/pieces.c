#include "runtime/pieces.h"

#include <inttypes.h>
#include <stdlib.h>

/* StarPU's sizes and MPI's byte counts are 32-bit. */
#define MAX_PIECE_BYTES (INT64_C(1) << 30)

struct cut {
    const polyad_data *data;
    int64_t row;
};

struct cutter {
    const polyad_graph *graph;
    struct pieces *pieces;
    LIST(struct operand) ranges; /* one for each use, until the pieces are known */
    LIST(struct cut) cuts;
    bool *written; /* each piece */
};

/* Adds to the ranges of the unit that began at `first`, joining those that touch: a fused block has thousands. */
static polyad_status add_range(struct cutter *cutter, int64_t first, struct operand range)
{
    struct operand *neighbour = NULL;
    for (int64_t i = first; i < cutter->ranges.count; i++) {
        struct operand *known = &cutter->ranges.items[i];
        if (known->data != range.data || known->rows.begin > range.rows.end || range.rows.begin > known->rows.end)
            continue;
        bool covers = known->rows.begin <= range.rows.begin && range.rows.end <= known->rows.end;
        if (covers && known->access == POLYAD_WRITE)
            return POLYAD_OK;
        if (known->access == range.access)
            neighbour = known;
    }
    if (!neighbour)
        return LIST_APPEND(cutter->ranges, range);
    if (range.rows.begin < neighbour->rows.begin)
        neighbour->rows.begin = range.rows.begin;
    if (range.rows.end > neighbour->rows.end)
        neighbour->rows.end = range.rows.end;
    return POLYAD_OK;
}

static polyad_status add_node_ranges(struct cutter *cutter, int64_t first, const struct node *node)
{
    /* Reads come first: a node's own writes do not give it its input. */
    for (polyad_access access = POLYAD_READ; access <= POLYAD_WRITE; access++) {
        FOR_SPAN (i, node->operands) {
            struct operand range = cutter->graph->operands.items[i];
            if (range.access & access && range.rows.begin < range.rows.end)
                POLYAD_TRY(add_range(cutter, first, (struct operand){range.data, range.rows, access}));
        }
    }
    return POLYAD_OK;
}

static polyad_status gather_ranges(struct cutter *cutter)
{
    const polyad_graph *graph = cutter->graph;
    for (int64_t unit = 0; unit < graph->units.count; unit++) {
        int64_t first = cutter->ranges.count;
        FOR_SPAN (node, graph->units.items[unit])
            POLYAD_TRY(add_node_ranges(cutter, first, &graph->nodes.items[node]));
        cutter->pieces->uses_of[unit] = (struct span){first, cutter->ranges.count};
    }
    return POLYAD_OK;
}

static int compare_cuts(const void *left, const void *right)
{
    const struct cut *a = left;
    const struct cut *b = right;
    if (a->data != b->data)
        return a->data->index < b->data->index ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static polyad_status make_pieces(struct cutter *cutter)
{
    for (int64_t i = 0; i < cutter->ranges.count; i++) {
        struct operand range = cutter->ranges.items[i];
        POLYAD_TRY(LIST_APPEND(cutter->cuts, (struct cut){range.data, range.rows.begin}));
        POLYAD_TRY(LIST_APPEND(cutter->cuts, (struct cut){range.data, range.rows.end}));
    }
    if (cutter->cuts.count)
        qsort(cutter->cuts.items, (size_t)cutter->cuts.count, sizeof(struct cut), compare_cuts);
    for (int64_t i = 1; i < cutter->cuts.count; i++) {
        struct cut from = cutter->cuts.items[i - 1];
        struct cut to = cutter->cuts.items[i];
        int64_t most = MAX_PIECE_BYTES / stride_bytes(&to.data->view);
        for (int64_t row = from.row; from.data == to.data && row < to.row; row += most)
            POLYAD_TRY(LIST_APPEND(cutter->pieces->all,
                                   (struct piece){to.data, {row, to.row - row < most ? to.row : row + most}}));
    }
    return POLYAD_OK;
}

int64_t polyad_piece_at(const struct pieces *pieces, const polyad_data *data, int64_t row)
{
    struct span search = {0, pieces->all.count};
    while (search.end - search.begin > 1) {
        int64_t middle = (search.begin + search.end) / 2;
        const struct piece *piece = &pieces->all.items[middle];
        if (compare_cuts(&(struct cut){piece->data, piece->rows.begin}, &(struct cut){data, row}) <= 0)
            search.begin = middle;
        else
            search.end = middle;
    }
    return search.begin;
}

static struct span pieces_of(const struct pieces *pieces, struct operand range)
{
    if (range.rows.begin == range.rows.end)
        return (struct span){0, 0};
    return (struct span){polyad_piece_at(pieces, range.data, range.rows.begin),
                         polyad_piece_at(pieces, range.data, range.rows.end - 1) + 1};
}

static polyad_status check_scratch_is_written(struct cutter *cutter, int64_t index)
{
    const struct node *node = &cutter->graph->nodes.items[index];
    FOR_SPAN (i, node->operands) {
        struct operand operand = cutter->graph->operands.items[i];
        struct span span = operand.data->scratch ? pieces_of(cutter->pieces, operand) : (struct span){0, 0};
        FOR_SPAN (piece, span) {
            if (operand.access & POLYAD_READ && !cutter->written[piece])
                return polyad_blame(polyad_fail(POLYAD_ERROR_ARGUMENT,
                                                "it reads row %" PRId64
                                                " of the scratch \"%s\" before any node writes it",
                                                cutter->pieces->all.items[piece].rows.begin, operand.data->name),
                                    index, node->codelet, i - node->operands.begin);
            cutter->written[piece] = true;
        }
    }
    return POLYAD_OK;
}

static polyad_status cut(struct cutter *cutter)
{
    struct pieces *pieces = cutter->pieces;
    POLYAD_TRY(polyad_allocate(&pieces->uses_of, cutter->graph->units.count, sizeof(struct span), "a plan"));
    POLYAD_TRY(gather_ranges(cutter));
    POLYAD_TRY(make_pieces(cutter));
    for (int64_t i = 0; i < cutter->ranges.count; i++) {
        struct operand range = cutter->ranges.items[i];
        POLYAD_TRY(LIST_APPEND(pieces->uses, (struct use){pieces_of(pieces, range), range.access}));
    }
    POLYAD_TRY(polyad_allocate(&cutter->written, pieces->all.count, sizeof(bool), "a plan"));
    for (int64_t node = 0; node < cutter->graph->nodes.count; node++)
        POLYAD_TRY(check_scratch_is_written(cutter, node));
    return POLYAD_OK;
}

polyad_status polyad_pieces_cut(const polyad_graph *graph, struct pieces *pieces)
{
    struct cutter cutter = {.graph = graph, .pieces = pieces};
    polyad_status status = cut(&cutter);
    free(cutter.ranges.items);
    free(cutter.cuts.items);
    polyad_free(cutter.written);
    return status;
}

void polyad_pieces_free(struct pieces *pieces)
{
    free(pieces->all.items);
    free(pieces->uses.items);
    polyad_free(pieces->uses_of);
}
