#include "tests/support.h"

#include <ftw.h>
#include <limits.h>
#include <starpu_config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SECONDS_PER_TEST = 300
};

static char scratch_root[] = "/tmp/polyad-tests-XXXXXX";
static polyad_context *context;
static uint64_t random_state;

static void enter_empty_folder(void)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/XXXXXX", scratch_root);
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
    /* The user's own tunings must neither steer a test nor be replaced by one. */
    char cache[PATH_MAX + 8];
    snprintf(cache, sizeof cache, "%s/cache", folder);
    setenv("XDG_CACHE_HOME", cache, 1);
}

static void destroy_context(void)
{
    polyad_context_destroy(context);
    context = NULL;
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, SECONDS_PER_TEST);
    tcase_add_checked_fixture(tests, enter_empty_folder, destroy_context);
    suite_add_tcase(suite, tests);
    return tests;
}

void assert_contains(const char *text, const char *words)
{
    ck_assert_msg(strstr(text, words), "\"%s\" is not in \"%.1500s\"", words, text);
}

polyad_context *context_on(const char *machine, int threads)
{
    destroy_context();
    setenv("HWLOC_SYNTHETIC", machine, 1);
    assert_ok(polyad_context_create(NULL, &context));
    ck_assert_int_eq(polyad_context_threads(context), threads);
    return context;
}

polyad_context *test_context(int threads)
{
    char machine[64];
    snprintf(machine, sizeof machine, "core:%d pu:1", threads);
    return context_on(machine, threads);
}

polyad_context *two_memory_context(void)
{
    if (STARPU_MAXNUMANODES < 2) {
        puts("SKIPPED: StarPU was built for one NUMA node");
        return NULL;
    }
    setenv("STARPU_USE_NUMA", "1", 1);
    return context_on("pack:2 numa:1 core:1 pu:1", 2);
}

const char *shared_data(const char *name)
{
    static char path[PATH_MAX];
    const char *source = getenv("POLYAD_SOURCE");
    snprintf(path, sizeof path, "%s/../shared/data/%s", source ? source : ".", name);
    if (access(path, R_OK) == 0)
        return path;
    printf("SKIPPED: ../shared/data/%s is not there\n", name);
    return NULL;
}

void seed_random(uint64_t seed)
{
    random_state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

double random_real(void)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(random_state >> 11) * 0x1p-53;
}

int64_t random_below(int64_t limit)
{
    return (int64_t)(random_real() * (double)limit);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    (void)argc;
    if (!mkdtemp(scratch_root)) {
        perror(scratch_root);
        return EXIT_FAILURE;
    }
    Suite *suite = suite_create(basename(argv[0]));
    add_cases(suite);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
