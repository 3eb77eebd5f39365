/* Sums in a fixed order: each task adds to a part of its own, and one node adds the parts. They are public. */
#ifndef CODELETS_SUMS_H
#define CODELETS_SUMS_H

#include <polyad/builtin.h>

#endif
