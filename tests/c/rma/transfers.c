/* Every operation in every kind of epoch, with gaps on either side, around the length of a notice. */
#include "windows.h"

enum epoch { FENCE, POST_START, LOCK, LOCK_ALL, REQUESTS, EPOCHS };
enum { MOST = 40000, GAP = -7 };

static int origin[2 * MOST], result[2 * MOST];

static void open_epoch(enum epoch epoch, MPI_Win win) {
    MPI_Group from = group_of(previous_rank()), to = group_of(next_rank());
    if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    } else if (epoch == POST_START) {
        MPI_Win_post(from, 0, win);
        MPI_Win_start(to, 0, win);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        if (epoch == LOCK) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next_rank(), 0, win);
        else MPI_Win_lock_all(0, win);
    }
    MPI_Group_free(&from);
    MPI_Group_free(&to);
}

static void close_epoch(enum epoch epoch, MPI_Win win) {
    if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    } else if (epoch == POST_START) {
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    } else {
        if (epoch == LOCK) MPI_Win_unlock(next_rank(), win);
        else MPI_Win_unlock_all(win);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* `count` ints, `step` apart. */
static MPI_Datatype spaced(int count, int step) {
    MPI_Datatype type;
    MPI_Type_vector(count, 1, step, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void set(int *ints, int count, int step, int first) {
    for (int i = 0; i <= count * step; i++) ints[i] = i % step || i == count * step ? GAP : first + i / step;
}

static void expect(const int *ints, int count, int step, int first, int slope) {
    for (int i = 0; i <= count * step; i++)
        CHECK_EQ(ints[i], i % step || i == count * step ? GAP : first + slope * (i / step));
}

/* Runs the plain form of an operation, or its request form, and `check`s what it fetched. */
#define IN_EPOCH(plain, with_request, check, ...)                                                  \
    do {                                                                                           \
        open_epoch(epoch, w.win);                                                                  \
        if (epoch == REQUESTS) {                                                                   \
            MPI_Request request;                                                                   \
            with_request(__VA_ARGS__, w.win, &request);                                            \
            MPI_Wait(&request, MPI_STATUS_IGNORE);                                                 \
            check;                                                                                 \
        } else {                                                                                   \
            plain(__VA_ARGS__, w.win);                                                             \
        }                                                                                          \
        close_epoch(epoch, w.win);                                                                 \
        check;                                                                                     \
    } while (0)

static void round_trip(struct window w, enum epoch epoch, int count, int near, int far) {
    CASE("flavour %d, epoch %d, %d ints, steps %d and %d", w.flavour, epoch, count, near, far);
    MPI_Datatype here = spaced(count, near), there = spaced(count, far);
    int to = next_rank(), from = previous_rank();
    MPI_Aint at = w.starts[to];
    set(w.base, count, far, -1000);
    set(origin, count, near, rank);
    IN_EPOCH(MPI_Put, MPI_Rput, , origin, 1, here, to, at, 1, there);
    expect(w.base, count, far, from, 1);
    IN_EPOCH(MPI_Accumulate, MPI_Raccumulate, , origin, 1, here, to, at, 1, there, MPI_SUM);
    expect(w.base, count, far, 2 * from, 2);
    set(result, count, near, -1000);
    IN_EPOCH(MPI_Get_accumulate, MPI_Rget_accumulate, expect(result, count, near, 2 * rank, 2),
             origin, 1, here, result, 1, here, to, at, 1, there, MPI_SUM);
    IN_EPOCH(MPI_Get, MPI_Rget, expect(result, count, near, 3 * rank, 3), result, 1, here, to, at,
             1, there);
    IN_EPOCH(MPI_Accumulate, MPI_Raccumulate, , origin, 1, here, to, at, 1, there, MPI_REPLACE);
    IN_EPOCH(MPI_Get_accumulate, MPI_Rget_accumulate, expect(result, count, near, rank, 1), NULL, 0,
             MPI_DATATYPE_NULL, result, 1, here, to, at, 1, there, MPI_NO_OP);
    expect(w.base, count, far, from, 1);
    MPI_Type_free(&here);
    MPI_Type_free(&there);
}

static void every_shape(struct window w) {
    const int counts[] = {0, 1, 4080, 4081, MOST - 1};
    for (enum epoch epoch = 0; epoch < EPOCHS; epoch++)
        for (int i = 0; i < LENGTH(counts); i++) {
            /* Over the epochs, each count meets each pair of layouts. */
            int layouts = (epoch + i) % 4;
            round_trip(w, epoch, counts[i], 1 + layouts / 2, 1 + layouts % 2);
        }
}

/* The target's type takes many notices to describe, and is freed while the operation is under way. */
static void irregular_target(struct window w) {
    enum { BLOCKS = MOST / 2 };
    static int places[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) places[i] = 4 * (BLOCKS - 1 - i) + pattern(i, 0) % 3;
    MPI_Datatype there;
    MPI_Type_create_indexed_block(BLOCKS, 1, places, MPI_INT, &there);
    MPI_Type_commit(&there);
    set(origin, BLOCKS, 1, 1);
    MPI_Win_fence(0, w.win);
    MPI_Put(origin, BLOCKS, MPI_INT, next_rank(), w.starts[next_rank()], 1, there, w.win);
    MPI_Type_free(&there);
    MPI_Win_fence(0, w.win);
    int *own = w.base;
    for (int i = 0; i < BLOCKS; i++) own[places[i]] -= i + 1;
    for (int i = 0; i < 2 * MOST; i++) CHECK_EQ(own[i], 0);
}

int main(void) {
    start();
    on_every_flavour(sizeof origin, every_shape);
    on_every_flavour(sizeof origin, irregular_target);
    return finish();
}
