/* A flood of unmatched messages neither fills the receiver's memory nor blocks a later message.
 * ranks: 2 3
 */
#include "check.h"
#include <sys/resource.h>

enum { MESSAGES = 8192, BYTES = 32 << 10, ALLOWED_MIB = 96, UNMATCHED_LIMIT = 64 << 10 };
enum { FLOOD, LAST };

static long peak_mib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
}

/* Real programs rely on a standard send of up to 64 KiB completing unmatched. */
static void everyone_sends_first(void) {
    static char out[UNMATCHED_LIMIT], in[UNMATCHED_LIMIT];
    int previous = (rank + size - 1) % size;
    fill(out, sizeof out, rank);
    MPI_Send(out, sizeof out, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Recv(in, sizeof in, MPI_BYTE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(is_filled(in, sizeof in, previous));
}

/* Nor may long messages with gaps take the credit for that. These could take all of it. */
static void long_sends_leave_credit(void) {
    enum { SENDS = 16, WORDS = ((1 << 20) - 128) / 8 };
    static char out[16 * WORDS], in[8 * WORDS];
    MPI_Request sends[SENDS];
    MPI_Datatype gapped;
    int previous = (rank + size - 1) % size;
    MPI_Type_vector(WORDS, 8, 16, MPI_BYTE, &gapped);
    MPI_Type_commit(&gapped);
    for (int at = 0; at < 8 * WORDS; at++) out[at / 8 * 16 + at % 8] = (char)(at / 5 + rank);
    for (int m = 0; m < SENDS; m++)
        MPI_Isend(out, 1, gapped, (rank + 1) % size, LAST, MPI_COMM_WORLD, &sends[m]);
    everyone_sends_first();
    for (int m = 0; m < SENDS; m++) {
        memset(in, 0, sizeof in);
        MPI_Recv(in, sizeof in, MPI_BYTE, previous, LAST, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int at = 0; at < 8 * WORDS; at++) CHECK(in[at] == (char)(at / 5 + previous));
    }
    MPI_Waitall(SENDS, sends, MPI_STATUSES_IGNORE);
    MPI_Type_free(&gapped);
}

int main(void) {
    static char data[BYTES + MESSAGES], in[BYTES];
    static MPI_Request sends[MESSAGES];
    start();
    long_sends_leave_credit();
    everyone_sends_first();
    fill(data, sizeof data, 0);
    long before = peak_mib();
    if (rank > 0) {
        for (int m = 0; m < MESSAGES; m++)
            MPI_Isend(data + m, BYTES, MPI_BYTE, 0, FLOOD, MPI_COMM_WORLD, &sends[m]);
        MPI_Send(NULL, 0, MPI_BYTE, 0, LAST, MPI_COMM_WORLD);
        MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    } else {
        for (int source = 1; source < size; source++)
            MPI_Recv(NULL, 0, MPI_BYTE, source, LAST, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int m = 0; m < MESSAGES; m++)
            for (int source = 1; source < size; source++) {
                MPI_Recv(in, BYTES, MPI_BYTE, source, FLOOD, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                CHECK(memcmp(in, data + m, BYTES) == 0);
            }
    }
    CASE("memory grew by %ld MiB", peak_mib() - before);
    CHECK(peak_mib() - before < ALLOWED_MIB);
    MPI_Barrier(MPI_COMM_WORLD);
    everyone_sends_first(); /* The flood gave its credit back. */
    return finish();
}
