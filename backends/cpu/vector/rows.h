/* The kernels of codelets/rows.h and als.h for one TYPE and INSTRUCTION_SET. They are compiled from row_kernels.h. */
#ifndef BACKENDS_CPU_VECTOR_ROWS_H
#define BACKENDS_CPU_VECTOR_ROWS_H

#include "codelets/als.h"

#define PASTE_ROW(name, type, set) polyad_cpu_row_##name##_##type##_##set
#define EXPAND_ROW(name, type, set) PASTE_ROW(name, type, set)
#define ROW_KERNEL(name) EXPAND_ROW(name, TYPE, INSTRUCTION_SET)

polyad_kernel ROW_KERNEL(systems), ROW_KERNEL(solve), ROW_KERNEL(als_solve), ROW_KERNEL(als_cg);
size_t ROW_KERNEL(systems_bytes)(const polyad_call *call);
size_t ROW_KERNEL(solve_bytes)(const polyad_call *call);
size_t ROW_KERNEL(als_solve_bytes)(const polyad_call *call);
size_t ROW_KERNEL(als_cg_bytes)(const polyad_call *call);

/* clang-format off */
#define ROW_ENTRIES \
    {&polyad_codelet_row_systems, {.run = ROW_KERNEL(systems), .workspace = ROW_KERNEL(systems_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_row_solve, {.run = ROW_KERNEL(solve), .workspace = ROW_KERNEL(solve_bytes)}, \
     .operand = ROW_SOLVE_SYSTEMS}, \
    {&polyad_codelet_als_solve, {.run = ROW_KERNEL(als_solve), .workspace = ROW_KERNEL(als_solve_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_als_cg, {.run = ROW_KERNEL(als_cg), .workspace = ROW_KERNEL(als_cg_bytes)}, \
     .operand = LAST_OPERAND}
/* clang-format on */

#endif
