/* Completion where there is nothing to wait for, or everything has already come. */
/* ranks: 1 */
#include "check.h"

static void the_empty_status_says_success(void) {
    MPI_Request null = MPI_REQUEST_NULL;
    MPI_Status statuses[4];
    int index, flag;
    memset(statuses, 1, sizeof statuses);
    MPI_Wait(&null, &statuses[0]);
    MPI_Test(&null, &flag, &statuses[1]);
    MPI_Request_get_status_any(1, &null, &index, &flag, &statuses[2]);
    MPI_Waitall(1, &null, &statuses[3]);
    for (int i = 0; i < LENGTH(statuses); i++) CHECK_EQ(statuses[i].MPI_ERROR, MPI_SUCCESS);
}

static void some_are_all_that_have_come(void) {
    enum { N = 3 };
    MPI_Request requests[N];
    int in[N], indices[N], done;
    for (int i = 0; i < N; i++) MPI_Irecv(&in[i], 1, MPI_INT, 0, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < N; i++) MPI_Ssend(&i, 1, MPI_INT, 0, i, MPI_COMM_WORLD);
    MPI_Waitsome(N, requests, &done, indices, MPI_STATUSES_IGNORE);
    CHECK_EQ(done, N);
}

static void an_empty_partition_arrives_only_once_ready(void) {
    MPI_Request both[2];
    int flag;
    MPI_Precv_init(NULL, 2, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &both[0]);
    MPI_Psend_init(NULL, 2, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &both[1]);
    MPI_Startall(2, both);
    MPI_Pready(0, both[1]);
    MPI_Parrived(both[0], 1, &flag);
    CHECK(!flag);
    MPI_Pready(1, both[1]);
    while (!flag) MPI_Parrived(both[0], 1, &flag);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2; i++) MPI_Request_free(&both[i]);
}

int main(void) {
    start();
    the_empty_status_says_success();
    some_are_all_that_have_come();
    an_empty_partition_arrives_only_once_ready();
    return finish();
}
