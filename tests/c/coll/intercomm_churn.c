/* Rapid all-to-all rounds on an intercommunicator that is freed straight after leave nothing behind.
 * ranks: 5 127 128 129
 */
#include "check.h"

enum { LIFETIMES = 3, ROUNDS = 3, MOST = 129, WIDEST = 3 };

static int label(int from, int to, int round) { return (round * MOST + from) * MOST + to; }

/* The remote group is the world's ranks from `first` on. */
static void exchange(MPI_Comm inter, int first, int round) {
    static int out[MOST * WIDEST], in[MOST * WIDEST], counts[MOST], places[MOST];
    int peers;
    MPI_Comm_remote_size(inter, &peers);
    for (int p = 0; p < peers; p++) out[p] = label(rank, first + p, round);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, inter);
    for (int p = 0; p < peers; p++) CHECK_EQ(in[p], label(first + p, rank, round));

    for (int p = 0; p < peers; p++) {
        counts[p] = (rank + first + p + round) % (WIDEST + 1);
        places[p] = p * WIDEST;
        for (int i = 0; i < WIDEST; i++) out[places[p] + i] = label(rank, first + p, round) + i;
    }
    MPI_Alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, inter);
    for (int p = 0; p < peers; p++)
        for (int i = 0; i < counts[p]; i++)
            CHECK_EQ(in[places[p] + i], label(first + p, rank, round) + i);
}

int main(void) {
    start();
    CHECK(size <= MOST);
    int low = size / 2;
    for (int round = 0; round < LIFETIMES * ROUNDS;) {
        MPI_Comm inter = split_world_at(low);
        for (int i = 0; i < ROUNDS; i++) exchange(inter, rank < low ? low : 0, round++);
        MPI_Comm_free(&inter);
    }
    return finish();
}
