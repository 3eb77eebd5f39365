#include "runtime/pieces.h"

#include <inttypes.h>
#include <stdlib.h>

/* StarPU's sizes and MPI's byte counts are 32-bit. */
#define MAX_PIECE_BYTES (INT64_C(1) << 30)

/* Where one data is cut. The first `sorted` rows ascend; the rest are not among those, but may repeat. */
struct cuts {
    int64_t *rows;
    int64_t sorted, count;
    struct span pieces;
};

struct cutter {
    const polyad_graph *graph;
    struct pieces *pieces;
    LIST(struct operand) ranges; /* one for each use, until the pieces are known */
    struct cuts *cuts;           /* of each data */
    int64_t *cut_rows;           /* of all */
    bool *written;               /* each piece */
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

static int compare_rows(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void sort_cuts(struct cuts *cuts)
{
    if (cuts->sorted == cuts->count)
        return;
    qsort(cuts->rows, (size_t)cuts->count, sizeof *cuts->rows, compare_rows);
    cuts->sorted = 1;
    for (int64_t i = 1; i < cuts->count; i++)
        if (cuts->rows[i] != cuts->rows[cuts->sorted - 1])
            cuts->rows[cuts->sorted++] = cuts->rows[i];
    cuts->count = cuts->sorted;
}

/* Nearly every cut is beyond all others or known already, so sorting them all would be most of a plan's cost. */
static void add_cut(struct cuts *cuts, int64_t row)
{
    if (cuts->sorted == cuts->count && (cuts->count == 0 || row > cuts->rows[cuts->count - 1]))
        cuts->sorted++;
    else if (bsearch(&row, cuts->rows, (size_t)cuts->sorted, sizeof row, compare_rows))
        return;
    cuts->rows[cuts->count++] = row;
    if (cuts->count > 2 * cuts->sorted)
        sort_cuts(cuts);
}

static polyad_status find_cuts(struct cutter *cutter)
{
    POLYAD_TRY(polyad_allocate(&cutter->cuts, cutter->graph->data.count, sizeof *cutter->cuts, "a plan"));
    POLYAD_TRY(polyad_allocate(&cutter->cut_rows, 2 * cutter->ranges.count, sizeof(int64_t), "a plan"));
    for (int64_t i = 0; i < cutter->ranges.count; i++)
        cutter->cuts[cutter->ranges.items[i].data->index].count += 2;
    for (int64_t data = 0, next = 0; data < cutter->graph->data.count; data++) {
        int64_t room = cutter->cuts[data].count;
        cutter->cuts[data] = (struct cuts){.rows = cutter->cut_rows + next};
        next += room;
    }
    for (int64_t i = 0; i < cutter->ranges.count; i++) {
        struct operand range = cutter->ranges.items[i];
        add_cut(&cutter->cuts[range.data->index], range.rows.begin);
        add_cut(&cutter->cuts[range.data->index], range.rows.end);
    }
    return POLYAD_OK;
}

static polyad_status make_pieces(struct pieces *pieces, const polyad_data *data, struct cuts *cuts)
{
    sort_cuts(cuts);
    int64_t most = MAX_PIECE_BYTES / stride_bytes(&data->view);
    int64_t first = pieces->all.count;
    for (int64_t i = 1; i < cuts->count; i++)
        for (int64_t row = cuts->rows[i - 1], end = cuts->rows[i]; row < end; row += most)
            POLYAD_TRY(LIST_APPEND(pieces->all, (struct piece){data, {row, end - row < most ? end : row + most}}));
    cuts->pieces = (struct span){first, pieces->all.count};
    return POLYAD_OK;
}

/* The piece that holds a row which some node uses. */
static int64_t piece_at(const struct cutter *cutter, const polyad_data *data, int64_t row)
{
    struct span all = cutter->cuts[data->index].pieces;
    int64_t piece = all.begin;
    for (int64_t count = all.end - all.begin; count > 1; count -= count / 2)
        piece += cutter->pieces->all.items[piece + count / 2].rows.begin <= row ? count / 2 : 0;
    return piece;
}

static struct span pieces_of(const struct cutter *cutter, struct operand range)
{
    if (range.rows.begin == range.rows.end)
        return (struct span){0, 0};
    return (struct span){piece_at(cutter, range.data, range.rows.begin),
                         piece_at(cutter, range.data, range.rows.end - 1) + 1};
}

static polyad_status check_scratch_is_written(struct cutter *cutter, int64_t index)
{
    const struct node *node = &cutter->graph->nodes.items[index];
    FOR_SPAN (i, node->operands) {
        struct operand operand = cutter->graph->operands.items[i];
        struct span span = operand.data->scratch ? pieces_of(cutter, operand) : (struct span){0, 0};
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
    POLYAD_TRY(find_cuts(cutter));
    for (int64_t data = 0; data < cutter->graph->data.count; data++)
        POLYAD_TRY(make_pieces(pieces, cutter->graph->data.items[data], &cutter->cuts[data]));
    for (int64_t i = 0; i < cutter->ranges.count; i++) {
        struct operand range = cutter->ranges.items[i];
        POLYAD_TRY(LIST_APPEND(pieces->uses, (struct use){pieces_of(cutter, range), range.access}));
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
    polyad_free(cutter.cuts);
    polyad_free(cutter.cut_rows);
    polyad_free(cutter.written);
    return status;
}

void polyad_pieces_free(struct pieces *pieces)
{
    free(pieces->all.items);
    free(pieces->uses.items);
    polyad_free(pieces->uses_of);
}
