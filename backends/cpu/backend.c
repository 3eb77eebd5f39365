#include "backends/cpu/backend.h"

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

enum {
    TABLES_PER_TYPE = 2
};

/* clang-format off */
#define VECTOR_TABLES(set) \
    .f64 = {polyad_cpu_f64_##set, polyad_cpu_solvers_f64_##set}, \
    .f32 = {polyad_cpu_f32_##set, polyad_cpu_solvers_f32_##set}
/* clang-format on */

/* From the narrowest to the widest. */
static const struct instruction_set {
    const char *name;
    bool (*is_present)(void);
    int64_t vector_bytes;
    const struct vector_entry *f64[TABLES_PER_TYPE], *f32[TABLES_PER_TYPE];
} instruction_sets[] = {
    {"baseline", always, 16, VECTOR_TABLES(baseline)},
#ifdef __x86_64__
    {"avx2", has_avx2, 32, VECTOR_TABLES(avx2)},
    {"avx512", has_avx512, 64, VECTOR_TABLES(avx512)},
#endif
};

static const struct backend_entry *const scalar_tables[] = {polyad_cpu_small, polyad_cpu_inverses,
                                                            polyad_cpu_preparations};

static bool takes(const struct vector_entry *entry, polyad_type type, int64_t vector_bytes, const polyad_call *call)
{
    const polyad_view *rows =
        &call->operands[entry->operand == LAST_OPERAND ? call->operand_count - 1 : entry->operand];
    return rows->type == type &&
           (entry->any_width || rows->columns * (int64_t)polyad_type_size(type) % vector_bytes == 0);
}

static const polyad_implementation *find_in_set(const struct instruction_set *set, const polyad_codelet *codelet,
                                                const polyad_call *call)
{
    for (polyad_type type = POLYAD_F64; type <= POLYAD_F32; type++)
        for (int table = 0; table < TABLES_PER_TYPE; table++)
            for (const struct vector_entry *entry = (type == POLYAD_F32 ? set->f32 : set->f64)[table]; entry->codelet;
                 entry++)
                if (entry->codelet == codelet && takes(entry, type, set->vector_bytes, call))
                    return &entry->implementation;
    return NULL;
}

/* Of the widest set that takes the call and that the processor has, up to the one that POLYAD_ISA names. */
static const polyad_implementation *find_vector_kernel(const polyad_codelet *codelet, const polyad_call *call)
{
    const char *limit = polyad_getenv("POLYAD_ISA");
    const polyad_implementation *widest = NULL;
    for (const struct instruction_set *set = instruction_sets; set < instruction_sets + LENGTH(instruction_sets);
         set++) {
        const polyad_implementation *found = set->is_present() ? find_in_set(set, codelet, call) : NULL;
        widest = found ? found : widest;
        if (limit && strcmp(limit, set->name) == 0)
            break;
    }
    return widest;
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
    return find_vector_kernel(codelet, call);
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
