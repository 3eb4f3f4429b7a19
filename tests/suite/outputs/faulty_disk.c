// A disk that fails on cue, for a program and its children. It is loaded with LD_PRELOAD.
//
// FAULT_FOLDER  Only what lies within this counts.
// FAULT_STATE   A file of 16 zero bytes, in which the processes share their count and the disk's size.
// FAULT_AT      The number of the call that fails, from 1.
// FAULT_KIND    `full`: the disk has no more room from that write on, but for what is freed.
//               `error`: that one write, cut, sync or rename fails. `kill`: that write ends its process.
// FAULT_SHARE   How many percent of that write get through.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))

static struct { long calls, room; } *state;
static _Thread_local long used;

__attribute__((constructor)) static void start(void) {
    state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED, open(getenv("FAULT_STATE"), O_RDWR), 0);
}

static int is_kind(const char *kind) { return !strcmp(getenv("FAULT_KIND"), kind); }

static int is_watched(int file) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, getenv("FAULT_FOLDER")) == path;
}

static int is_due(void) { return __sync_add_and_fetch(&state->calls, 1) == atol(getenv("FAULT_AT")); }

static int add_size(const char *path, const struct stat *found, int kind) {
    if (kind == FTW_F) used += found->st_size;
    return 0;
}

static int fail(int cause) {
    errno = cause;
    return -1;
}

ssize_t write(int file, const void *bytes, size_t count) {
    if (!count || !is_watched(file)) return REAL(write)(file, bytes, count);
    int is_now = is_due();
    long share = count * atol(getenv("FAULT_SHARE")) / 100;
    if (is_now && !is_kind("full")) {
        REAL(write)(file, bytes, share);
        if (is_kind("kill")) raise(SIGKILL);
        return fail(EIO);
    }
    struct stat own;
    fstat(file, &own);
    used = 0;
    ftw(getenv("FAULT_FOLDER"), add_size, 8);
    if (is_now) state->room = used + share + 1;
    // Bytes that the file has already can be overwritten.
    long fitting = state->room - 1 - used + own.st_size - lseek(file, 0, SEEK_CUR);
    if (!state->room || fitting >= (long)count) return REAL(write)(file, bytes, count);
    return fitting > 0 ? REAL(write)(file, bytes, fitting) : fail(ENOSPC);
}

// Without these, copies go through `write`.
ssize_t copy_file_range(int from, off64_t *start, int to, off64_t *place, size_t count, unsigned flags) {
    return fail(ENOSYS);
}

ssize_t sendfile64(int to, int from, off64_t *start, size_t count) { return fail(ENOSYS); }

int ftruncate64(int file, off64_t length) {
    return is_kind("error") && is_watched(file) && is_due() ? fail(EIO) : REAL(ftruncate64)(file, length);
}

int fdatasync(int file) {
    return is_kind("error") && is_watched(file) && is_due() ? fail(EIO) : REAL(fdatasync)(file);
}

int rename(const char *from, const char *to) {
    char path[PATH_MAX];
    int is_within = realpath(from, path) && strstr(path, getenv("FAULT_FOLDER")) == path;
    return is_kind("error") && is_within && is_due() ? fail(EIO) : REAL(rename)(from, to);
}
