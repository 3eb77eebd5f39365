#include "io/labels.h"
#include "tests/ratings/cases.h"

#include <stdlib.h>

enum {
    JOBS = 8,
    PER_JOB = 6000,
    DISTINCT = 5000
};

static polyad_labels *labels;
static int32_t rows[JOBS * PER_JOB];

/* Lengths on both sides of the one up to which a label is its own key. */
static size_t spell(int64_t place, char *text)
{
    int64_t number = place * 7919 % DISTINCT;
    return (size_t)sprintf(text, "%ld", number * number * number);
}

static polyad_status add_share(void *unused, int64_t job)
{
    (void)unused;
    char text[32];
    for (int64_t place = job * PER_JOB; place < (job + 1) * PER_JOB; place++)
        POLYAD_TRY(polyad_labels_add(labels, text, spell(place, text), &rows[place]));
    return POLYAD_OK;
}

START_TEST(threads_share_a_table_that_sorts_numbers_in_order)
{
    polyad_context *context = test_context(2);
    assert_ok(polyad_labels_create(&labels));
    assert_ok(polyad_for_each(context, "add", JOBS, 1e9, add_share, NULL));
    assert_ok(polyad_labels_sort(context, labels, rows, LENGTH(rows)));
    ck_assert_int_eq(polyad_labels_count(labels), DISTINCT);
    int wrong = 0;
    char text[32];
    for (int64_t place = 0; place < LENGTH(rows); place++) {
        wrong += rows[place] != place * 7919 % DISTINCT;
        wrong += polyad_labels_find(labels, text, spell(place, text)) != rows[place];
        wrong += strcmp(polyad_labels_text(labels, rows[place]), text) != 0;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(polyad_labels_find(labels, "008", 3), -1);
    ck_assert_int_eq(polyad_labels_find(labels, "8\0", 2), -1);
    assert_fails(polyad_labels_add(labels, "8\0", 2, rows), POLYAD_ERROR_INPUT, "zero byte");
    polyad_labels_destroy(labels);
}

static int32_t find_field(const char *text)
{
    char line[64];
    snprintf(line, sizeof line, "%s,12345678", text);
    int32_t row;
    polyad_labels_find_fields(labels, &(polyad_field){line, (int)strlen(text), false}, 1, 1, &row);
    return row;
}

START_TEST(small_numbers_are_labels_like_any_other)
{
    static const char *const others[] = {"07", "00", "+7", "7.0", "7 ", "7:", "", "9999999", "10000007"};
    assert_ok(polyad_labels_create(&labels));
    char text[32];
    for (int place = 0; place < DISTINCT; place++)
        assert_ok(
            polyad_labels_add(labels, text, (size_t)sprintf(text, "%d", place * 7919 % DISTINCT * 3), &rows[place]));
    assert_ok(polyad_labels_sort(test_context(1), labels, rows, DISTINCT));
    int wrong = 0;
    for (int number = 0; number < 3 * DISTINCT; number++) {
        sprintf(text, "%d", number);
        wrong += find_field(text) != (number % 3 ? -1 : number / 3);
        wrong += number % 3 == 0 && strcmp(polyad_labels_text(labels, number / 3), text) != 0;
        wrong += number < DISTINCT && rows[number] != number * 7919 % DISTINCT;
    }
    ck_assert_int_eq(wrong, 0);
    assert_ok(polyad_labels_add(labels, "7", 1, rows));
    for (int i = 0; i < LENGTH(others); i++) {
        ck_assert_int_eq(find_field(others[i]), -1);
        assert_ok(polyad_labels_add(labels, others[i], strlen(others[i]), rows));
        ck_assert_int_eq(find_field(others[i]), DISTINCT + 1 + i);
    }
    ck_assert_int_eq(find_field("7"), DISTINCT);
    polyad_labels_destroy(labels);
}

START_TEST(labels_come_back_from_an_archive)
{
    static const char *const texts[] = {"007", "7", "Am\xc3\xa9lie, \"the\" film", "18446744073709551615"};
    assert_ok(polyad_labels_create(&labels));
    for (int i = 0; i < LENGTH(texts); i++)
        assert_ok(polyad_labels_add(labels, texts[i], strlen(texts[i]), rows));
    polyad_npz_item items[2] = {0};
    void *memory;
    assert_ok(polyad_labels_npz_item(labels, "ids", items, &memory));
    assert_ok(polyad_npz_write("ids.npz", items));
    polyad_free(memory);
    polyad_labels_destroy(labels);

    polyad_npz archive;
    assert_ok(polyad_npz_open(&archive, "ids.npz"));
    assert_ok(polyad_labels_npz_read(&archive, "ids", LENGTH(texts), &labels));
    for (int i = 0; i < LENGTH(texts); i++)
        ck_assert_str_eq(polyad_labels_text(labels, i), texts[i]);
    polyad_labels_destroy(labels);
    assert_fails(polyad_labels_npz_read(&archive, "ids", 3, &labels), POLYAD_ERROR_INPUT, "a vector of 3 strings");
    polyad_labels_destroy(labels);
    polyad_npz_close(&archive);
}

void add_labels_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "labels");
    tcase_add_test(tests, threads_share_a_table_that_sorts_numbers_in_order);
    tcase_add_test(tests, small_numbers_are_labels_like_any_other);
    tcase_add_test(tests, labels_come_back_from_an_archive);
}
