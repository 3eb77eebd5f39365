/* Lines of indices and a value, to the end of the input: the body of every sparse text format. */
#ifndef IO_ENTRIES_H
#define IO_ENTRIES_H

#include "io/text.h"

typedef struct polyad_entry_layout {
    int order;
    bool has_values;
    int index_base;         /* -1: 0 if any index is 0, otherwise 1 */
    const int64_t *shape;   /* NULL: each mode ends at its largest index */
    const char *shape_from; /* for messages, such as "the header" */
} polyad_entry_layout;

/* Reads the entries from the line `first` on into the file's tensor. Free the file even if this fails. */
polyad_status polyad_entries_read(polyad_context *context, polyad_input *input, const polyad_line *first,
                                  const polyad_entry_layout *layout, polyad_tensor_file *file);

#endif
