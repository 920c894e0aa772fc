/* Prints the KiB of memory that the whole job has, once its ranks have talked in a ring and as one. */
#include "check.h"

static long own_share(void) {
    char line[200];
    long kibibytes = -1;
    FILE *totals = fopen("/proc/self/smaps_rollup", "r");
    while (kibibytes < 0 && fgets(line, sizeof line, totals)) sscanf(line, "Pss: %ld", &kibibytes);
    fclose(totals);
    return kibibytes;
}

int main(void) {
    start();
    long total = rank;
    MPI_Sendrecv_replace(&total, 1, MPI_LONG, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    total = own_share();
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%ld\n", total);
    return MPI_Finalize();
}
