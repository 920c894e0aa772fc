/* Mistakes that Open MPI lets pass work in programs built for it, and are errors in the others. */
#include "check.h"

#ifdef OPEN_MPI
enum { LENIENT = true };
#else
enum { LENIENT = false };
#endif
#define PASSES_OR(call, refusal) CHECK_CLASS(call, LENIENT ? MPI_SUCCESS : refusal)

static void aliased_buffers(void) {
    MPI_Comm world = MPI_COMM_WORLD;
    int all[size], ones[size], places[size];
    for (int i = 0; i < size; i++) all[i] = i == rank ? 10 + i : -1, ones[i] = 1, places[i] = i;
    PASSES_OR(MPI_Allgather(all + rank, 1, MPI_INT, all, 1, MPI_INT, world), MPI_ERR_BUFFER);
    for (int i = 0; LENIENT && i < size; i++) CHECK_EQ(all[i], 10 + i);
    all[rank] = 20 + rank;
    PASSES_OR(MPI_Allgatherv(all + rank, 1, MPI_INT, all, ones, places, MPI_INT, world),
              MPI_ERR_BUFFER);
    for (int i = 0; LENIENT && i < size; i++) CHECK_EQ(all[i], 20 + i);
    PASSES_OR(MPI_Reduce_scatter(all, all, ones, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER);
    if (LENIENT) CHECK_EQ(all[0], size * (20 + rank));
    int sum = 1;
    PASSES_OR(MPI_Allreduce(&sum, &sum, 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER);
    CHECK_EQ(sum, LENIENT ? size : 1);

    /* Only the root would refuse these, and leave the others waiting. */
    if (!LENIENT && size > 1) return;
    all[0] = 30 + rank;
    PASSES_OR(MPI_Gather(all, 1, MPI_INT, all, 1, MPI_INT, 0, world), MPI_ERR_BUFFER);
    for (int i = 0; rank == 0 && i < size; i++) CHECK_EQ(all[i]++, 30 + i);
    PASSES_OR(MPI_Scatter(all, 1, MPI_INT, all, 1, MPI_INT, 0, world), MPI_ERR_BUFFER);
    CHECK_EQ(all[0], 31 + rank);
}

static void arithmetic_on_bytes(void) {
    unsigned char own[2] = {rank ? 200 : 1, rank}, most[2] = {0};
    PASSES_OR(MPI_Allreduce(own, most, 2, MPI_BYTE, MPI_MAX, MPI_COMM_WORLD), MPI_ERR_OP);
    if (LENIENT) CHECK(most[0] == (size > 1 ? 200 : 1) && most[1] == size - 1);

    /* MPICH allows this one too. */
    unsigned char sums[2] = {0}, operand[2] = {1, 3};
    MPI_Win win;
    MPI_Win_create(sums, 2, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Accumulate(operand, 2, MPI_BYTE, 0, 0, 2, MPI_BYTE, MPI_SUM, win);
    MPI_Win_fence(0, win);
    if (rank == 0) CHECK(sums[0] == size && sums[1] == 3 * size);
    MPI_Win_free(&win);
}

static void resized_and_not_committed(void) {
    int data[3] = {rank, rank, rank};
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    PASSES_OR(MPI_Bcast(data, 2, spaced, 0, MPI_COMM_WORLD), MPI_ERR_TYPE);
    CHECK(data[1] == rank && data[2] == (LENIENT ? 0 : rank));
    MPI_Type_free(&spaced);
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    aliased_buffers();
    arithmetic_on_bytes();
    resized_and_not_committed();
    return finish();
}
