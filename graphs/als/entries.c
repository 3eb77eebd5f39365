/* One copy of the entries for each side, sorted by counting, and built without any further copy. */
#include "graphs/als/problem.h"

#include <polyad/builder.h>

struct sorting {
    const polyad_als_problem *problem;
    const polyad_ratings *ratings;
    int name;
    struct als_side *side;
    const struct als_side *other;
    int64_t *cursors; /* for each part of the entries, and each own place */
    int32_t *lengths; /* of each own place, once its repeats are merged */
    int64_t merge_parts;
};

/* A part of the work needs a table of its own, so it must have more entries than that has rows. */
static int64_t count_parts(const polyad_als_problem *problem, int64_t entries, int64_t table_rows)
{
    const int64_t least_entries = 1 << 16;
    return larger(1, smaller(polyad_context_threads(problem->context), entries / (4 * table_rows + least_entries)));
}

static polyad_status count_part(void *argument, int64_t part, struct range entries)
{
    const struct sorting sorting = *(const struct sorting *)argument;
    const polyad_ratings ratings = *sorting.ratings;
    const struct als_side side = *sorting.side;
    int64_t *counts = sorting.cursors + part * range_length(side.own);
    for (int64_t entry = entries.begin; entry < entries.end; entry++)
        counts[side.places[als_row_of(&ratings, sorting.name, entry)] - side.own.begin]++;
    return POLYAD_OK;
}

static void turn_counts_to_cursors(const struct sorting *sorting, int64_t parts)
{
    int64_t rows = range_length(sorting->side->own);
    int64_t next = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t part = 0; part < parts; part++) {
            int64_t count = sorting->cursors[part * rows + row];
            sorting->cursors[part * rows + row] = next;
            next += count;
        }
        sorting->side->starts[row + 1] = next;
    }
}

static polyad_status scatter_part(void *argument, int64_t part, struct range entries)
{
    const struct sorting sorting = *(const struct sorting *)argument;
    const polyad_ratings ratings = *sorting.ratings;
    const struct als_side side = *sorting.side;
    const struct entry_format format = als_entry_format(sorting.problem->type);
    const int32_t *other_places = sorting.other->places;
    int64_t *cursors = sorting.cursors + part * range_length(side.own);
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        int64_t slot = cursors[side.places[als_row_of(&ratings, sorting.name, entry)] - side.own.begin]++;
        char *to = side.entries + slot * entry_bytes(format, 1);
        set_entry_value(to, format, rating_of_entry(&ratings, entry));
        set_entry_row(to, format, 0, (uint32_t)other_places[als_row_of(&ratings, !sorting.name, entry)]);
    }
    return POLYAD_OK;
}

/* `kept_at` has, for each of the other side's places, the end of the last entry kept for it. Returns the length. */
static int64_t merge_row(const struct sorting *sorting, struct range entries, int64_t *kept_at)
{
    const struct entry_format format = als_entry_format(sorting->problem->type);
    const int64_t step = entry_bytes(format, 1);
    const bool sums = sorting->problem->options.loss.implicit;
    char *all = sorting->side->entries;
    int64_t end = entries.begin;
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        uint32_t other = entry_row(all + entry * step, format, 0);
        bool repeats = kept_at[other] > entries.begin;
        if (!repeats)
            kept_at[other] = ++end;
        if (end == entry + 1)
            continue;
        char *kept = all + (kept_at[other] - 1) * step;
        double value = entry_value(all + entry * step, format);
        set_entry_value(kept, format, repeats && sums ? entry_value(kept, format) + value : value);
        set_entry_row(kept, format, 0, other);
    }
    return end - entries.begin;
}

/* The parts take the rows by turns, since those get shorter. */
static polyad_status merge_part(void *argument, int64_t part)
{
    const struct sorting *sorting = argument;
    const int64_t *starts = sorting->side->starts;
    int64_t *kept_at = NULL;
    POLYAD_TRY(polyad_allocate(&kept_at, sorting->other->used, sizeof *kept_at, "the search for repeated ratings"));
    for (int64_t row = part; row < range_length(sorting->side->own); row += sorting->merge_parts)
        sorting->lengths[row] = (int32_t)merge_row(sorting, (struct range){starts[row], starts[row + 1]}, kept_at);
    polyad_free(kept_at);
    return POLYAD_OK;
}

static void close_gaps(const struct sorting *sorting)
{
    struct als_side *side = sorting->side;
    int64_t step = als_entry_bytes(sorting->problem);
    int64_t next = 0;
    for (int64_t row = 0; row < range_length(side->own); row++) {
        if (next != side->starts[row])
            memmove(side->entries + next * step, side->entries + side->starts[row] * step,
                    (size_t)(sorting->lengths[row] * step));
        side->starts[row] = next;
        next += sorting->lengths[row];
    }
    side->starts[range_length(side->own)] = next;
}

static polyad_status sort(struct sorting *sorting)
{
    const polyad_als_problem *problem = sorting->problem;
    struct als_side *side = sorting->side;
    int64_t rows = range_length(side->own);
    int64_t entries = sorting->ratings->entries;
    struct parts parts = {entries, count_parts(problem, entries, rows), 32};
    POLYAD_TRY(polyad_allocate_rows(problem->context, &side->entries, entries, (size_t)als_entry_bytes(problem),
                                    "the sorted ratings"));
    POLYAD_TRY(polyad_allocate(&side->starts, rows + 1, sizeof *side->starts, "the sorted ratings"));
    POLYAD_TRY(polyad_allocate(&sorting->cursors, parts.count * rows, sizeof(int64_t), "the sorted ratings"));
    POLYAD_TRY(polyad_allocate(&sorting->lengths, rows, sizeof(int32_t), "the sorted ratings"));
    POLYAD_TRY(polyad_for_each_part(problem->context, "count ratings", parts, count_part, sorting));
    turn_counts_to_cursors(sorting, parts.count);
    POLYAD_TRY(polyad_for_each_part(problem->context, "sort ratings", parts, scatter_part, sorting));
    sorting->merge_parts = count_parts(problem, entries, sorting->other->used);
    POLYAD_TRY(polyad_for_each(problem->context, "merge repeated ratings", sorting->merge_parts, 16 * (double)entries,
                               merge_part, sorting));
    close_gaps(sorting);
    return POLYAD_OK;
}

static polyad_status sort_side(polyad_als_problem *problem, int name, const polyad_ratings *ratings)
{
    bool is_shared = polyad_context_ranks(problem->context) > 1;
    polyad_ratings dealt = {0};
    struct sorting sorting = {.problem = problem,
                              .ratings = is_shared ? &dealt : ratings,
                              .name = name,
                              .side = &problem->sides[name],
                              .other = &problem->sides[!name]};
    polyad_status status = is_shared ? polyad_als_deal(problem, name, ratings, &dealt) : POLYAD_OK;
    if (status == POLYAD_OK)
        status = sort(&sorting);
    polyad_free(sorting.cursors);
    polyad_free(sorting.lengths);
    polyad_free((void *)dealt.user_rows);
    polyad_free((void *)dealt.item_rows);
    polyad_free((void *)dealt.values);
    return status;
}

polyad_status polyad_als_sort_entries(polyad_als_problem *problem, const polyad_ratings *ratings)
{
    for (int side = 0; side < ALS_SIDES && !als_is_held(problem, side); side++)
        POLYAD_TRY(sort_side(problem, side, ratings));
    problem->entries = als_own_entries(&problem->sides[ALS_USERS]);
    return polyad_ranks_reduce(problem->context, POLYAD_SUM, POLYAD_I64, &problem->entries, 1);
}
