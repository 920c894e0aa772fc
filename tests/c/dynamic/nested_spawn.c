/* Children spawn too, and jobs that never met are joined through one that knows both. */
/* ranks: 1 2 */
#include "spawning.h"

static void bridge(MPI_Comm side, MPI_Comm peers, int remote_leader, int remote_size) {
    MPI_Comm inter;
    MPI_Intercomm_create(side, 0, peers, remote_leader, 5, &inter);
    CHECK_EQ(remote_size_of(inter), remote_size);
    check_all_pairs(inter);
}

int main(int argc, char **argv) {
    start();
    MPI_Comm parent = parent_comm(), lower;
    if (argc == 1) {
        bridge(MPI_COMM_WORLD, spawn_as(argv[0], "child", 2, MPI_COMM_WORLD), 0, 5);
        return finish();
    }
    if (!strcmp(argv[1], "child")) {
        int elders = remote_size_of(parent);
        MPI_Intercomm_merge(spawn_as(argv[0], "grandchild", 3, MPI_COMM_WORLD), 0, &lower);
        MPI_Bcast(&elders, 1, MPI_INT, 0, lower);
        bridge(lower, parent, 0, elders);
    } else {
        int elders;
        MPI_Intercomm_merge(parent, 1, &lower);
        MPI_Bcast(&elders, 1, MPI_INT, 0, lower);
        bridge(lower, MPI_COMM_NULL, 0, elders);
    }
    return MPI_Finalize();
}
