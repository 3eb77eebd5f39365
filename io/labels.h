/* What readers and model files need of labels, beyond the public calls. */
#ifndef IO_LABELS_H
#define IO_LABELS_H

#include "io/npz.h"
#include "io/table.h"

#include <polyad/labels.h>

enum {
    POLYAD_LABELS_AT_ONCE = 32
};

/*
 * Finds a column's fields in up to so many rows of a table, which is quicker than one by one. They are `stride` fields
 * apart. A row is -1 if the field is new or holds a quote.
 */
void polyad_labels_find_fields(const polyad_labels *labels, const polyad_field *fields, int stride, int count,
                               int32_t *rows);

/*
 * Renumbers the labels, shorter ones first and then by their bytes, so that whole numbers are in order and the rows do
 * not depend on which thread came first. The `count` rows in `rows` are renumbered with them; -1 stays.
 */
polyad_status polyad_labels_sort(polyad_context *context, polyad_labels *labels, int32_t *rows, int64_t count);

/* Makes an array of fixed-width byte strings to write under `name`. Afterwards, polyad_free `*memory`. */
polyad_status polyad_labels_npz_item(const polyad_labels *labels, const char *name, polyad_npz_item *item,
                                     void **memory);

/* Reads a vector of `count` distinct strings or integers. Destroy `*labels` even if this fails. */
polyad_status polyad_labels_npz_read(const polyad_npz *archive, const char *name, int64_t count,
                                     polyad_labels **labels);

#endif
