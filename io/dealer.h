/*
 * Reading one tensor on several ranks. Rank 0 runs the format's own reader. When that comes to the bulk of the file, it
 * orders the other ranks to join in. Each reads its part of a plain file; a stream is dealt out by rank 0.
 */
#ifndef IO_DEALER_H
#define IO_DEALER_H

#include "io/entries.h"
#include "io/npy.h"
#include "io/packed.h"

#include <polyad/ranks.h>

typedef struct polyad_dealer {
    polyad_context *context;
    const char *path;
    const int *grid;
    polyad_input *input; /* on other ranks than 0, it is open only for a plain file that they can see too */
    bool is_plain;       /* so it is on all */
    bool has_dealt;
    int64_t entries_elsewhere;
} polyad_dealer;

/* What rank 0 tells the others. */
typedef struct polyad_order {
    enum {
        POLYAD_TAKE_ENTRIES,
        POLYAD_TAKE_CELLS,
        POLYAD_TAKE_PACKED,
        POLYAD_FINISH
    } kind;
    int64_t file_bytes;   /* 0 for a stream */
    int64_t offset;       /* of the bulk */
    polyad_tensor tensor; /* without its arrays */

    int64_t line;
    polyad_entry_layout layout; /* if that has a shape, it is the tensor's */
    char shape_from[32];

    polyad_npy_array array;

    polyad_packing packing;
    bool absent_is_missing;

    char format[32];
} polyad_order;

/* For the readers on rank 0, if their input has a dealer: they then get this rank's part. */
polyad_status polyad_deal_entries(polyad_dealer *dealer, const polyad_line *first, const polyad_entry_layout *layout,
                                  polyad_tensor_file *file);
polyad_status polyad_deal_cells(polyad_dealer *dealer, int64_t offset, const polyad_npy_array *array,
                                polyad_tensor_file *file);

/* This leaves the file as it was unless it turns out to be plain. On rank 0, messages give only the cause. */
polyad_status polyad_deal_packed(const polyad_read_request *request, const polyad_packing *packing,
                                 polyad_tensor_file *file);

/* How every rank carries out an order. */
polyad_status polyad_take_entries(polyad_dealer *dealer, const polyad_order *order, polyad_tensor_file *file);
polyad_status polyad_take_cells(polyad_dealer *dealer, const polyad_order *order, polyad_tensor_file *file);
polyad_status polyad_take_packed(polyad_dealer *dealer, const polyad_order *order, polyad_tensor_file *file);

/* Collectively settles `is_plain`, given the size of rank 0's file, or 0 for a stream. */
polyad_status polyad_dealer_open(polyad_dealer *dealer, int64_t file_bytes);

/* Reads a piece from the line `first`, of which only the number and `begin` are set. It may be empty. */
typedef polyad_status polyad_piece_reader(void *argument, polyad_input *piece, const polyad_line *first);

/* Then deals out the lines from `first` on, in rounds. In each, every rank reads one piece, the lower the earlier. */
polyad_status polyad_take_lines(polyad_dealer *dealer, const polyad_line *first, polyad_piece_reader *read,
                                void *argument);

#endif
