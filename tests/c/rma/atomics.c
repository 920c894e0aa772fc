/* Accumulates of every size and kind are atomic with one another, from several threads a rank. */
#include "windows.h"

#include <complex.h>
#include <pthread.h>
#include <stddef.h>

enum { THREADS = 2, ROUNDS = 40, SINGLES = 60, LONGS = 6000, WIDE = 700 };

struct pair {
    double value;
    int index;
};

struct memory {
    long double complex wide[WIDE];
    long longs[LONGS];
    struct pair pairs[WIDE];
    long swapped;
    double real;
    char misalign, unaligned[sizeof(long)];
};

#define AT(field) (w.starts[0] + (MPI_Aint)offsetof(struct memory, field))

static struct window w;

static void increment_by_swapping(void) {
    long seen = 0, expected;
    do {
        long next = (expected = seen) + 1;
        MPI_Compare_and_swap(&next, &expected, &seen, MPI_LONG, 0, AT(swapped), w.win);
        MPI_Win_flush(0, w.win);
    } while (seen != expected);
}

static void *update(void *unused) {
    static const long one = 1;
    static const double half = 0.5;
    long ones[LONGS], old[LONGS], last = -1;
    long double complex steps[WIDE], old_wide[WIDE];
    struct pair pairs[WIDE];
    for (int i = 0; i < LONGS; i++) ones[i] = 1;
    for (int i = 0; i < WIDE; i++) steps[i] = 1 - I;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < WIDE; i++) pairs[i] = (struct pair){round + (i % size == rank), rank};
        for (int i = 0; i < SINGLES; i++) {
            MPI_Accumulate(&one, 1, MPI_LONG, 0, AT(longs[LONGS - 1]), 1, MPI_LONG, MPI_SUM, w.win);
            MPI_Accumulate(&one, 1, MPI_LONG, 0, AT(unaligned), 1, MPI_LONG, MPI_SUM, w.win);
            MPI_Accumulate(&half, 1, MPI_DOUBLE, 0, AT(real), 1, MPI_DOUBLE, MPI_SUM, w.win);
        }
        MPI_Get_accumulate(ones, LONGS, MPI_LONG, old, LONGS, MPI_LONG, 0, AT(longs), LONGS,
                           MPI_LONG, MPI_SUM, w.win);
        MPI_Get_accumulate(steps, WIDE, MPI_C_LONG_DOUBLE_COMPLEX, old_wide, WIDE,
                           MPI_C_LONG_DOUBLE_COMPLEX, 0, AT(wide), WIDE, MPI_C_LONG_DOUBLE_COMPLEX,
                           MPI_SUM, w.win);
        MPI_Accumulate(pairs, WIDE, MPI_DOUBLE_INT, 0, AT(pairs), WIDE, MPI_DOUBLE_INT, MPI_MAXLOC,
                       w.win);
        MPI_Win_flush(0, w.win);
        CHECK(old[LONGS - 1] > last + SINGLES);
        last = old[LONGS - 1];
        for (int i = 0; i < WIDE; i++) CHECK(creall(old_wide[i]) == -cimagl(old_wide[i]));
        increment_by_swapping();
    }
    return unused;
}

static void contend(struct window window) {
    w = window;
    pthread_t threads[THREADS];
    MPI_Win_lock_all(0, w.win);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, update, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    MPI_Win_unlock_all(w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 0) return;
    const struct memory *own = w.base;
    long rounds = (long)size * THREADS * ROUNDS, unaligned;
    for (int i = 0; i < LONGS; i++) CHECK_EQ(own->longs[i], rounds * (i < LONGS - 1 ? 1 : 1 + SINGLES));
    for (int i = 0; i < WIDE; i++) {
        CHECK(own->wide[i] == rounds * (1 - I));
        CHECK(own->pairs[i].value == ROUNDS && own->pairs[i].index == i % size);
    }
    memcpy(&unaligned, own->unaligned, sizeof unaligned);
    CHECK_EQ(unaligned, rounds * SINGLES);
    CHECK_EQ(own->swapped, rounds);
    CHECK(own->real == 0.5 * rounds * SINGLES);
}

/* A short accumulate does not overtake a long one, nor a fetch either of them. */
static void stay_in_order(struct window w) {
    static long values[LONGS];
    const long factor = 3;
    int to = next_rank();
    MPI_Aint end = (LONGS - 1) * sizeof(long);
    MPI_Win_lock(MPI_LOCK_SHARED, to, 0, w.win);
    for (long round = 1; round <= ROUNDS; round++) {
        values[LONGS - 1] = round;
        MPI_Accumulate(values, LONGS, MPI_LONG, to, w.starts[to], LONGS, MPI_LONG, MPI_REPLACE, w.win);
        MPI_Accumulate(&factor, 1, MPI_LONG, to, w.starts[to] + end, 1, MPI_LONG, MPI_PROD, w.win);
        CHECK_EQ(fetch(w, to, end, MPI_NO_OP, 0), factor * round);
    }
    MPI_Win_unlock(to, w.win);
}

/* An element of any width, aligned or not, changes whole and alone, up to the last byte. */
static void fetch_each_width(struct window w) {
    const MPI_Datatype types[] = {MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
    const unsigned char full[8] = {255, 255, 255, 255, 255, 255, 255, 255}, zeros[2 * 8] = {0};
    int to = next_rank();
    MPI_Win_lock(MPI_LOCK_SHARED, to, 0, w.win);
    for (size_t i = 0, width = 1; width <= sizeof full; i++, width *= 2)
        for (size_t offset = 0; offset + width <= w.length; offset++) {
            CASE("flavour %d, %zu bytes at %zu", w.flavour, width, offset);
            unsigned char *old = guarded(width), seen[sizeof zeros], expected[sizeof zeros] = {0};
            MPI_Aint at = w.starts[to] + offset;
            MPI_Fetch_and_op(full, old, types[i], to, at, MPI_SUM, w.win);
            MPI_Win_flush(to, w.win);
            CHECK(memcmp(old, zeros, width) == 0);
            MPI_Get(seen, w.length, MPI_BYTE, to, w.starts[to], w.length, MPI_BYTE, w.win);
            MPI_Win_flush(to, w.win);
            memset(expected + offset, 255, width);
            CHECK(memcmp(seen, expected, w.length) == 0);
            MPI_Fetch_and_op(full, old, types[i], to, at, MPI_BXOR, w.win);
            MPI_Win_flush(to, w.win);
            CHECK(memcmp(old, full, width) == 0);
            release(old, width);
        }
    MPI_Win_unlock(to, w.win);
}

static void fetch_pairs_by_their_index(const char *path) {
    enum { PAIRS = 3 };
    int(*own)[2], to = next_rank();
    MPI_Win win;
    CASE("pairs on the path %s", path);
    setenv("OXMPI_RMA_PATH", path, 1);
    MPI_Win_allocate(PAIRS * sizeof *own, sizeof *own, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int i = 0; i < PAIRS; i++) own[i][0] = own[i][1] = i;
    int pair[2] = {1, 0}, old[PAIRS][2], spare[2] = {-1, -1};
    MPI_Win_fence(0, win);
    for (int i = 0; i < PAIRS; i++)
        CHECK_EQ(MPI_Fetch_and_op(pair, old[i], MPI_2INT, to, i, MPI_MAXLOC, win), MPI_SUCCESS);
    CHECK_EQ(MPI_Fetch_and_op(pair, spare, MPI_2INT, MPI_PROC_NULL, 0, MPI_MAXLOC, win),
             MPI_SUCCESS);
    /* The second wraps round to the window's start. */
    const MPI_Aint outside[] = {PAIRS, INTPTR_MAX / 4 + 1};
    for (int i = 0; i < LENGTH(outside); i++)
        CHECK_CLASS(MPI_Fetch_and_op(pair, spare, MPI_2INT, to, outside[i], MPI_MAXLOC, win),
                    MPI_ERR_RMA_RANGE);
    MPI_Win_fence(0, win);
    const int greatest[PAIRS][2] = {{1, 0}, {1, 0}, {2, 2}};
    CHECK(memcmp(own, greatest, sizeof greatest) == 0);
    for (int i = 0; i < PAIRS; i++) CHECK(old[i][0] == i && old[i][1] == i);
    CHECK(spare[0] == -1 && spare[1] == -1);
    MPI_Win_free(&win);
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    on_every_flavour(sizeof(struct memory), contend);
    on_every_flavour(LONGS * sizeof(long), stay_in_order);
    on_every_flavour(2 * 8, fetch_each_width);
    fetch_pairs_by_their_index("direct");
    fetch_pairs_by_their_index("messages");
    return finish();
}
