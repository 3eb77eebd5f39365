#include <polyad/status.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Per thread, because threads share a context, and because creating one can fail too. */
static _Thread_local char message[1024];

const char *polyad_error_message(void)
{
    return message;
}

polyad_status polyad_fail(polyad_status status, const char *format, ...)
{
    char text[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof message);
    return status;
}

const char *polyad_version(void)
{
    return POLYAD_VERSION;
}
