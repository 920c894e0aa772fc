/* Access outside a window or an epoch, and bad arguments, give their class and touch no memory. */
/* hosts: one */
#include "windows.h"

enum { INTS = 20000, BYTES = INTS * sizeof(int) };

static int ones[INTS + 1], result[INTS + 1];

static void check_nothing_changed(struct window w) {
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < INTS; i++) CHECK_EQ(((int *)w.base)[i], 0);
    CHECK(untouched(result, sizeof result));
}

/* The target of a dynamic window checks, so its answer comes with the next synchronisation. */
static void check_refused(struct window w, int code) {
    CHECK_CLASS(code, w.flavour == DYNAMIC ? MPI_SUCCESS : MPI_ERR_RMA_RANGE);
    CHECK_CLASS(MPI_Win_flush_all(w.win), w.flavour == DYNAMIC ? MPI_ERR_RMA_RANGE : MPI_SUCCESS);
}

static void refuse_all(struct window w, MPI_Aint offset, int ints, int count, MPI_Datatype type) {
    CASE("flavour %d, %d ints at %ld", w.flavour, ints, (long)offset);
    int to = next_rank();
    MPI_Aint at = MPI_Aint_add(w.starts[to], offset);
    check_refused(w, MPI_Put(ones, ints, MPI_INT, to, at, count, type, w.win));
    check_refused(w, MPI_Get(result, ints, MPI_INT, to, at, count, type, w.win));
    check_refused(w, MPI_Accumulate(ones, ints, MPI_INT, to, at, count, type, MPI_SUM, w.win));
    check_refused(w, MPI_Get_accumulate(ones, ints, MPI_INT, result, ints, MPI_INT, to, at, count,
                                        type, MPI_SUM, w.win));
}

static void refuse_one_int(struct window w, MPI_Aint offset) {
    refuse_all(w, offset, 1, 1, MPI_INT);
    MPI_Aint at = MPI_Aint_add(w.starts[0], offset);
    check_refused(w, MPI_Fetch_and_op(ones, result, MPI_INT, 0, at, MPI_SUM, w.win));
    check_refused(w, MPI_Compare_and_swap(ones, ones, result, MPI_INT, 0, at, w.win));
}

static void outside_the_window(struct window w) {
    MPI_Datatype backwards, sparse;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards);
    MPI_Type_vector(INTS / 2 + 1, 1, 2, MPI_INT, &sparse);
    MPI_Type_commit(&backwards);
    MPI_Type_commit(&sparse);
    MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, w.win);
    const MPI_Aint offsets[] = {-4, -1, BYTES - 3, BYTES, INTPTR_MAX, INTPTR_MIN};
    for (int i = 0; i < LENGTH(offsets); i++) refuse_one_int(w, offsets[i]);
    refuse_all(w, 0, INTS + 1, INTS + 1, MPI_INT);
    refuse_all(w, 0, 2, 1, backwards);
    refuse_all(w, 0, INTS / 2 + 1, 1, sparse);
    MPI_Aint end = w.starts[0] + BYTES;
    CHECK_CLASS(MPI_Put(ones, 0, MPI_INT, 0, end + 8, 0, MPI_INT, w.win), MPI_SUCCESS);
    CHECK_CLASS(MPI_Win_unlock_all(w.win), MPI_SUCCESS);
    check_nothing_changed(w);
    MPI_Type_free(&backwards);
    MPI_Type_free(&sparse);
}

static void outside_an_epoch(struct window w) {
    MPI_Win win = w.win;
    MPI_Aint at = w.starts[0];
    int flag;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Put(ones, 1, MPI_INT, 0, at, 1, MPI_INT, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Fetch_and_op(ones, result, MPI_INT, 0, at, MPI_SUM, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_flush(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_unlock(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_wait(win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_test(win, &flag), MPI_ERR_RMA_SYNC);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_CLASS(MPI_Get(result, 1, MPI_INT, 0, at, 1, MPI_INT, win), MPI_ERR_RMA_SYNC);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    CHECK_CLASS(MPI_Put(ones, 1, MPI_INT, 0, at, 1, MPI_INT, win), MPI_ERR_RMA_SYNC);
    MPI_Win_complete(win);

    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    if (rank != 0) CHECK_CLASS(MPI_Put(ones, 1, MPI_INT, 0, at, 1, MPI_INT, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_free(&win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_unlock(rank, win), MPI_SUCCESS);
    check_nothing_changed(w);
}

static void bad_arguments(struct window w) {
    MPI_Win win = w.win;
    MPI_Aint at = w.starts[0];
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_lock(-1, 0, 0, win), MPI_ERR_LOCKTYPE);
    CHECK_CLASS(MPI_Win_lock_all(1 << 20, win), MPI_ERR_ASSERT);
    MPI_Win_lock_all(0, win);
    CHECK_CLASS(MPI_Put(ones, 1, MPI_INT, size, at, 1, MPI_INT, win), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Put(ones, 1, MPI_INT, 0, at, -1, MPI_INT, win), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Put(ones, 1, MPI_INT, 0, at, 1, MPI_DATATYPE_NULL, win), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Put(ones, 2, MPI_INT, 0, at, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Get(result, 1, MPI_INT, 0, at, 2, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Accumulate(ones, 1, MPI_INT, 0, at, 1, MPI_INT, MPI_NO_OP, win), MPI_ERR_OP);
    CHECK_CLASS(MPI_Accumulate(ones, 1, MPI_FLOAT, 0, at, 1, MPI_FLOAT, MPI_BOR, win), MPI_ERR_OP);
    CHECK_CLASS(MPI_Accumulate(ones, 2, MPI_INT, 0, at, 1, MPI_DOUBLE, MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Accumulate(ones, 3, MPI_BYTE, 0, at, 1, MPI_INT, MPI_REPLACE, win), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Compare_and_swap(ones, ones, result, MPI_FLOAT, 0, at, win), MPI_ERR_TYPE);
    MPI_Win_unlock_all(win);
    bool dynamic = w.flavour == DYNAMIC;
    CHECK_CLASS(MPI_Win_attach(win, w.base, 4), dynamic ? MPI_ERR_RMA_ATTACH : MPI_ERR_RMA_FLAVOR);
    CHECK_CLASS(MPI_Win_detach(win, ones), dynamic ? MPI_ERR_RMA_ATTACH : MPI_ERR_RMA_FLAVOR);
    check_nothing_changed(w);
}

/* One rank's wish fails the call on all. */
static void too_much_memory(const char *path) {
    MPI_Aint machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const MPI_Aint sizes[] = {16 * machine, INTPTR_MAX};
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Win win;
    void *base;
    setenv("OXMPI_RMA_PATH", path, 1);
    for (int i = 0; i < LENGTH(sizes); i++) {
        MPI_Aint own = rank == size - 1 || i == 1 ? sizes[i] : 8;
        CHECK_CLASS(MPI_Win_allocate(own, 1, MPI_INFO_NULL, world, &base, &win), MPI_ERR_NO_MEM);
        CHECK_CLASS(MPI_Win_allocate_shared(own, 1, MPI_INFO_NULL, world, &base, &win), MPI_ERR_NO_MEM);
        CHECK(win == MPI_WIN_NULL);
    }
}

/* So does one rank's mistake. */
static void bad_shape_on(int culprit) {
    MPI_Aint length = rank == culprit ? -1 : 4;
    int unit = rank == culprit ? 0 : 1;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Win win;
    void *base;
    CHECK_CLASS(MPI_Win_create(ones, length, 1, info, world, &win), MPI_ERR_SIZE);
    CHECK_CLASS(MPI_Win_create(ones, 4, unit, info, world, &win), MPI_ERR_DISP);
    CHECK_CLASS(MPI_Win_allocate(length, 1, info, world, &base, &win), MPI_ERR_SIZE);
    CHECK_CLASS(MPI_Win_allocate_shared(4, unit, info, world, &base, &win), MPI_ERR_DISP);
}

int main(void) {
    start();
    for (int i = 0; i < LENGTH(ones); i++) ones[i] = 1;
    memset(result, UNTOUCHED, sizeof result);
    on_every_flavour(BYTES, outside_the_window);
    on_every_flavour(BYTES, outside_an_epoch);
    on_every_flavour(BYTES, bad_arguments);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    too_much_memory("direct");
    too_much_memory("messages");
    for (int culprit = 0; culprit < size; culprit++) bad_shape_on(culprit);
    return finish();
}
