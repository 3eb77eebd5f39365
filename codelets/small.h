/* Operations on small symmetric matrices in f64. They have one row for each component, and may have spare columns. */
#ifndef CODELETS_SMALL_H
#define CODELETS_SMALL_H

#include <polyad/builtin.h>

/* For `check`: the operand has the type and shape of a small matrix, and those of operand `like`. */
polyad_status polyad_expect_small(const polyad_call *call, int operand, int like);

#endif
