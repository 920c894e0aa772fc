/* Spawn, merge and allgather on both sides of 128 children, with and without freeing anything. */
/* ranks: 1 3 */
#include "spawning.h"

static void merge_and_gather(MPI_Comm inter, bool is_child, bool tidy) {
    MPI_Comm all;
    MPI_Intercomm_merge(inter, is_child, &all);
    int me = rank_in(all), count = size_of(all), ranks[count];
    CHECK_EQ(me, is_child ? remote_size_of(inter) + rank : rank);
    MPI_Allgather(&me, 1, MPI_INT, ranks, 1, MPI_INT, all);
    for (int i = 0; i < count; i++) CHECK_EQ(ranks[i], i);
    if (tidy) {
        MPI_Comm_free(&all);
        MPI_Comm_disconnect(&inter);
    }
}

int main(int argc, char **argv) {
    start();
    if (argc > 1) {
        merge_and_gather(parent_comm(), true, !strcmp(argv[1], "tidy"));
        return MPI_Finalize();
    }
    CHECK(parent_comm() == MPI_COMM_NULL);
    const int counts[] = {1, 7, 127, 128, 129};
    for (int tidy = 1; tidy >= 0; tidy--)
        for (int i = 0; i < LENGTH(counts); i++) {
            CASE("%d children, tidy %d", counts[i], tidy);
            MPI_Comm inter = spawn_as(argv[0], tidy ? "tidy" : "-", counts[i], MPI_COMM_WORLD);
            merge_and_gather(inter, false, tidy);
        }
    return finish();
}
