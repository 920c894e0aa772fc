/* Passive targets need not call MPI, pollers see updates, and a flood takes bounded memory. */
/* ranks: 2 5 */
#include "windows.h"

#include <sys/resource.h>

enum { BYTES = 1 << 20, FLOOD = 20000, PIECE = 8192 };

static char bytes[BYTES];

static void target_stays_outside(struct window w) {
    char event[32];
    snprintf(event, sizeof event, "done-%d", w.flavour);
    if (rank == 0) {
        await(event);
        CHECK(is_filled(w.base, BYTES, 1));
    } else if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        CHECK_EQ(fetch(w, 0, 0, MPI_SUM, 5), 0);
        MPI_Get(bytes, BYTES, MPI_BYTE, 0, w.starts[0], BYTES, MPI_BYTE, w.win);
        MPI_Win_flush_local(0, w.win);
        CHECK(!memcmp(bytes, &(long){5}, sizeof(long)));
        fill(bytes, BYTES, 1);
        MPI_Put(bytes, BYTES, MPI_BYTE, 0, w.starts[0], BYTES, MPI_BYTE, w.win);
        MPI_Win_unlock(0, w.win);
        announce(event);
    }
}

static long poll_own(struct window w, int how) {
    long seen;
    if (how == 0) {
        MPI_Fetch_and_op(NULL, &seen, MPI_LONG, rank, w.starts[rank], MPI_NO_OP, w.win);
        MPI_Win_flush_local(rank, w.win);
        return seen;
    }
    if (how == 1) MPI_Win_sync(w.win);
    else MPI_Win_flush_all(w.win);
    return *(volatile long *)w.base;
}

static void pass_a_token(struct window w) {
    MPI_Win_lock_all(0, w.win);
    for (long lap = 1; lap <= 30; lap++) {
        if (rank == 0) fetch(w, next_rank(), 0, MPI_REPLACE, lap);
        while (poll_own(w, lap % 3) != lap) continue;
        if (rank != 0) fetch(w, next_rank(), 0, MPI_REPLACE, lap);
    }
    MPI_Win_unlock_all(w.win);
}

static long peak_mebibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
}

/* Each way, 160 MB pass with no flush. */
static void flood(void) {
    struct window w = open_window(CREATED, PIECE + sizeof(long));
    const long one = 1, before = peak_mebibytes();
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
        for (int i = 0; i < FLOOD; i++) {
            MPI_Accumulate(bytes, PIECE, MPI_BYTE, 0, sizeof one, PIECE, MPI_BYTE, MPI_BXOR, w.win);
            MPI_Accumulate(&one, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, w.win);
        }
        for (int i = 0; i < FLOOD; i++)
            MPI_Get_accumulate(NULL, 0, MPI_BYTE, bytes, PIECE, MPI_BYTE, 0, sizeof one, PIECE,
                               MPI_BYTE, MPI_NO_OP, w.win);
        CHECK_EQ(fetch(w, 0, 0, MPI_NO_OP, 0), FLOOD);
        MPI_Win_unlock(0, w.win);
        announce("flooded");
    }
    await("flooded");
    CHECK(peak_mebibytes() - before < 32);
    close_window(&w);
}

int main(void) {
    start();
    on_every_flavour(BYTES, target_stays_outside);
    on_every_flavour(sizeof(long), pass_a_token);
    flood();
    return finish();
}
