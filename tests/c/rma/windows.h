/* For tests that run on every flavour of window, and on both paths. */
#include "check.h"

enum flavour { CREATED, DYNAMIC, ALLOCATED, ALLOCATED_BY_MESSAGES, SHARED, FLAVOURS };

/* Zeroed memory of the same length on every rank, with a displacement unit of one byte. */
struct window {
    MPI_Win win;
    enum flavour flavour;
    void *base;
    size_t length;
    /* The displacement of each rank's first byte. */
    MPI_Aint *starts;
};

static inline struct window open_window(enum flavour flavour, size_t length) {
    static const char *const names[] = {"created", "dynamic", "allocated", "by messages", "shared"};
    CASE("%s", names[flavour]);
    struct window w = {.flavour = flavour, .length = length};
    MPI_Aint start = 0;
    setenv("OXMPI_RMA_PATH", flavour == ALLOCATED ? "direct" : "messages", 1);
    if (flavour == CREATED) {
        MPI_Win_create(w.base = guarded(length), length, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
    } else if (flavour == DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
        MPI_Win_attach(w.win, w.base = guarded(length), length);
        MPI_Get_address(w.base, &start);
    } else if (flavour == SHARED) {
        MPI_Win_allocate_shared(length, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.base, &w.win);
    } else {
        MPI_Win_allocate(length, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.base, &w.win);
    }
    memset(w.base, 0, length);
    w.starts = malloc(size * sizeof start);
    MPI_Allgather(&start, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    return w;
}

static inline void close_window(struct window *w) {
    CHECK_EQ(MPI_Win_free(&w->win), MPI_SUCCESS);
    CHECK(w->win == MPI_WIN_NULL);
    if (w->flavour <= DYNAMIC) release(w->base, w->length);
    free(w->starts);
}

static inline void on_every_flavour(size_t length, void (*test)(struct window)) {
    int *is_one_host, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &is_one_host, &found);
    for (enum flavour flavour = 0; flavour < (*is_one_host ? FLAVOURS : SHARED); flavour++) {
        struct window w = open_window(flavour, length);
        test(w);
        close_window(&w);
    }
}

static inline int next_rank(void) { return (rank + 1) % size; }
static inline int previous_rank(void) { return (rank + size - 1) % size; }

static inline MPI_Group group_of(int member) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

/* Applies `op` to the long at `offset` in `target`'s memory, and returns its old value. */
static inline long fetch(struct window w, int target, MPI_Aint offset, MPI_Op op, long operand) {
    long old;
    MPI_Fetch_and_op(&operand, &old, MPI_LONG, target, w.starts[target] + offset, op, w.win);
    MPI_Win_flush(target, w.win);
    return old;
}
