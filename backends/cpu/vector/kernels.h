/* The table of vector kernels for one TYPE and INSTRUCTION_SET. */
#include "backends/cpu/backend.h"
#include "backends/cpu/vector/best_items.h"
#include "backends/cpu/vector/gemm.h"
#include "backends/cpu/vector/gram.h"
#include "backends/cpu/vector/mttkrp.h"
#include "backends/cpu/vector/partial_mttkrp.h"
#include "backends/cpu/vector/qr.h"
#include "backends/cpu/vector/row_products.h"
#include "backends/cpu/vector/rows.h"
#include "backends/cpu/vector/sums.h"

#ifdef HAS_INVERSE
#include "backends/cpu/vector/cholesky_inverse.h"
#endif

#define PASTE_NAME(type, set) polyad_cpu_##type##_##set
#define TABLE_NAME(type, set) PASTE_NAME(type, set)

const struct vector_entry TABLE_NAME(TYPE, INSTRUCTION_SET)[] = {
    {&polyad_codelet_partial_mttkrp,
     {.run = partial_mttkrp, .workspace = partial_mttkrp_workspace},
     .operand = 0,
     .any_width = true},
    {&polyad_codelet_multi_ttv, {.run = multi_ttv, .workspace = multi_ttv_workspace}, .operand = LAST_OPERAND},
    {&polyad_codelet_khatri_rao, {.run = khatri_rao}, .operand = LAST_OPERAND},
    {&polyad_codelet_mttkrp, {.run = mttkrp}, .operand = LAST_OPERAND},
    {&polyad_codelet_gemm, {.run = gemm}, .operand = LAST_OPERAND},
    {&polyad_codelet_gram, {.run = gram}, .operand = LAST_OPERAND},
    {&polyad_codelet_column_dots, {.run = column_dots}, .operand = LAST_OPERAND},
    {&polyad_codelet_sum, {.run = sum}, .operand = LAST_OPERAND},
    {&polyad_codelet_best_items, {.run = best_items, .workspace = best_items_workspace}, .operand = LAST_OPERAND},
#ifdef HAS_INVERSE
    {&polyad_codelet_cholesky_inverse,
     {.run = cholesky_inverse, .workspace = cholesky_inverse_workspace},
     .operand = 0,
     .any_width = true},
#endif
    ROW_ENTRIES,
    QR_ENTRIES,
    {0}};
