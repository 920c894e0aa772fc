/* The large-count form of every collective gives what the plain form gives. */
#include "check.h"

enum { MOST = 8, ROOM = 4 * MOST };
static int out[ROOM], in[ROOM], wanted[ROOM];
static int counts[MOST], places[MOST], bytes[MOST];
static MPI_Count counts_c[MOST];
static MPI_Aint places_c[MOST], bytes_c[MOST];
static MPI_Datatype types[MOST];
static MPI_Request request = MPI_REQUEST_NULL;
static MPI_Comm comm;

static void clear(void) {
    for (int i = 0; i < ROOM; i++) in[i] = -rank - 1, out[i] = 100 * rank + i;
}

static void same(const char *name, bool persistent) {
    CASE("%s", name);
    if (persistent) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (persistent) MPI_Request_free(&request);
    CHECK(!memcmp(in, wanted, sizeof in));
    clear();
}

#define SPREAD(...) __VA_ARGS__
/* `plain` and `large` are lists of arguments in parentheses. */
#define COMPARE(Name, Iname, plain, large)                            \
    do {                                                              \
        clear();                                                      \
        MPI_##Name(SPREAD plain, comm);                               \
        memcpy(wanted, in, sizeof in);                                \
        clear();                                                      \
        MPI_##Name##_c(SPREAD large, comm);                           \
        same(#Name, false);                                           \
        MPI_##Iname##_c(SPREAD large, comm, &request);                \
        same(#Iname, false);                                          \
        MPI_##Name##_init_c(SPREAD large, comm, MPI_INFO_NULL, &request); \
        same(#Name "_init", true);                                    \
    } while (0)
#define ALIKE(Name, Iname, ...) COMPARE(Name, Iname, (__VA_ARGS__), (__VA_ARGS__))

#define OUT out, 2, MPI_INT
#define IN in, 2, MPI_INT
#define V(buffer) buffer, counts, places, MPI_INT
#define V_C(buffer) buffer, counts_c, places_c, MPI_INT
#define W(buffer, bytes) buffer, counts, bytes, types
#define W_C(buffer) buffer, counts_c, bytes_c, types

static void movement(int root) {
    ALIKE(Bcast, Ibcast, IN, root);
    ALIKE(Gather, Igather, OUT, IN, root);
    ALIKE(Scatter, Iscatter, OUT, IN, root);
    ALIKE(Allgather, Iallgather, OUT, IN);
    ALIKE(Alltoall, Ialltoall, OUT, IN);
    COMPARE(Gatherv, Igatherv, (OUT, V(in), root), (OUT, V_C(in), root));
    COMPARE(Scatterv, Iscatterv, (V(out), IN, root), (V_C(out), IN, root));
    COMPARE(Allgatherv, Iallgatherv, (OUT, V(in)), (OUT, V_C(in)));
    COMPARE(Alltoallv, Ialltoallv, (V(out), V(in)), (V_C(out), V_C(in)));
    COMPARE(Alltoallw, Ialltoallw, (W(out, bytes), W(in, bytes)), (W_C(out), W_C(in)));
}

static void reductions(int root) {
    ALIKE(Reduce, Ireduce, out, IN, MPI_SUM, root);
    ALIKE(Allreduce, Iallreduce, out, IN, MPI_SUM);
    ALIKE(Scan, Iscan, out, IN, MPI_SUM);
    ALIKE(Exscan, Iexscan, out, IN, MPI_SUM);
    ALIKE(Reduce_scatter_block, Ireduce_scatter_block, out, IN, MPI_SUM);
    COMPARE(Reduce_scatter, Ireduce_scatter, (out, in, counts, MPI_INT, MPI_SUM),
            (out, in, counts_c, MPI_INT, MPI_SUM));
}

static void neighbourhoods(void) {
    ALIKE(Neighbor_allgather, Ineighbor_allgather, OUT, IN);
    ALIKE(Neighbor_alltoall, Ineighbor_alltoall, OUT, IN);
    COMPARE(Neighbor_allgatherv, Ineighbor_allgatherv, (OUT, V(in)), (OUT, V_C(in)));
    COMPARE(Neighbor_alltoallv, Ineighbor_alltoallv, (V(out), V(in)), (V_C(out), V_C(in)));
    COMPARE(Neighbor_alltoallw, Ineighbor_alltoallw, (W(out, bytes_c), W(in, bytes_c)),
            (W_C(out), W_C(in)));
}

int main(void) {
    start();
    CHECK(size <= MOST);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){true}, false, &comm);
    for (int i = 0; i < MOST; i++) {
        counts_c[i] = counts[i] = 2;
        places_c[i] = places[i] = 3 * (MOST - i);
        bytes_c[i] = bytes[i] = places[i] * sizeof(int);
        types[i] = MPI_INT;
    }
    movement(size - 1);
    reductions(size - 1);
    neighbourhoods();
    MPI_Comm_free(&comm);
    return finish();
}
