/* Lines of indices and a value, to the end of the input: the body of every sparse text format. */
#ifndef IO_ENTRIES_H
#define IO_ENTRIES_H

#include "io/formats.h"
#include "io/text.h"

typedef struct polyad_entry_layout {
    int order; /* 0 for bare values */
    bool has_values;
    int further_values; /* on each line, after the first; they follow it in memory too */
    bool keeps_lines;   /* the file gets its `line_numbers` */
    bool allows_nan, allows_infinity;
    char comment;               /* a line that starts with this is a comment too; 0: none does */
    int index_base;             /* -1: 0 if any index is 0, otherwise 1 */
    const int64_t *shape;       /* NULL: each mode ends at its largest index */
    const char *shape_from;     /* for messages, such as "the header" */
    const polyad_tensor *dense; /* that bare values fill, if they may go to the input's sink */
    int64_t first_line;         /* of the file's entries, if only some are being read */
} polyad_entry_layout;

/* One value on each line, as the request allows it. With an order of 0 they are a dense tensor's, and may be NaN. */
polyad_entry_layout polyad_layout_for(const polyad_read_request *request, int order);

/* Fails unless the count that a header's line declares was found. */
polyad_status polyad_check_entry_count(const polyad_input *input, int64_t line, int64_t declared, int64_t found);

/*
 * Reads the entries from the line `first` on into the file's tensor. Free the file even if this fails. Unless it is
 * NULL, `line_numbers` gets an array with each entry's line, in the file's memory. Entries that go to a dealer or a
 * sink are only counted.
 */
polyad_status polyad_entries_read(polyad_context *context, polyad_input *input, const polyad_line *first,
                                  const polyad_entry_layout *layout, polyad_tensor_file *file,
                                  const int64_t **line_numbers);

#endif
