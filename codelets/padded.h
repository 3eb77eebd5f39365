/* Matrices with a column for each component have their rows padded with zeros to whole vectors. */
#ifndef CODELETS_PADDED_H
#define CODELETS_PADDED_H

#include <polyad/codelet.h>

/* 16 or 32 bytes, or whole cache lines, so that fetching a row touches as few lines as it can. */
int64_t polyad_padded_columns(int64_t columns, polyad_type type);

/* For `check`: the operand is f32 or f64, and padded. */
polyad_status polyad_expect_padded(const polyad_call *call, int operand);

static inline double view_elements(const polyad_view *view)
{
    return (double)view->rows * (double)view->columns;
}

static inline double view_bytes(const polyad_view *view)
{
    return view_elements(view) * (double)polyad_type_size(view->type);
}

#endif
