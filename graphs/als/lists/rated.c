/* Who rated what. */
#include "graphs/als/lists/entries.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int compare_items(const void *first, const void *second)
{
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    return (a > b) - (a < b);
}

static polyad_status sort_users(void *argument, int64_t part, struct range users)
{
    (void)part;
    const polyad_rated *rated = argument;
    for (int64_t user = users.begin; user < users.end; user++) {
        int32_t *items = rated->items + rated->starts[user];
        int64_t count = rated->starts[user + 1] - rated->starts[user], sorted = 1;
        while (sorted < count && items[sorted - 1] <= items[sorted])
            sorted++;
        if (sorted < count)
            qsort(items, (size_t)count, sizeof *items, compare_items);
    }
    return POLYAD_OK;
}

static void drop_repeats(const polyad_rated *rated)
{
    int64_t kept = 0;
    for (int64_t user = 0, place = 0; user < rated->users; user++) {
        for (int32_t last = -1; place < rated->starts[user + 1]; place++)
            if (rated->items[place] != last)
                last = rated->items[kept++] = rated->items[place];
        rated->starts[user + 1] = kept;
    }
}

static polyad_status gather(polyad_context *context, const polyad_ratings *ratings, polyad_rated *rated)
{
    POLYAD_TRY(polyad_als_check_entries(ratings));
    rated->users = ratings->users;
    POLYAD_TRY(polyad_allocate(&rated->starts, rated->users + 2, sizeof *rated->starts, "who rated what"));
    POLYAD_TRY(polyad_allocate(&rated->items, ratings->entries, sizeof *rated->items, "who rated what"));
    /* Counts go two places up, so that filling each user's items leaves the start of the next behind. */
    for (int64_t e = 0; e < ratings->entries; e++) {
        if (!is_among(user_of_entry(ratings, e), ratings->users) ||
            !is_among(item_of_entry(ratings, e), smaller(ratings->items, INT32_MAX)))
            return polyad_fail(POLYAD_ERROR_INPUT, "entry %" PRId64 " is outside the users or the items", e + 1);
        rated->starts[user_of_entry(ratings, e) + 2]++;
    }
    for (int64_t user = 0; user < rated->users; user++)
        rated->starts[user + 2] += rated->starts[user + 1];
    for (int64_t e = 0; e < ratings->entries; e++)
        rated->items[rated->starts[user_of_entry(ratings, e) + 1]++] = (int32_t)item_of_entry(ratings, e);

    double bytes_per_user = 32 * (double)ratings->entries / (double)larger(rated->users, 1);
    POLYAD_TRY(polyad_for_each_part(context, "sort rated items", polyad_parts(context, rated->users, bytes_per_user),
                                    sort_users, rated));
    drop_repeats(rated);
    return POLYAD_OK;
}

polyad_status polyad_rated_gather(polyad_context *context, const polyad_ratings *ratings, polyad_rated *rated)
{
    *rated = (polyad_rated){0};
    polyad_status status = gather(context, ratings, rated);
    if (status != POLYAD_OK)
        polyad_rated_free(rated);
    return status;
}

void polyad_rated_free(polyad_rated *rated)
{
    polyad_free(rated->starts);
    if (rated->mapped_bytes)
        munmap(rated->items, (size_t)rated->mapped_bytes);
    else
        polyad_free(rated->items);
    *rated = (polyad_rated){0};
}

int64_t polyad_rated_find(const polyad_rated *rated, int64_t user, int64_t item)
{
    if (!is_among(user, rated->users) || !is_among(item, INT32_MAX))
        return -1;
    int32_t wanted = (int32_t)item;
    const int32_t *found =
        bsearch(&wanted, rated->items + rated->starts[user], (size_t)(rated->starts[user + 1] - rated->starts[user]),
                sizeof wanted, compare_items);
    return found ? found - rated->items : -1;
}
