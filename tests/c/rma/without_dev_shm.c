/* A shared window lies in /dev/shm, or in a memfd when that is missing or too small. The test stands
   in for two calls of the C library. */
/* ranks: 1 3 */
/* hosts: one */
/* env: OXMPI_OS=linux */
#include "check.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

static enum { ROOMY, MISSING, FULL } dev_shm;

int open64(const char *name, int flags, ...) {
    int (*real)(const char *, int, mode_t) = dlsym(RTLD_NEXT, "open64");
    if (dev_shm != MISSING || strstr(name, "/dev/shm") != name) return real(name, flags, 0600);
    errno = ENOENT;
    return -1;
}

int posix_fallocate(int descriptor, off_t offset, off_t length) {
    int (*real)(int, off_t, off_t) = dlsym(RTLD_NEXT, "posix_fallocate");
    char link[50], file[100] = "";
    sprintf(link, "/proc/self/fd/%d", descriptor);
    CHECK(readlink(link, file, sizeof file - 1) > 0);
    return dev_shm == FULL && strstr(file, "/dev/shm/") ? ENOSPC : real(descriptor, offset, length);
}

static bool is_mapped_from(const void *address, const char *file) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[5000];
    bool found = false;
    for (void *low, *high; fgets(line, sizeof line, maps);)
        if (sscanf(line, "%p-%p", &low, &high) == 2 && low <= address && address < high)
            found = strstr(line, file) && strstr(line, "(deleted)");
    fclose(maps);
    return found;
}

int main(void) {
    start();
    for (dev_shm = access("/dev/shm", W_OK) ? MISSING : ROOMY; dev_shm <= FULL; dev_shm++) {
        CASE("state %d", dev_shm);
        int *own;
        MPI_Win win;
        MPI_Win_allocate_shared(sizeof *own, sizeof *own, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
        CHECK(is_mapped_from(own, dev_shm == ROOMY ? "/dev/shm/" : "/memfd:"));
        *own = rank;
        MPI_Win_fence(0, win);
        for (int other = 0; other < size; other++) CHECK_EQ(own[other - rank], other);
        MPI_Win_free(&win);
    }
    return finish();
}
