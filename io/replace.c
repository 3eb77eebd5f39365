#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The draft has a folder of its own, so that it is created like any new file, by a name that nobody else can take. */
typedef struct replacement {
    char target[PATH_MAX];
    char folder[PATH_MAX + sizeof ".polyad-XXXXXX"];
    char draft[PATH_MAX + sizeof ".polyad-XXXXXX/draft"]; /* empty until the folder is made */
    bool exists;
    mode_t permissions; /* of the file that exists */
} replacement;

static polyad_status system_failure(int error)
{
    return polyad_fail(POLYAD_ERROR_FILE, "%s", strerror(error));
}

/* Links to a file that does not exist yet are beyond realpath. */
static polyad_status follow_links(char target[PATH_MAX])
{
    char next[PATH_MAX];
    for (ssize_t length; (length = readlink(target, next, sizeof next)) > 0;) {
        const char *slash = next[0] == '/' ? NULL : strrchr(target, '/');
        ptrdiff_t kept = slash ? slash + 1 - target : 0;
        if (kept + length >= PATH_MAX)
            return system_failure(ENAMETOOLONG);
        memcpy(target + kept, next, (size_t)length);
        target[kept + length] = '\0';
    }
    return POLYAD_OK;
}

static polyad_status find_target(const char *path, replacement *r)
{
    struct stat status;
    r->exists = stat(path, &status) == 0;
    if (!r->exists) {
        if (errno != ENOENT || !*path)
            return system_failure(errno);
        snprintf(r->target, sizeof r->target, "%s", path);
        return follow_links(r->target);
    }
    if (!S_ISREG(status.st_mode))
        return polyad_fail(POLYAD_ERROR_FILE, "it is %s", S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    r->permissions = status.st_mode & ACCESSPERMS;
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 || !realpath(path, r->target))
        return system_failure(errno);
    return POLYAD_OK;
}

static polyad_status make_draft_folder(const char *path, replacement *r)
{
    POLYAD_TRY(find_target(path, r));
    const char *slash = strrchr(r->target, '/');
    snprintf(r->folder, sizeof r->folder, "%.*s.polyad-XXXXXX", slash ? (int)(slash + 1 - r->target) : 0, r->target);
    if (!mkdtemp(r->folder))
        return errno == ENOENT ? polyad_fail(POLYAD_ERROR_FILE, "its folder does not exist") : system_failure(errno);
    snprintf(r->draft, sizeof r->draft, "%s/draft", r->folder);
    return POLYAD_OK;
}

void polyad_start_writeback(int descriptor)
{
    off_t whole = lseek(descriptor, 0, SEEK_CUR) / POLYAD_WRITEBACK_BYTES * POLYAD_WRITEBACK_BYTES;
    if (whole > 0)
        (void)sync_file_range(descriptor, 0, whole, SYNC_FILE_RANGE_WRITE);
}

static polyad_status flush_draft(const replacement *r)
{
    int descriptor = open(r->draft, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return system_failure(errno);
    /* Some file systems have no permissions, which is no reason to lose the result. */
    if (r->exists)
        (void)fchmod(descriptor, r->permissions);
    polyad_status status = fsync(descriptor) == 0 ? POLYAD_OK : system_failure(errno);
    close(descriptor);
    return status;
}

static polyad_status name_the_path(polyad_status status, const char *path)
{
    return status == POLYAD_OK ? status : polyad_fail(status, "cannot write %s: %s", path, polyad_error_message());
}

static polyad_status replace(const char *const *paths, int count, polyad_files_writer *writer, const void *content,
                             replacement *files)
{
    for (int i = 0; i < count; i++) {
        POLYAD_TRY(name_the_path(make_draft_folder(paths[i], &files[i]), paths[i]));
        POLYAD_TRY(name_the_path(writer(files[i].draft, i, content), paths[i]));
        POLYAD_TRY(name_the_path(flush_draft(&files[i]), paths[i]));
    }
    for (int i = 0; i < count; i++)
        if (rename(files[i].draft, files[i].target) != 0)
            return name_the_path(system_failure(errno), paths[i]);
    return POLYAD_OK;
}

polyad_status polyad_replace_files(const char *const *paths, int count, polyad_files_writer *writer,
                                   const void *content)
{
    replacement *files;
    POLYAD_TRY(polyad_allocate(&files, count, sizeof *files, paths[0]));
    polyad_status status = replace(paths, count, writer, content, files);
    for (const replacement *r = files; r < files + count && *r->draft; r++) {
        unlink(r->draft);
        rmdir(r->folder);
    }
    polyad_free(files);
    return status;
}

struct single_file {
    polyad_file_writer *writer;
    const void *content;
};

static polyad_status write_single(const char *draft, int index, const void *content)
{
    (void)index;
    const struct single_file *file = content;
    return file->writer(draft, file->content);
}

polyad_status polyad_replace_file(const char *path, polyad_file_writer *writer, const void *content)
{
    return polyad_replace_files(&path, 1, write_single, &(struct single_file){writer, content});
}

polyad_status polyad_check_writable(const char *path)
{
    if (!path)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the path to check is NULL");
    replacement r;
    POLYAD_TRY(name_the_path(make_draft_folder(path, &r), path));
    rmdir(r.folder);
    return POLYAD_OK;
}
