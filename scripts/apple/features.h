// Every header of glibc includes this file, and none of Apple's does.
#error "this header is glibc's: macOS does not have it, so include it only under #ifdef __linux__"
