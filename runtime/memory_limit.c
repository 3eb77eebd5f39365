/* How much memory is left. Linux grants more than it has and kills the process later, so we ask first. */
#include <polyad/memory.h>

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where each version of control groups keeps its figures, and how /proc/self/cgroup introduces the group. */
static const struct hierarchy {
    const char *marker, *root, *limit, *anonymous;
} hierarchies[] = {{"0::", "/sys/fs/cgroup", "memory.max", "anon "},
                   {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}};

/* The number after `key` at the start of a line, or `otherwise`. */
static double read_number(const char *folder, const char *name, const char *key, double otherwise)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return otherwise;
    double number = otherwise;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end = NULL;
        long long parsed = strtoll(line + strlen(key), &end, 10);
        if (end != line + strlen(key))
            number = (double)parsed;
        break;
    }
    fclose(file);
    return number;
}

/* The least room under the limit of a group or any group above it. File caches can be dropped, so do not count. */
static double room_in_group(const struct hierarchy *hierarchy, const char *group)
{
    char folder[PATH_MAX + 64];
    snprintf(folder, sizeof folder, "%s%s", hierarchy->root, group);
    double room = INFINITY;
    while (strlen(folder) >= strlen(hierarchy->root)) {
        double limit = read_number(folder, hierarchy->limit, "", INFINITY);
        if (limit < room)
            room = fmin(room, limit - read_number(folder, "memory.stat", hierarchy->anonymous, 0));
        *strrchr(folder, '/') = '\0';
    }
    return room;
}

static double room_in_groups(void)
{
    double room = INFINITY;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return room;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
            const char *marker = strstr(line, hierarchies[i].marker);
            if (marker)
                room = fmin(room, room_in_group(&hierarchies[i], marker + strlen(hierarchies[i].marker)));
        }
    }
    fclose(file);
    return room;
}

polyad_status polyad_require_memory(double bytes, const char *what)
{
    /* Asking the system costs about 50 microseconds, which only the work on so many bytes hides. */
    const double smallest_checked = 32 << 20;
    const double address_space = 0x1p56;
    if (bytes < smallest_checked)
        return POLYAD_OK;
    double room = fmin(1024 * read_number("/proc", "meminfo", "MemAvailable:", address_space / 1024), room_in_groups());
    if (bytes <= room)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for %s: %.2f GB needed, %.2f GB free", what, bytes / 1e9,
                       fmax(room, 0) / 1e9);
}
