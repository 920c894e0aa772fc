/* What the library asks of the kernel, seen by standing in for the C library's calls. */
/* ranks: 1 3 */
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>

enum { COUNT = 20000 };

static atomic_long writes, written, reads, calls;
/* Makes every other call fail with EINTR, and the rest move at most 1000 bytes. */
static atomic_bool fickle;
/* Whether the file is locked against others at the time of a write. */
static atomic_bool locked;
static int observer;

static bool is_interrupted(size_t *length) {
    if (fickle && *length > 1000) *length = 1000;
    if (!fickle || calls++ % 2) return false;
    errno = EINTR;
    return true;
}

ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset) {
    if (is_interrupted(&length)) return -1;
    struct flock query = {.l_type = F_WRLCK, .l_start = offset, .l_len = length};
    CHECK(!fcntl(observer, F_OFD_GETLK, &query));
    CHECK(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
    locked = query.l_type != F_UNLCK;
    writes++;
    written += length;
    return syscall(SYS_pwrite64, descriptor, bytes, length, offset);
}

ssize_t pread(int descriptor, void *bytes, size_t length, off_t offset) {
    if (is_interrupted(&length)) return -1;
    reads++;
    return syscall(SYS_pread64, descriptor, bytes, length, offset);
}

/* The sum over all ranks since the last call. */
static long total(atomic_long *counter) {
    long sum = atomic_exchange(counter, 0);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static int files_here(void) {
    DIR *folder = opendir(".");
    int count = -2;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void round_trip(MPI_File file, unsigned seed) {
    static int out[COUNT], in[COUNT];
    fill(out, sizeof out, seed + rank);
    MPI_File_write_at_all(file, 0, out, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQ(reads, 0);
    MPI_File_read_at_all(file, 0, in, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(is_filled(in, sizeof in, seed + rank));
    CHECK_EQ(total(&written), size * sizeof out);
}

int main(void) {
    start();
    MPI_File file = scratch("calls", MPI_INFO_NULL);
    observer = open("calls", O_RDWR);

    CASE("interleaved ints become a request for each aggregator");
    set_view(file, 0, MPI_INT, every(size, rank, MPI_INT), "native");
    round_trip(file, 10);
    CHECK(total(&writes) <= size && total(&reads) <= size && !locked);

    CASE("holes are neither read nor written by a write");
    set_view(file, 0, MPI_INT, every(size + 1, rank, MPI_INT), "native");
    round_trip(file, 20);
    CHECK(total(&writes) <= COUNT + size && total(&reads) <= size && !locked);

    CASE("parts that do not interleave are written by their own ranks");
    set_view(file, 8 * COUNT * rank, MPI_INT, every(2, 0, MPI_INT), "native");
    set_hint(file, "cb_nodes", "1");
    round_trip(file, 30);
    CHECK(writes == COUNT && total(&reads) == size);

    CASE("interrupted and short calls");
    set_view(file, 0, MPI_INT, every(size, rank, MPI_INT), "native");
    fickle = true;
    round_trip(file, 40);
    fickle = false;
    CHECK(total(&reads) >= size * COUNT * 4 / 1000);

    CASE("only atomic mode locks");
    MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(!locked);
    CHECK_EQ(files_here(), 1);
    MPI_File_set_atomicity(file, true);
    MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(locked);
    MPI_File_close(&file);
    CHECK_EQ(files_here(), 0);
    return finish();
}
