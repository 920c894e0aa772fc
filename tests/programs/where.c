/* Prints each rank's host. With an argument, it spawns two children on those hosts first. */
#include "dynamic/spawning.h"

int main(int argc, char **argv) {
    start();
    MPI_Comm inter = parent_comm();
    const char *role = inter == MPI_COMM_NULL ? "rank" : "child";
    if (argc > 1) {
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, info_with("host", argv[1]), 0, MPI_COMM_WORLD,
                       &inter, MPI_ERRCODES_IGNORE);
    }
    if (inter != MPI_COMM_NULL) check_all_pairs(inter);
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    printf("%s %d/%d %s\n", role, rank, size, host);
    return MPI_Finalize();
}
