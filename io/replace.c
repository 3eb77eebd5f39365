#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The draft has a folder of its own, so that it is created like any new file, by a name that nobody else can take. */
typedef struct replacement {
    char target[PATH_MAX];
    char folder[PATH_MAX + sizeof ".polyad-XXXXXX"];
    bool exists;
    mode_t permissions; /* of the file that exists */
} replacement;

static polyad_status system_failure(int error)
{
    return polyad_fail(POLYAD_ERROR_FILE, "%s", strerror(error));
}

static polyad_status find_target(const char *path, replacement *r)
{
    struct stat status;
    r->exists = stat(path, &status) == 0;
    if (!r->exists) {
        if (errno != ENOENT || !*path)
            return system_failure(errno);
        snprintf(r->target, sizeof r->target, "%s", path);
        return POLYAD_OK;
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
    if (mkdtemp(r->folder))
        return POLYAD_OK;
    return errno == ENOENT ? polyad_fail(POLYAD_ERROR_FILE, "its folder does not exist") : system_failure(errno);
}

static polyad_status publish(const char *draft, const replacement *r)
{
    int descriptor = open(draft, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return system_failure(errno);
    /* Some file systems have no permissions, which is no reason to lose the result. */
    if (r->exists)
        (void)fchmod(descriptor, r->permissions);
    polyad_status status = fsync(descriptor) == 0 && rename(draft, r->target) == 0 ? POLYAD_OK : system_failure(errno);
    close(descriptor);
    return status;
}

static polyad_status name_the_path(polyad_status status, const char *path)
{
    return status == POLYAD_OK ? status : polyad_fail(status, "cannot write %s: %s", path, polyad_error_message());
}

polyad_status polyad_replace_file(const char *path, polyad_file_writer *writer, const void *content)
{
    replacement r;
    POLYAD_TRY(name_the_path(make_draft_folder(path, &r), path));
    char draft[sizeof r.folder + sizeof "/draft"];
    snprintf(draft, sizeof draft, "%s/draft", r.folder);
    polyad_status status = writer(draft, content);
    if (status == POLYAD_OK)
        status = publish(draft, &r);
    if (status != POLYAD_OK)
        unlink(draft);
    rmdir(r.folder);
    return name_the_path(status, path);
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
