#include "backends/cpu/backend.h"

#include "codelets/dense.h"
#include "codelets/rows.h"
#include "runtime/environment.h"
#include "runtime/openmp.h"

#include <cblas.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static bool always(void)
{
    return true;
}

#ifdef __x86_64__
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f");
}
#endif

/* From the narrowest to the widest. */
static const struct instruction_set {
    const char *name;
    bool (*is_present)(void);
    int64_t vector_bytes;
    const struct backend_entry *f64, *f32;
    const struct backend_entry *f64_solvers, *f32_solvers;
} instruction_sets[] = {
    {"baseline", always, 16, polyad_cpu_f64_baseline, polyad_cpu_f32_baseline, polyad_cpu_solvers_f64_baseline,
     polyad_cpu_solvers_f32_baseline},
#ifdef __x86_64__
    {"avx2", has_avx2, 32, polyad_cpu_f64_avx2, polyad_cpu_f32_avx2, polyad_cpu_solvers_f64_avx2,
     polyad_cpu_solvers_f32_avx2},
    {"avx512", has_avx512, 64, polyad_cpu_f64_avx512, polyad_cpu_f32_avx512, polyad_cpu_solvers_f64_avx512,
     polyad_cpu_solvers_f32_avx512},
#endif
};

static const struct backend_entry *const scalar_tables[] = {polyad_cpu_small, polyad_cpu_inverses,
                                                            polyad_cpu_preparations};

/* The widest that the processor has and the rows fit, up to the one that POLYAD_ISA names. */
static const struct instruction_set *widest_set(const polyad_view *rows)
{
    const char *limit = polyad_getenv("POLYAD_ISA");
    int64_t row_bytes = rows->columns * (int64_t)polyad_type_size(rows->type);
    const struct instruction_set *best = instruction_sets;
    for (size_t i = 0; i < LENGTH(instruction_sets); i++) {
        if (instruction_sets[i].is_present() && row_bytes % instruction_sets[i].vector_bytes == 0)
            best = &instruction_sets[i];
        if (limit && strcmp(limit, instruction_sets[i].name) == 0)
            break;
    }
    return best;
}

static const struct backend_entry *vector_table(const polyad_view *rows)
{
    return rows->type == POLYAD_F32 ? widest_set(rows)->f32 : widest_set(rows)->f64;
}

static const struct backend_entry *solver_table(const polyad_view *rows)
{
    return rows->type == POLYAD_F32 ? widest_set(rows)->f32_solvers : widest_set(rows)->f64_solvers;
}

static const polyad_implementation *find(const polyad_codelet *codelet, const polyad_call *call)
{
    if (codelet->cpu.run)
        return &codelet->cpu;
    for (size_t i = 0; i < LENGTH(scalar_tables); i++) {
        const polyad_implementation *found = look_up(scalar_tables[i], codelet);
        if (found)
            return found;
    }
    const polyad_implementation *solver = call->operand_count ? look_up(solver_table(call->operands), codelet) : NULL;
    if (solver)
        return solver;
    /* These take rows of any width. */
    if (codelet == &polyad_codelet_partial_mttkrp || codelet == &polyad_codelet_cholesky_inverse)
        return look_up(vector_table(&(polyad_view){.type = call->operands[0].type}), codelet);
    if (codelet == &polyad_codelet_row_solve)
        return look_up(vector_table(&call->operands[ROW_SOLVE_SYSTEMS]), codelet);
    return call->operand_count ? look_up(vector_table(&call->operands[call->operand_count - 1]), codelet) : NULL;
}

/* An OpenBLAS that is built on OpenMP sets the calling thread's OpenMP count as well, and that is the host's. */
static void set_blas_threads(int count)
{
    int openmp_threads = omp_get_max_threads ? omp_get_max_threads() : 0;
    openblas_set_num_threads(count);
    if (openmp_threads)
        omp_set_num_threads(openmp_threads);
}

/* OpenBLAS has one thread count for the whole process. Its threads would fight the workers for the cores. */
static int enter(void)
{
    int host_threads = openblas_get_num_threads();
    set_blas_threads(1);
    return host_threads;
}

/* And before each product, such an OpenBLAS takes its count from that of the thread which calls it. */
static int enter_task(void)
{
    if (!omp_get_max_threads || openblas_get_parallel() != OPENBLAS_OPENMP)
        return 0;
    int host_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return host_threads;
}

static void leave_task(int host_threads)
{
    if (host_threads)
        omp_set_num_threads(host_threads);
}

const struct backend polyad_cpu_backend = {.kind = POLYAD_DEVICE_CPU,
                                           .find = find,
                                           .enter = enter,
                                           .leave = set_blas_threads,
                                           .enter_task = enter_task,
                                           .leave_task = leave_task};
