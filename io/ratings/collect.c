/* Who rated what, from all ranks. It is as long as the input, so rank 0 keeps it in a temporary file. */
#include "io/image.h"

#include <polyad/als_io.h>
#include <polyad/ranks.h>
#include <sys/param.h>

enum {
    PIECE_ITEMS = 1 << 20
};

typedef struct collector {
    polyad_context *context;
    int64_t *counts; /* for each rank: of its items, of those sent to it, and of those received from it */
    polyad_image image;
} collector;

static polyad_status collect_from(collector *c, int sender, const int32_t *items)
{
    int ranks = polyad_context_ranks(c->context);
    int64_t *sent = c->counts + ranks, *received = sent + ranks;
    bool is_sender = polyad_context_rank(c->context) == sender;
    for (int64_t first = 0; first < c->counts[sender]; first += PIECE_ITEMS) {
        *sent = is_sender ? MIN(c->counts[sender] - first, PIECE_ITEMS) : 0;
        int32_t *piece;
        POLYAD_TRY(
            polyad_ranks_exchange(c->context, sizeof *items, is_sender ? items + first : NULL, sent, &piece, received));
        polyad_status status = polyad_image_append(&c->image, piece, received[sender] * (int64_t)sizeof *piece);
        polyad_free(piece);
        POLYAD_TRY(status);
    }
    return POLYAD_OK;
}

/* The users ascend with the ranks, so the starts add up, and the items follow each other. */
static polyad_status collect(collector *c, const polyad_ratings *part, polyad_rated *rated)
{
    int ranks = polyad_context_ranks(c->context);
    POLYAD_TRY(polyad_rated_gather(c->context, part, rated));
    if (ranks == 1)
        return POLYAD_OK;
    POLYAD_TRY(polyad_allocate(&c->counts, INT64_C(3) * ranks, sizeof *c->counts, "who rated what"));
    POLYAD_TRY(polyad_ranks_gather(c->context, &rated->starts[rated->users], sizeof *c->counts, c->counts));
    POLYAD_TRY(polyad_ranks_reduce(c->context, POLYAD_SUM, POLYAD_I64, rated->starts, rated->users + 1));
    if (polyad_context_rank(c->context) == 0)
        POLYAD_TRY(polyad_image_create("who rated what", &c->image));
    for (int sender = 0; sender < ranks; sender++)
        POLYAD_TRY(collect_from(c, sender, rated->items));
    if (!c->image.count)
        return POLYAD_OK;
    POLYAD_TRY(polyad_image_map(&c->image));
    polyad_free(rated->items);
    rated->items = (int32_t *)c->image.bytes;
    rated->mapped_bytes = c->image.count;
    c->image.bytes = NULL;
    return POLYAD_OK;
}

polyad_status polyad_rated_collect(polyad_context *context, const polyad_ratings *part, polyad_rated *rated)
{
    collector c = {.context = context, .image.descriptor = -1};
    polyad_ranks_begin(context);
    polyad_status status = polyad_ranks_end(context, collect(&c, part, rated));
    polyad_free(c.counts);
    polyad_image_close(&c.image);
    if (status != POLYAD_OK || polyad_context_rank(context) > 0)
        polyad_rated_free(rated);
    return status;
}
