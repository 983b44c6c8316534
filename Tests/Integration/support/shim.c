// Preloaded into a process under test, to stand between it and the kernel. Variables choose what it does:
//
//   SHIM_KILL_AT=N       SIGKILL in place of the Nth change to a file
//   SHIM_FAIL_AT=N       fail the Nth with EIO
//   SHIM_FULL_AT=N       fail the Nth, and every later write, with ENOSPC
//   SHIM_TRACE=PATH      append a line for each change, with its data
//   SHIM_ENTROPY=PATH    append a line for each draw from the system's generator
//   SHIM_VISIBLE=1       deny memfd_secret and stay dumpable, so that a test can read all memory
//   SHIM_STOP=1          SIGSTOP before the first output
//   SHIM_STOP_AT_TEXT=T  SIGSTOP before the first write to a file that holds T
//   SHIM_CLOCK=PATH      set the wall clock off by as many seconds as that file's time of change is from 1970
//   SHIM_BOOT=PATH       take the id of the machine's boot from that file
//   SHIM_ELAPSED=1       with SHIM_CLOCK, move the uptime too, as if that time had truly passed
//   SHIM_CRASH=SIGNAL    that signal in place of an Ethereum signature, with the key in registers
//   SHIM_UNHARDENED=1    ignore the calls that forbid core dumps and backtraces
//   SHIM_USER=NAME       the name of the user that the process runs as
//   SHIM_HOST=NAME       the name of the machine
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static long kill_at, fail_at, full_at, is_visible, stops, changes;
static const char *stop_text;
static int trace = -1, entropy = -1;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static long number(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }

static int log_named_by(const char *name) {
    const char *path = getenv(name);
    return path ? syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
}

__attribute__((constructor)) static void start(void) {
    kill_at = number("SHIM_KILL_AT"), fail_at = number("SHIM_FAIL_AT"), full_at = number("SHIM_FULL_AT");
    is_visible = number("SHIM_VISIBLE"), stops = number("SHIM_STOP"), stop_text = getenv("SHIM_STOP_AT_TEXT");
    trace = log_named_by("SHIM_TRACE"), entropy = log_named_by("SHIM_ENTROPY");
    if (!is_visible) return;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_secret, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0)) abort();
}

int prctl(int option, ...) {
    va_list list;
    va_start(list, option);
    long a = va_arg(list, long), b = va_arg(list, long), c = va_arg(list, long), d = va_arg(list, long);
    va_end(list);
    if (option == PR_SET_DUMPABLE && (is_visible || number("SHIM_UNHARDENED"))) return 0;
    return syscall(SYS_prctl, option, a, b, c, d);
}

int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit) {
    return resource == RLIMIT_CORE && number("SHIM_UNHARDENED") ? 0 : REAL(setrlimit)(resource, limit);
}

sighandler_t signal(int kind, sighandler_t handler) {
    return handler == SIG_DFL && number("SHIM_UNHARDENED") ? SIG_DFL : REAL(signal)(kind, handler);
}

int secp256k1_ecdsa_sign_recoverable(void *context, void *signature, void *digest, long *key, void *nonce, void *data) {
    // A true fault passes a thread's mask, and comes again if its handler returns.
    while (number("SHIM_CRASH")) {
        pthread_sigmask(SIG_SETMASK, &(sigset_t){0}, NULL);
        // The last three arguments only put the key in registers.
        syscall(SYS_tgkill, getpid(), gettid(), number("SHIM_CRASH"), key[0], key[1], key[2]);
    }
    return REAL(secp256k1_ecdsa_sign_recoverable)(context, signature, digest, key, nonce, data);
}

struct passwd *getpwuid(uid_t user) {
    static struct passwd named;
    return (named.pw_name = getenv("SHIM_USER")) ? &named : REAL(getpwuid)(user);
}

int gethostname(char *name, size_t size) {
    return getenv("SHIM_HOST") ? (snprintf(name, size, "%s", getenv("SHIM_HOST")), 0) : REAL(gethostname)(name, size);
}

static time_t clock_offset(void) {
    struct stat status;
    return getenv("SHIM_CLOCK") && stat(getenv("SHIM_CLOCK"), &status) == 0 ? status.st_mtime : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int status = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME || (clock == CLOCK_BOOTTIME && getenv("SHIM_ELAPSED"))) now->tv_sec += clock_offset();
    return status;
}

// The kernel holds this deadline to the true clock.
int sem_timedwait(sem_t *semaphore, const struct timespec *end) {
    return REAL(sem_timedwait)(semaphore, &(struct timespec){end->tv_sec - clock_offset(), end->tv_nsec});
}

/// Writes a line of tab-separated fields that ends in `data` as hex. It never holds the data in its own form.
static void note(int log, const void *data, size_t count, const char *format, ...) {
    if (log < 0) return;
    int cause = errno;
    char *line = malloc(2 * count + 9000);
    va_list list;
    va_start(list, format);
    size_t length = vsnprintf(line, 8990, format, list);
    va_end(list);
    line[length++] = '\t';
    for (size_t index = 0; index < count; index++) {
        line[length++] = "0123456789abcdef"[((const volatile unsigned char *)data)[index] >> 4];
        line[length++] = "0123456789abcdef"[((const volatile unsigned char *)data)[index] & 15];
    }
    line[length++] = '\n';
    syscall(SYS_write, log, line, length);
    explicit_bzero(line, length);
    free(line);
    errno = cause;
}

/// The inode of a regular file or folder; zero for anything else, such as the file in /proc that names a thread.
static unsigned long inode(int descriptor) {
    struct stat status;
    struct statfs system;
    if (fstatfs(descriptor, &system) == 0 && system.f_type == PROC_SUPER_MAGIC) return 0;
    return descriptor > 2 && fstat(descriptor, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
               ? status.st_ino
               : 0;
}

static unsigned long inode_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

/// Counts a change, and says whether it is to fail.
static int fails(int needs_space) {
    pthread_mutex_lock(&turn);
    long count = ++changes;
    pthread_mutex_unlock(&turn);
    if (count == kill_at) kill(getpid(), SIGKILL);
    if (count == fail_at) return errno = EIO;
    if (full_at && count >= full_at && needs_space) return errno = ENOSPC;
    return 0;
}

int getentropy(void *buffer, size_t count) {
    int status = REAL(getentropy)(buffer, count);
    note(entropy, buffer, count, "entropy");
    return status;
}

ssize_t write(int descriptor, const void *data, size_t count) {
    if (descriptor == 1 || descriptor == 2) {
        if (stops) stops = 0, kill(getpid(), SIGSTOP);
        if (descriptor == 1) note(trace, NULL, 0, "output");
    }
    if (!inode(descriptor)) return syscall(SYS_write, descriptor, data, count);
    if (stop_text && memmem(data, count, stop_text, strlen(stop_text))) stop_text = NULL, kill(getpid(), SIGSTOP);
    if (fails(1)) return -1;
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    ssize_t written = syscall(SYS_write, descriptor, data, count);
    if (written > 0) note(trace, data, written, "write\t%lu\t%ld", inode(descriptor), offset);
    return written;
}

ssize_t pwrite64(int descriptor, const void *data, size_t count, off64_t offset) {
    if (fails(1)) return -1;
    ssize_t written = syscall(SYS_pwrite64, descriptor, data, count, offset);
    if (written > 0) note(trace, data, written, "write\t%lu\t%ld", inode(descriptor), offset);
    return written;
}

int ftruncate64(int descriptor, off64_t size) {
    if (fails(0)) return -1;
    note(trace, NULL, 0, "truncate\t%lu\t%ld", inode(descriptor), size);
    return syscall(SYS_ftruncate, descriptor, size);
}

// No test here cuts the real power, so the disk need not be waited for.
int fsync(int descriptor) {
    if (fails(0)) return -1;
    note(trace, NULL, 0, "sync\t%lu", inode(descriptor));
    return 0;
}

int fdatasync(int descriptor) { return fsync(descriptor); }

static int open_file(const char *path, int flags, mode_t mode) {
    if (getenv("SHIM_BOOT") && !strcmp(path, "/proc/sys/kernel/random/boot_id")) path = getenv("SHIM_BOOT");
    int is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    int creates = is_nameless || ((flags & O_CREAT) && !inode_at(path));
    if (creates && fails(1)) return -1;
    int descriptor = syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    if (creates && descriptor >= 0) note(trace, NULL, 0, "create\t%lu\t%s", inode(descriptor), is_nameless ? "" : path);
    return descriptor;
}

#define OPEN(name) \
    int name(const char *path, int flags, ...) { \
        va_list list; \
        va_start(list, flags); \
        mode_t mode = va_arg(list, mode_t); \
        va_end(list); \
        return open_file(path, flags, mode); \
    }
OPEN(open)
OPEN(open64)

int mkdir(const char *path, mode_t mode) {
    if (fails(1) || syscall(SYS_mkdirat, AT_FDCWD, path, mode)) return -1;
    note(trace, NULL, 0, "mkdir\t%lu\t%s", inode_at(path), path);
    return 0;
}

int linkat(int from_folder, const char *from, int folder, const char *path, int flags) {
    if (fails(1) || syscall(SYS_linkat, from_folder, from, folder, path, flags)) return -1;
    note(trace, NULL, 0, "link\t%lu\t%s", inode_at(path), path);
    return 0;
}

int link(const char *from, const char *path) { return linkat(AT_FDCWD, from, AT_FDCWD, path, 0); }

int rename(const char *from, const char *path) {
    if (fails(0) || REAL(rename)(from, path)) return -1;
    note(trace, NULL, 0, "rename\t%lu\t%s\t%s", inode_at(path), path, from);
    return 0;
}

int unlink(const char *path) {
    if ((inode_at(path) && fails(0)) || syscall(SYS_unlinkat, AT_FDCWD, path, 0)) return -1;
    note(trace, NULL, 0, "unlink\t0\t%s", path);
    return 0;
}
