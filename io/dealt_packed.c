/* A rank's range of the entries in a plain binary file. It maps all of the file, but touches only that range. */
#include "io/dealer.h"

static int64_t first_entry_of(const polyad_dealer *dealer, const polyad_packing *packing, int rank)
{
    int ranks = polyad_context_ranks(dealer->context);
    int64_t entries = packing->outline.entries;
    return entries / ranks * rank + entries % ranks * rank / ranks;
}

polyad_status polyad_read_own_packed(polyad_dealer *dealer, const polyad_order *order)
{
    polyad_tensor_file *file;
    POLYAD_TRY(polyad_add_piece(dealer, &file));
    int rank = polyad_context_rank(dealer->context);
    polyad_read_request request = {.input = dealer->input, .options.absent_is_missing = order->absent_is_missing};
    file->tensor.index_base = order->tensor.index_base;
    polyad_image image;
    polyad_status status = polyad_image_open(dealer->input, &image);
    if (status == POLYAD_OK)
        status = polyad_unpack_range(&request, &image, &order->packing, first_entry_of(dealer, &order->packing, rank),
                                     first_entry_of(dealer, &order->packing, rank + 1), file);
    polyad_image_close(&image);
    /* On rank 0, the format's reader names the file. */
    POLYAD_TRY(rank > 0 ? polyad_blame_input(&request, status) : status);
    return polyad_gather_repeats(dealer);
}
