/* Lines of indices and a value, to the end of the input: the body of every sparse text format. */
#ifndef IO_ENTRIES_H
#define IO_ENTRIES_H

#include "io/text.h"

typedef struct polyad_entry_layout {
    int order; /* 0 for bare values */
    bool has_values;
    bool allows_nan;
    bool percent_comments;  /* a line that starts with % is a comment too */
    int index_base;         /* -1: 0 if any index is 0, otherwise 1 */
    const int64_t *shape;   /* NULL: each mode ends at its largest index */
    const char *shape_from; /* for messages, such as "the header" */
} polyad_entry_layout;

/*
 * Reads the entries from the line `first` on into the file's tensor. Free the file even if this fails. Unless it is
 * NULL, `line_numbers` gets an array with each entry's line, in the file's memory.
 */
polyad_status polyad_entries_read(polyad_context *context, polyad_input *input, const polyad_line *first,
                                  const polyad_entry_layout *layout, polyad_tensor_file *file,
                                  const int64_t **line_numbers);

#endif
