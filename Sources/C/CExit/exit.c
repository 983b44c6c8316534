#include "CExit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __GLIBC__
static void handle_exit(int status, void *close) {
    if (((bool (*)(void))close)()) return;
    // Flushing every stream could wait for ever, for one that a stuck thread is reading.
    fflush(stdout);
    _exit(status);
}

void coffer_close_at_exit(bool (*close)(void)) { on_exit(handle_exit, (void *)close); }
#else
void coffer_close_at_exit(bool (*close)(void)) { atexit((void (*)(void))(void *)close); }
#endif
