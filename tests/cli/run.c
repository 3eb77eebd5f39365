#include "tests/cli/run.h"

#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct outcome last;

pid_t start(const char *line)
{
    ck_assert_msg(getenv("POLYAD_COMMAND"), "POLYAD_COMMAND must be the full path of the command");
    char script[2 * PATH_MAX];
    snprintf(script, sizeof script, "PATH=\"${POLYAD_COMMAND%%/*}:$PATH\"; exec </dev/null >out 2>err; %s", line);
    write_text("out", "");
    write_text("err", "");
    pid_t process = fork();
    if (process == 0) {
        signal(SIGINT, SIG_DFL); /* make, if run in the background, ignores it */
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    ck_assert_int_gt(process, 0);
    return process;
}

void finish(pid_t process)
{
    int status;
    struct rusage usage;
    ck_assert_int_eq(wait4(process, &status, 0, &usage), process);
    free(last.out);
    free(last.err);
    json_decref(last.json);
    last.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    last.out = read_file("out", NULL);
    last.err = read_file("err", NULL);
    last.json = json_loads(last.out, JSON_REJECT_DUPLICATES, NULL);
    last.peak_bytes = usage.ru_maxrss * INT64_C(1024);
    /* A sanitizer exits with 1, as bad input does. */
    ck_assert_msg(!strstr(last.err, "Sanitizer") && !strstr(last.err, "runtime error"), "%.1500s", last.err);
}

void run(int status, const char *format, ...)
{
    char line[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    finish(start(line));
    ck_assert_msg(last.status == status, "%.300s: exit %d, not %d: %.1500s", line, last.status, status, last.err);
}

static json_t *member(const char *key)
{
    json_t *value = json_object_get(last.json, key);
    ck_assert_msg(value, "no \"%s\" in %.1500s", key, last.out);
    return value;
}

static double as_number(const json_t *value)
{
    ck_assert(json_is_number(value));
    return json_number_value(value);
}

double number(const char *key)
{
    return as_number(member(key));
}

double element(const char *key, int index)
{
    return as_number(json_array_get(member(key), (size_t)index));
}

bool truth(const char *key)
{
    ck_assert(json_is_boolean(member(key)));
    return json_is_true(member(key));
}

void assert_member(const char *key, const char *text)
{
    char *found = json_dumps(member(key), JSON_COMPACT | JSON_ENCODE_ANY);
    ck_assert_str_eq(found, text);
    free(found);
}
