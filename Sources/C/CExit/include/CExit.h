#include <stdbool.h>

// Has `close` called when the process exits, ahead of every exit handler that is registered so far. If it returns
// false, the process ends there, with the status that it was exiting with, and those handlers do not run.
//
// Only glibc tells a handler that status. Elsewhere the result of `close` is ignored.
void coffer_close_at_exit(bool (*close)(void));
