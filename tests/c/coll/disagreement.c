/* Ranks that disagree get an error, finish their part, and write nowhere else.
 * ranks: 2 5
 * env: OXMPI_COLL_ALGORITHMS=bcast=binomial,gather=flat,scatter=flat
 */
#include "check.h"

static void broadcast_of_another_length(int sent, int room) {
    size_t bytes = (rank ? room : sent) * sizeof(int);
    int *data = guarded(bytes);
    int code = MPI_Bcast(data, rank ? room : sent, MPI_INT, 0, MPI_COMM_WORLD);
    CHECK_EQ(code == MPI_SUCCESS, rank == 0);
    /* Rank 3 hears of the failure from rank 2, its parent in the binomial tree. */
    if (rank) CHECK_CLASS(code, sent > room && rank != 3 ? MPI_ERR_TRUNCATE : MPI_ERR_OTHER);
    release(data, bytes);
}

static void gather_of_too_much_from(int culprit, bool is_blocking) {
    int own[2] = {rank, -1}, count = rank == culprit ? 2 : 1, *all = guarded(size * sizeof(int));
    MPI_Request request;
    if (!is_blocking)
        MPI_Igather(own, count, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    int code = is_blocking ? MPI_Gather(own, count, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD)
                           : MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_CLASS(code, rank ? MPI_SUCCESS : MPI_ERR_TRUNCATE);
    for (int i = 0; rank == 0 && i < size; i++) CHECK_EQ(all[i], i);
    release(all, size * sizeof(int));
}

static void scatter_of_too_much_to(int culprit) {
    int all[size][2], count = rank == culprit ? 1 : 2, *own = guarded(count * sizeof(int));
    for (int i = 0; i < size; i++) all[i][0] = all[i][1] = i;
    int code = MPI_Scatter(all, 2, MPI_INT, own, count, MPI_INT, 0, MPI_COMM_WORLD);
    CHECK_CLASS(code, rank == culprit ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    for (int i = 0; i < count; i++) CHECK_EQ(own[i], rank);
    release(own, count * sizeof(int));
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    broadcast_of_another_length(1, 10);
    broadcast_of_another_length(100000, 1);
    for (int culprit = 0; culprit < size; culprit++) {
        gather_of_too_much_from(culprit, false);
        gather_of_too_much_from(culprit, true);
        scatter_of_too_much_to(culprit);
    }
    int one = 1;
    CHECK_CLASS(MPI_Alltoall(&one, 1, MPI_INT, &one, 1, MPI_INT, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    MPI_Allreduce(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(one, size);
    return finish();
}
