#include <stddef.h>

// One file of Sources/Console, built into the binary.
struct coffer_console_file {
    const char *_Nonnull name;
    const unsigned char *_Nonnull bytes;
    ptrdiff_t count;
};

extern const struct coffer_console_file *_Nonnull const coffer_console_files;
extern const ptrdiff_t coffer_console_file_count;
