/* Products of tall, padded matrices in f32 or f64. Sums over rows are kept in f64. They are public. */
#ifndef CODELETS_TALL_H
#define CODELETS_TALL_H

#include <polyad/builtin.h>

#endif
