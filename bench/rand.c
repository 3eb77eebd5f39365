/* rand SEED COUNT: writes the C library's random numbers as bare ints. SPLATT and ALTO make their starts from them. */
#include <stdio.h>
#include <stdlib.h>

enum {
    AT_ONCE = 1 << 14
};

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: rand SEED COUNT\n", stderr);
        return 2;
    }
    srand((unsigned)strtoul(argv[1], NULL, 10));
    int numbers[AT_ONCE];
    for (size_t left = strtoull(argv[2], NULL, 10), count = 0; left > 0; left -= count) {
        count = left < AT_ONCE ? left : AT_ONCE;
        for (size_t i = 0; i < count; i++)
            numbers[i] = rand();
        if (fwrite(numbers, sizeof *numbers, count, stdout) != count)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
