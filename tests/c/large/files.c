/* Every way to write a file, in both sizes of count, is read back in the same way. */
/* ranks: 1 3 */
#include "../io/files.h"

enum { N = 50 };
static char out[N], in[N];
static MPI_File file;
static MPI_Request request;
static MPI_Status status;
static unsigned seed;

/* Each way of access, for a verb, a suffix and a buffer. */
#define DATA(buffer) buffer, N, MPI_BYTE
#define WAITED(call) call, MPI_Wait(&request, &status)
#define PLAIN(verb, c, b) MPI_File_##verb##c(file, DATA(b), &status)
#define ALL(verb, c, b) MPI_File_##verb##_all##c(file, DATA(b), &status)
#define SHARED(verb, c, b) MPI_File_##verb##_shared##c(file, DATA(b), &status)
#define ORDERED(verb, c, b) MPI_File_##verb##_ordered##c(file, DATA(b), &status)
#define AT(verb, c, b) MPI_File_##verb##_at##c(file, rank * N, DATA(b), &status)
#define AT_ALL(verb, c, b) MPI_File_##verb##_at_all##c(file, rank * N, DATA(b), &status)
#define I_PLAIN(verb, c, b) WAITED(MPI_File_i##verb##c(file, DATA(b), &request))
#define I_ALL(verb, c, b) WAITED(MPI_File_i##verb##_all##c(file, DATA(b), &request))
#define I_SHARED(verb, c, b) WAITED(MPI_File_i##verb##_shared##c(file, DATA(b), &request))
#define I_AT(verb, c, b) WAITED(MPI_File_i##verb##_at##c(file, rank * N, DATA(b), &request))
#define I_AT_ALL(verb, c, b) WAITED(MPI_File_i##verb##_at_all##c(file, rank * N, DATA(b), &request))
#define SPLIT_ALL(verb, c, b) \
    MPI_File_##verb##_all_begin##c(file, DATA(b)), MPI_File_##verb##_all_end(file, b, &status)
#define SPLIT_ORDERED(verb, c, b)                       \
    MPI_File_##verb##_ordered_begin##c(file, DATA(b)), \
        MPI_File_##verb##_ordered_end(file, b, &status)
#define SPLIT_AT_ALL(verb, c, b)                                 \
    MPI_File_##verb##_at_all_begin##c(file, rank * N, DATA(b)), \
        MPI_File_##verb##_at_all_end(file, b, &status)

static void rewind_all(void) {
    memset(&status, 0, sizeof status);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    MPI_File_seek(file, rank * N, MPI_SEEK_SET);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
}

/* Where ranks take the shared pointer in any order, they all write the same. */
#define ROUND_TRIP(way, c, in_any_order)                       \
    do {                                                       \
        CASE(#way #c);                                         \
        seed += size;                                          \
        fill(out, N, seed + (in_any_order ? 0 : rank));        \
        rewind_all();                                          \
        way(write, c, out);                                    \
        CHECK_EQ(count_of(&status, MPI_BYTE), N);              \
        rewind_all();                                          \
        way(read, c, in);                                      \
        CHECK_EQ(count_of(&status, MPI_BYTE), N);              \
        CHECK(!memcmp(in, out, N));                            \
        CHECK_EQ(size_of_file(file), size * N);                \
    } while (0)

#define BOTH(way, in_any_order) ROUND_TRIP(way, , in_any_order); ROUND_TRIP(way, _c, in_any_order)

int main(void) {
    start();
    file = scratch("data", MPI_INFO_NULL);
    BOTH(PLAIN, false);
    BOTH(ALL, false);
    BOTH(SHARED, true);
    BOTH(ORDERED, false);
    BOTH(AT, false);
    BOTH(AT_ALL, false);
    BOTH(I_PLAIN, false);
    BOTH(I_ALL, false);
    BOTH(I_SHARED, true);
    BOTH(I_AT, false);
    BOTH(I_AT_ALL, false);
    BOTH(SPLIT_ALL, false);
    BOTH(SPLIT_ORDERED, false);
    BOTH(SPLIT_AT_ALL, false);
    MPI_File_close(&file);
    return finish();
}
