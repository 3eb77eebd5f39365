/* The definitions of what rows.h declares. */
#include "backends/cpu/vector/als_cg.h"
#include "backends/cpu/vector/als_solve.h"
#include "backends/cpu/vector/row_solve.h"
#include "backends/cpu/vector/row_systems.h"
