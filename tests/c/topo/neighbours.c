/* On a periodic dimension of length 1 or 2 both sides have the same neighbour. What is sent towards
   the lower side must still land in the receiver's upper slot. */
/* ranks: 1 2 4 6 */
#include "check.h"

enum { SIDES = 6, EMPTY = -1 };
enum form { BLOCKING, NONBLOCKING, PERSISTENT };
enum call { ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW };

#define RUN(name, ...)                                                                   \
    (form == BLOCKING      ? MPI_Neighbor_##name(__VA_ARGS__, grid)                      \
     : form == NONBLOCKING ? MPI_Ineighbor_##name(__VA_ARGS__, grid, &request)           \
                           : MPI_Neighbor_##name##_init(__VA_ARGS__, grid, MPI_INFO_NULL, &request))

static void exchange(MPI_Comm grid, enum call call, enum form form, int *out, int *in) {
    int ones[SIDES], places[SIDES];
    MPI_Aint bytes[SIDES];
    MPI_Datatype types[SIDES];
    for (int i = 0; i < SIDES; i++) ones[i] = 1, places[i] = i, bytes[i] = i * sizeof(int), types[i] = MPI_INT;
    MPI_Request request = MPI_REQUEST_NULL;
    switch (call) {
    case ALLGATHER: RUN(allgather, out, 1, MPI_INT, in, 1, MPI_INT); break;
    case ALLGATHERV: RUN(allgatherv, out, 1, MPI_INT, in, ones, places, MPI_INT); break;
    case ALLTOALL: RUN(alltoall, out, 1, MPI_INT, in, 1, MPI_INT); break;
    case ALLTOALLV: RUN(alltoallv, out, ones, places, MPI_INT, in, ones, places, MPI_INT); break;
    case ALLTOALLW: RUN(alltoallw, out, ones, bytes, types, in, ones, bytes, types); break;
    }
    for (int round = 0; form == PERSISTENT && round < 2; round++) {
        for (int i = 0; i < SIDES; i++) in[i] = EMPTY;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (form == PERSISTENT) MPI_Request_free(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void check_grid(const int *periods) {
    int dims[3] = {0, 0, 1}, neighbours[SIDES];
    MPI_Comm grid;
    MPI_Dims_create(size, 3, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periods, 0, &grid);
    for (int i = 0; i < SIDES; i += 2) MPI_Cart_shift(grid, i / 2, 1, &neighbours[i], &neighbours[i + 1]);
    for (enum call call = ALLGATHER; call <= ALLTOALLW; call++)
        for (enum form form = BLOCKING; form <= PERSISTENT; form++) {
            CASE("call %d, form %d, periodic %d %d %d", call, form, periods[0], periods[1], periods[2]);
            int out[SIDES], in[SIDES];
            for (int i = 0; i < SIDES; i++) out[i] = 10 * rank + i, in[i] = EMPTY;
            exchange(grid, call, form, out, in);
            for (int i = 0; i < SIDES; i++)
                CHECK_EQ(in[i], neighbours[i] == MPI_PROC_NULL ? EMPTY : 10 * neighbours[i] + (call < ALLTOALL ? 0 : i ^ 1));
        }
    MPI_Comm_free(&grid);
}

int main(void) {
    start();
    check_grid((int[]){1, 1, 1});
    check_grid((int[]){0, 1, 0});
    return finish();
}
