/*
 * Reading one tensor on several ranks. Rank 0 runs the format's own reader, and gives the other ranks orders. Where the
 * bulk of a plain file can be cut, each rank is ordered to read its part. Otherwise the reader makes one piece after
 * another, and those are dealt out. Either way the reader itself is left with only the tensor's description.
 */
#ifndef IO_DEALER_H
#define IO_DEALER_H

#include "io/entries.h"
#include "io/market.h"
#include "io/npy.h"
#include "io/packed.h"
#include "io/ratings/layout.h"

#include <polyad/ranks.h>

/* The most entries that a reader makes before it deals them out. */
#define POLYAD_PIECE_ENTRIES (1 << 17)

typedef struct polyad_dealer {
    polyad_context *context;
    const char *path;
    const int *grid;
    bool gathers_repeats;     /* the entries at one place must come to one rank, in the file's order */
    polyad_symmetry symmetry; /* a reader sets it if the ranks are to add the images of what it lists */
    polyad_input *input;      /* on other ranks than 0, it is open only if `is_plain` */
    bool is_plain;            /* it is a plain file, and every rank sees it */

    polyad_tensor_file *pieces; /* that this rank has so far; of a dense tensor, only its block */
    int64_t piece_count;
    int64_t cells_done;
    polyad_triangle triangle;
} polyad_dealer;

/* Collectively opens the input, and settles `is_plain`. */
polyad_status polyad_dealer_open(polyad_dealer *dealer);

/* Then reads each rank's part of a tensor into a zeroed file. The caller frees that if this fails. */
polyad_status polyad_dealer_read(polyad_dealer *dealer, const polyad_read_request *request, polyad_tensor_file *file);

/* For the readers on rank 0. Lines of entries complete the description of `tensor`, and are counted in it. */
polyad_status polyad_deal_lines(polyad_dealer *dealer, const polyad_line *first, const polyad_entry_layout *layout,
                                polyad_tensor *tensor);
polyad_status polyad_deal_entries(polyad_dealer *dealer, const polyad_tensor *piece);

/* These two are only for a file that `is_plain`. On rank 0, messages about packed entries give only the cause. */
polyad_status polyad_deal_array(polyad_dealer *dealer, int64_t offset, const polyad_npy_array *array,
                                const polyad_tensor *dense);
polyad_status polyad_deal_packed(const polyad_read_request *request, const polyad_packing *packing,
                                 const polyad_tensor *tensor);

/* What rank 0 tells the others. Its pointers are of use only there. */
typedef struct polyad_order {
    enum {
        POLYAD_READ_LINES,
        POLYAD_READ_ARRAY,
        POLYAD_READ_PACKED,
        POLYAD_READ_RATINGS,
        POLYAD_TAKE_ENTRIES,
        POLYAD_TAKE_CELLS,
        POLYAD_FINISH
    } kind;
    polyad_tensor tensor;
    polyad_symmetry symmetry;
    int64_t offset; /* of the bulk in the file, or of a piece among the cells */
    int64_t count;  /* of those */

    int64_t line;
    polyad_entry_layout layout; /* if that has a shape, it is the tensor's */
    char shape_from[32];

    polyad_npy_array array;

    polyad_packing packing;
    bool absent_is_missing;

    polyad_ratings_layout ratings;

    char format[32];
} polyad_order;

/* Sends an order from rank 0, or waits for one, and carries it out unless it is to finish. */
polyad_status polyad_follow_order(polyad_dealer *dealer, polyad_order *order);

/* How every rank does so. */
polyad_status polyad_read_own_lines(polyad_dealer *dealer, polyad_order *order);
polyad_status polyad_read_own_block(polyad_dealer *dealer, const polyad_order *order);
polyad_status polyad_read_own_packed(polyad_dealer *dealer, const polyad_order *order);
polyad_status polyad_read_own_ratings(polyad_dealer *dealer, const polyad_order *order);
polyad_status polyad_take_entries(polyad_dealer *dealer, const polyad_order *order);
polyad_status polyad_take_cells(polyad_dealer *dealer, const polyad_order *order);

/* Adds a zeroed piece. */
polyad_status polyad_add_piece(polyad_dealer *dealer, polyad_tensor_file **piece);

/* Collectively replaces each rank's last piece with its share of them all, if the entries at one place must meet. */
polyad_status polyad_gather_repeats(polyad_dealer *dealer);

/* Moves the entries of all pieces to a file that has only their description. */
polyad_status polyad_join_pieces(polyad_dealer *dealer, polyad_tensor_file *file);

/* Reads a piece from the line `first`, of which only the number and `begin` are set. It may be empty. */
typedef polyad_status polyad_piece_reader(void *argument, polyad_input *piece, const polyad_line *first);

/* Deals out the lines from `first` on, in rounds. In each, every rank reads one piece, the lower the earlier. */
polyad_status polyad_take_lines(polyad_dealer *dealer, const polyad_line *first, polyad_piece_reader *read,
                                void *argument);

#endif
