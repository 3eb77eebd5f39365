#include "cli/messages.h"

#include "cli/common.h"
#include "cli/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double seconds_between_progress = 0.1;

static double progress_due;
static bool progress_shown;

static void print_line(const char *prefix, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

static void print_line(const char *prefix, const char *format, va_list arguments)
{
    clear_progress();
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void note(const char *format, ...)
{
    if (common.quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("polyad: ", format, arguments);
    va_end(arguments);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("polyad: warning: ", format, arguments);
    va_end(arguments);
}

void show_progress(const char *format, ...)
{
    double now = polyad_clock();
    if (common.quiet || now < progress_due)
        return;
    progress_due = now + seconds_between_progress;
    if (!isatty(STDERR_FILENO))
        return;
    char line[80]; /* a line that wraps could not be erased */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, ERASE_LINE "%s", line);
    progress_shown = true;
}

void clear_progress(void)
{
    if (progress_shown)
        fputs(ERASE_LINE, stderr);
    progress_shown = false;
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

void warn_of_doubt(const char *path, const char *doubt)
{
    if (doubt)
        warning("%s: %s", input_name(path), doubt);
}

/* A disk that is full for a while is no reason to lose the run. */
void warn_of_lost_checkpoint(polyad_status status)
{
    static bool last_failed;
    if (status != POLYAD_OK && !last_failed)
        warning("%s; going on without this checkpoint", polyad_error_message());
    last_failed = status != POLYAD_OK;
}
