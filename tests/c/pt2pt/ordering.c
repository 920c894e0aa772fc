/* Messages match in the order sent, and receives in the order posted, whatever their sizes. */
#include "check.h"

enum { MESSAGES = 600, TAGS = 5, LONG_QUEUE = 5000 };
static const int LENGTHS[] = {4, 100000, 40, 5000, 4, 66000, 700};

static int length_of(int message) { return LENGTHS[message % LENGTH(LENGTHS)]; }

static void mixed_sizes_keep_their_order(void) {
    static MPI_Request sends[MESSAGES];
    static char *out[MESSAGES];
    for (int m = 0; m < MESSAGES; m++) {
        fill(out[m] = guarded(length_of(m)), length_of(m), m + rank);
        MPI_Isend(out[m], length_of(m), MPI_BYTE, 0, m % TAGS, MPI_COMM_WORLD, &sends[m]);
    }
    if (rank == 0) {
        static char in[100000];
        int *next = calloc(size, sizeof *next);
        for (int i = 0; i < MESSAGES * size; i++) {
            MPI_Status status;
            MPI_Recv(in, sizeof in, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
            int m = next[status.MPI_SOURCE]++;
            CASE("message %d from %d", m, status.MPI_SOURCE);
            CHECK_EQ(status.MPI_TAG, m % TAGS);
            CHECK_EQ(count_of(&status, MPI_BYTE), length_of(m));
            CHECK(is_filled(in, length_of(m), m + status.MPI_SOURCE));
        }
        free(next);
    }
    MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    for (int m = 0; m < MESSAGES; m++) release(out[m], length_of(m));
}

/* Receive i is posted for message i with any of the four kinds of pattern, so it must get it.
 * Backwards, exact tags alone pick each message from the far end of the queue. */
static void long_queues(bool receives_first, bool backwards) {
    CASE("receives first %d, backwards %d", receives_first, backwards);
    static MPI_Request sends[LONG_QUEUE], receives[LONG_QUEUE];
    static int out[LONG_QUEUE], in[LONG_QUEUE];
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int phase = 0; phase < 2; phase++) {
        MPI_Barrier(MPI_COMM_WORLD);
        for (int step = 0; step < LONG_QUEUE; step++) {
            if (phase == receives_first) {
                out[step] = step;
                int tag = backwards ? step : step % TAGS;
                MPI_Isend(&out[step], 1, MPI_INT, next, tag, MPI_COMM_WORLD, &sends[step]);
                continue;
            }
            int i = backwards ? LONG_QUEUE - 1 - step : step;
            int source = pattern(i, 0) & 1 ? MPI_ANY_SOURCE : previous;
            int tag = backwards ? i : pattern(i, 0) & 2 ? MPI_ANY_TAG : i % TAGS;
            in[i] = -1;
            MPI_Irecv(&in[i], 1, MPI_INT, source, tag, MPI_COMM_WORLD, &receives[i]);
        }
    }
    MPI_Waitall(LONG_QUEUE, receives, MPI_STATUSES_IGNORE);
    MPI_Waitall(LONG_QUEUE, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < LONG_QUEUE; i++) CHECK_EQ(in[i], i);
}

int main(void) {
    start();
    mixed_sizes_keep_their_order();
    for (int way = 0; way < 4; way++) long_queues(way & 1, way & 2);
    return finish();
}
