/* Rank r sends the next one 3 messages of 1000 * (r + 1) bytes. Arguments: `hang`, or a number of further calls. */
#include "check.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char *out = calloc(size, 1000), *in = calloc(size, 1000);
    for (int round = 0; round < 3; round++)
        MPI_Sendrecv(out, 1000 * (rank + 1), MPI_CHAR, (rank + 1) % size, 7, in, 1000 * size, MPI_CHAR,
                     (rank + size - 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (argc > 1 && !strcmp(argv[1], "hang")) MPI_Probe(0, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int more = argc > 1 ? atoi(argv[1]) : 0; more > 0; more--) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return MPI_Finalize();
}
