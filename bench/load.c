/* load FILE THREADS tensor|ratings: prints the seconds from nothing to a file's arrays, starting the workers included.
 */
#include "bench/require.h"

#include <polyad/als_io.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: load FILE THREADS tensor|ratings\n", stderr);
        return 2;
    }
    double start = polyad_clock();
    polyad_context_options workers;
    polyad_context_options_init(&workers);
    workers.threads = (int)strtol(argv[2], NULL, 10);
    polyad_context *context = NULL;
    require(polyad_context_create(&workers, &context));
    polyad_tensor_file tensor = {0};
    polyad_ratings_file ratings = {0};
    require(strcmp(argv[3], "ratings") == 0 ? polyad_ratings_read(context, argv[1], NULL, &ratings)
                                            : polyad_tensor_read(context, argv[1], NULL, &tensor));
    printf("%.6f\n", polyad_clock() - start);
    polyad_tensor_file_free(&tensor);
    polyad_ratings_file_free(&ratings);
    polyad_context_destroy(context);
    return 0;
}
