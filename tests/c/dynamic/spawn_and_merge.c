/* Spawn, merge, allgather and share a window, with and without freeing anything.
 * The arguments may be a number of children and "tidy" or "untidy". With none, several jobs follow one another. */
/* ranks: 1 3 */
/* hosts: one */
#include "spawning.h"

enum { SHARED_BYTES = 100 };

/* Rank 0 alone gives memory. Everyone reads it directly, and is counted in it. */
static MPI_Win share_a_window(MPI_Comm all) {
    const int me = rank_in(all), one = 1;
    MPI_Win win;
    MPI_Aint length;
    int unit, *memory;
    MPI_Win_allocate_shared(me == 0 ? SHARED_BYTES : 0, 1, MPI_INFO_NULL, all, &memory, &win);
    MPI_Win_shared_query(win, 0, &length, &unit, &memory);
    CHECK_EQ(length, SHARED_BYTES);
    if (me == 0) fill(memory + 1, SHARED_BYTES - sizeof one, size_of(all));
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_EQ(*memory, size_of(all));
    CHECK(is_filled(memory + 1, SHARED_BYTES - sizeof one, size_of(all)));
    return win;
}

static void work_together(MPI_Comm inter, bool is_child, const char *manner) {
    MPI_Comm all;
    MPI_Intercomm_merge(inter, is_child, &all);
    int me = rank_in(all), count = size_of(all), ranks[count];
    CHECK_EQ(me, is_child ? remote_size_of(inter) + rank : rank);
    MPI_Allgather(&me, 1, MPI_INT, ranks, 1, MPI_INT, all);
    for (int i = 0; i < count; i++) CHECK_EQ(ranks[i], i);
    MPI_Win win = share_a_window(all);
    if (!strcmp(manner, "tidy")) {
        MPI_Win_free(&win);
        MPI_Comm_free(&all);
        MPI_Comm_disconnect(&inter);
    }
}

static void grow(const char *program, int children, const char *manner) {
    CASE("%d children, %s", children, manner);
    work_together(spawn_as(program, manner, children, MPI_COMM_WORLD), false, manner);
}

int main(int argc, char **argv) {
    start();
    if (parent_comm() != MPI_COMM_NULL) {
        work_together(parent_comm(), true, argv[1]);
        return MPI_Finalize();
    }
    const int counts[] = {1, 7, 128};
    if (argc == 3) grow(argv[0], atoi(argv[1]), argv[2]);
    else
        for (int i = 0; i < 2 * LENGTH(counts); i++)
            grow(argv[0], counts[i / 2], i % 2 ? "untidy" : "tidy");
    return finish();
}
