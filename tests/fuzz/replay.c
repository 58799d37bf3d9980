/* In libFuzzer's place: gives one file to the reader, and prints whether it was taken. */
#include "readers.h"

#include <glib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    return argc != 2 || !g_file_get_contents(argv[1], &bytes, &size, NULL) ||
           puts(fuzz_read((const uint8_t *)bytes, size) ? "taken" : "refused") < 0;
}
