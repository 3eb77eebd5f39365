/* Matrices with a column for each component have their rows padded with zeros to whole vectors. */
#ifndef CODELETS_PADDED_H
#define CODELETS_PADDED_H

#include <polyad/builtin.h>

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
