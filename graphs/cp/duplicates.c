/* Entries are dealt into buckets by a hash of their place, so that each bucket's hash table fits a cache. */
#include "graphs/cp/duplicates.h"

#include "graphs/ranges.h"

#include <polyad/ranks.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    ENTRIES_PER_BUCKET = 16384,
    MAX_BUCKETS = 4096,
    /* A ticket is the top of a place's hash over the entry's number. */
    ENTRY_BITS = 40
};

#define ENTRY_MASK ((UINT64_C(1) << ENTRY_BITS) - 1)

struct place {
    const uint64_t *ticket; /* of its first entry; NULL: a free slot */
    double total;
};

struct bucket {
    struct range tickets;
    int64_t places;
    long double squares;
    int64_t repeated, repeating; /* the first such pair of entries; 0 and 0 if there is none */
};

struct search {
    const polyad_tensor *tensor;
    struct value_reading reading;
    int64_t bucket_count; /* a power of two */
    struct bucket *buckets;
    int64_t *cursors; /* for each part and bucket: a count, then where its next ticket goes */
    uint64_t *tickets;
};

static uint64_t hash_place(const polyad_tensor *tensor, int64_t entry)
{
    uint64_t hash = 0;
    for (int mode = 0; mode < tensor->order; mode++) {
        hash = (hash + tensor_index(tensor, mode, entry) + 1) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

/* Counts while there is no room for tickets yet, and deals them once there is. */
static polyad_status deal(void *argument, int64_t part, struct range entries)
{
    const struct search *search = argument;
    int64_t *cursors = search->cursors + part * search->bucket_count;
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        uint64_t hash = hash_place(search->tensor, entry);
        int64_t position = cursors[hash & (uint64_t)(search->bucket_count - 1)]++;
        if (search->tickets)
            search->tickets[position] = (hash & ~ENTRY_MASK) | (uint64_t)entry;
    }
    return POLYAD_OK;
}

static bool same_place(const polyad_tensor *tensor, uint64_t ticket, uint64_t other)
{
    if ((ticket ^ other) >> ENTRY_BITS)
        return false;
    for (int mode = 0; mode < tensor->order; mode++)
        if (tensor_index(tensor, mode, (int64_t)(ticket & ENTRY_MASK)) !=
            tensor_index(tensor, mode, (int64_t)(other & ENTRY_MASK)))
            return false;
    return true;
}

static polyad_status merge_bucket(void *argument, int64_t index)
{
    const struct search *search = argument;
    struct bucket *bucket = &search->buckets[index];
    int64_t slots = 2 * range_length(bucket->tickets);
    struct place *table = NULL;
    POLYAD_TRY(polyad_allocate(&table, slots, sizeof *table, "finding duplicates"));
    for (int64_t i = bucket->tickets.begin; i < bucket->tickets.end; i++) {
        const uint64_t *ticket = &search->tickets[i];
        int64_t slot = (int64_t)((double)(*ticket >> ENTRY_BITS) * 0x1p-24 * (double)slots);
        while (table[slot].ticket && !same_place(search->tensor, *table[slot].ticket, *ticket))
            slot = slot + 1 < slots ? slot + 1 : 0;
        if (table[slot].ticket && !bucket->repeating) {
            bucket->repeated = (int64_t)(*table[slot].ticket & ENTRY_MASK);
            bucket->repeating = (int64_t)(*ticket & ENTRY_MASK);
        }
        table[slot].ticket = table[slot].ticket ? table[slot].ticket : ticket;
        table[slot].total += tensor_value(search->tensor, search->reading, (int64_t)(*ticket & ENTRY_MASK));
    }
    for (int64_t slot = 0; slot < slots; slot++) {
        bucket->places += table[slot].ticket != NULL;
        bucket->squares += (long double)table[slot].total * table[slot].total;
    }
    polyad_free(table);
    return POLYAD_OK;
}

static polyad_status find(polyad_context *context, struct search *search)
{
    const char *purpose = "finding duplicates";
    struct parts parts = polyad_parts(context, search->tensor->entries, 12.0 * search->tensor->order);
    POLYAD_TRY(polyad_allocate(&search->buckets, search->bucket_count, sizeof *search->buckets, purpose));
    POLYAD_TRY(polyad_allocate(&search->cursors, parts.count * search->bucket_count, sizeof(int64_t), purpose));
    POLYAD_TRY(polyad_for_each_part(context, "hash places", parts, deal, search));
    for (int64_t bucket = 0, next = 0; bucket < search->bucket_count; bucket++) {
        search->buckets[bucket].tickets.begin = next;
        for (int64_t part = 0; part < parts.count; part++) {
            int64_t *cursor = &search->cursors[part * search->bucket_count + bucket];
            next += *cursor;
            *cursor = next - *cursor;
        }
        search->buckets[bucket].tickets.end = next;
    }
    POLYAD_TRY(polyad_allocate(&search->tickets, parts.items, sizeof(uint64_t), purpose));
    POLYAD_TRY(polyad_for_each_part(context, "deal places", parts, deal, search));
    return polyad_for_each(context, "merge places", search->bucket_count, 100.0 * (double)parts.items, merge_bucket,
                           search);
}

static polyad_status refuse_repeat(const polyad_context *context, const struct search *search)
{
    const polyad_tensor *tensor = search->tensor;
    const struct bucket *first = NULL;
    for (const struct bucket *bucket = search->buckets; bucket < search->buckets + search->bucket_count; bucket++)
        if (bucket->repeating && (!first || bucket->repeating < first->repeating))
            first = bucket;
    if (!first)
        return POLYAD_OK;
    char place[POLYAD_MAX_ORDER * 12] = "";
    for (int mode = 0, length = 0; mode < tensor->order; mode++)
        length += snprintf(place + length, sizeof place - (size_t)length, " %" PRIu64,
                           tensor_index(tensor, mode, first->repeating) + (uint64_t)tensor->index_base);
    /* Entries that have moved between ranks have lost the caller's numbers. */
    char entries[64] = "two entries";
    if (polyad_context_ranks(context) == 1)
        snprintf(entries, sizeof entries, "entries %" PRId64 " and %" PRId64, first->repeated + tensor->index_base,
                 first->repeating + tensor->index_base);
    return polyad_fail(
        POLYAD_ERROR_INPUT,
        "%s are duplicates, both at%s: where absent entries are missing, a place can be observed only once", entries,
        place);
}

polyad_status polyad_sum_duplicates(polyad_context *context, const polyad_tensor *tensor, struct value_reading reading,
                                    int64_t *duplicates, long double *squared_norm)
{
    struct search search = {.tensor = tensor, .reading = reading, .bucket_count = 1};
    while (search.bucket_count < MAX_BUCKETS && search.bucket_count * ENTRIES_PER_BUCKET < tensor->entries)
        search.bucket_count *= 2;
    polyad_status status = find(context, &search);
    if (status == POLYAD_OK && tensor->storage == POLYAD_OBSERVED)
        status = refuse_repeat(context, &search);
    *duplicates = tensor->entries;
    *squared_norm = 0;
    for (int64_t bucket = 0; status == POLYAD_OK && bucket < search.bucket_count; bucket++) {
        *duplicates -= search.buckets[bucket].places;
        *squared_norm += search.buckets[bucket].squares;
    }
    polyad_free(search.buckets);
    polyad_free(search.cursors);
    polyad_free(search.tickets);
    return status;
}
