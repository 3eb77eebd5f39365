#include "tests/runtime/cases.h"

#include <string.h>

START_TEST(blocks_are_aligned_and_zero)
{
    const int64_t sizes[] = {0, 1, 1000, (2 << 20) - 1, 2 << 20, 40 << 20};
    char *block = NULL;
    assert_ok(polyad_allocate(&block, sizes[_i], 1, "a block"));
    ck_assert(block && (uintptr_t)block % 64 == 0);
    ck_assert(sizes[_i] == 0 || (block[0] == 0 && memcmp(block, block + 1, (size_t)sizes[_i] - 1) == 0));
    memset(block, 1, (size_t)sizes[_i]);
    polyad_free(block);
}
END_TEST

START_TEST(impossible_sizes_are_refused)
{
    void *block = &block;
    assert_fails(polyad_allocate(&block, INT64_MAX, 16, "the sky"), POLYAD_ERROR_MEMORY, "the sky");
    ck_assert_ptr_null(block);
    assert_fails(polyad_allocate(&block, -1, 1, "a debt"), POLYAD_ERROR_ARGUMENT, "a debt");
    assert_fails(polyad_require_memory(1e15, "the sea"), POLYAD_ERROR_MEMORY, "the sea: 1000000.00 GB needed");
    assert_ok(polyad_require_memory(1e6, "a pond"));
}
END_TEST

void add_memory_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "memory");
    tcase_add_loop_test(tests, blocks_are_aligned_and_zero, 0, 6);
    tcase_add_test(tests, impossible_sizes_are_refused);
}
