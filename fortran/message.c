#include <polyad/fortran.h>

void polyad_get_error_message(char *text, int length)
{
    const char *message = polyad_error_message();
    for (int i = 0; i < length; i++)
        text[i] = (char)(*message ? *message++ : ' ');
}
