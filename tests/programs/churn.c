/* Keeps all ranks talking until they are ended. Rank 0 creates `running` once all have begun. */
#include "check.h"

int main(void) {
    start();
    for (int round = 0;; round++) {
        int sum;
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        CHECK_EQ(sum, size * (size - 1) / 2);
        if (rank == 0 && round == 0) announce("running");
        usleep(1000);
    }
}
