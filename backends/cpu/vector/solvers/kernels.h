/* The table of the kernels that update a block of a factor, for one TYPE and INSTRUCTION_SET. */
#include "backends/cpu/backend.h"
#include "backends/cpu/vector/solvers/admm.h"
#include "backends/cpu/vector/solvers/bpp.h"
#include "backends/cpu/vector/solvers/commit.h"
#include "backends/cpu/vector/solvers/hals.h"
#include "backends/cpu/vector/solvers/mu.h"
#include "backends/cpu/vector/solvers/nesterov.h"
#include "backends/cpu/vector/solvers/scale.h"

#define PASTE_NAME(type, set) polyad_cpu_solvers_##type##_##set
#define TABLE_NAME(type, set) PASTE_NAME(type, set)

const struct vector_entry TABLE_NAME(TYPE, INSTRUCTION_SET)[] = {
    {&polyad_codelet_scale_columns, {.run = scale_columns}, .operand = 0},
    {&polyad_codelet_relax, {.run = relax}, .operand = 0},
    {&polyad_codelet_commit, {.run = commit, .workspace = strip_workspace}, .operand = 0},
    {&polyad_codelet_mu, {.run = mu, .workspace = strip_workspace}, .operand = 0},
    {&polyad_codelet_hals, {.run = hals, .workspace = strip_workspace}, .operand = 0},
    {&polyad_codelet_bpp, {.run = bpp, .workspace = bpp_workspace}, .operand = 0},
    {&polyad_codelet_admm, {.run = admm, .workspace = strip_workspace}, .operand = 0},
    {&polyad_codelet_nesterov, {.run = nesterov, .workspace = strip_workspace}, .operand = 0},
    {0}};
