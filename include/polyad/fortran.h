/* What the Fortran module needs of the library beyond the other headers. */
#ifndef POLYAD_FORTRAN_H
#define POLYAD_FORTRAN_H

#include <polyad/status.h>

/* polyad_error_message as Fortran holds a string: cut to `length` or padded with blanks, and without a final zero. */
POLYAD_API void polyad_get_error_message(char *text, int length);

#endif
