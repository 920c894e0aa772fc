/* Locks exclude whom they should, and nobody starves. */
#include "windows.h"

enum { ROUNDS = 60 };

static void read_pair(struct window w, int target, long pair[2]) {
    for (int i = 0; i < 2; i++) {
        MPI_Get(&pair[i], 1, MPI_LONG, target, w.starts[target] + i * sizeof(long), 1, MPI_LONG, w.win);
        MPI_Win_flush(target, w.win);
    }
    CHECK_EQ(pair[0], pair[1]);
}

/* Counts in two steps, which a reader that got in between would see. */
static void increment_pair(struct window w, int target) {
    long pair[2];
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
    read_pair(w, target, pair);
    for (int i = 0; i < 2; i++) {
        pair[i]++;
        MPI_Put(&pair[i], 1, MPI_LONG, target, w.starts[target] + i * sizeof(long), 1, MPI_LONG, w.win);
        if (i == 0) MPI_Win_flush(target, w.win);
    }
    MPI_Win_unlock(target, w.win);
}

static void mix(struct window w) {
    long pair[2];
    for (int round = 0; round < ROUNDS * size; round++) {
        increment_pair(w, (rank + round) % size);
        MPI_Win_lock(MPI_LOCK_SHARED, round % size, 0, w.win);
        read_pair(w, round % size, pair);
        MPI_Win_unlock(round % size, w.win);
        /* Neighbours use their targets in opposite orders. */
        MPI_Win_lock_all(0, w.win);
        for (int i = 0; i < size; i++) read_pair(w, rank % 2 ? i : size - 1 - i, pair);
        MPI_Win_unlock_all(w.win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(((long *)w.base)[1], ROUNDS * size);
}

/* The readers stop only once the writer has had its turns. */
static void write_among_readers(struct window w) {
    long pair[2] = {0};
    for (int round = 0; rank == size - 1 && round < ROUNDS; round++) increment_pair(w, 0);
    while (pair[0] < ROUNDS) {
        if (rank % 2) MPI_Win_lock_all(0, w.win);
        else MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
        read_pair(w, 0, pair);
        if (rank % 2) MPI_Win_unlock_all(w.win);
        else MPI_Win_unlock(0, w.win);
    }
}

/* A second exclusive lock does not queue behind a lock_all that waits for the first. */
static void nest(struct window w) {
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0) {
            for (int target = 0; target < size; target++) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
            for (int target = 0; target < size; target++) fetch(w, target, 0, MPI_SUM, 1);
            for (int target = 0; target < size; target++) MPI_Win_unlock(target, w.win);
        } else {
            MPI_Win_lock_all(0, w.win);
            MPI_Win_unlock_all(w.win);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(*(long *)w.base, ROUNDS);
}

int main(void) {
    start();
    on_every_flavour(2 * sizeof(long), mix);
    on_every_flavour(2 * sizeof(long), write_among_readers);
    on_every_flavour(sizeof(long), nest);
    return finish();
}
