/* Which calls write which fields of a status, when they succeed and when they fail. */
/* ranks: 1 */
#include "check.h"

enum { MINE = 12345 };

static MPI_Request receive(int sent, int room) {
    static int from[2], to[2];
    MPI_Request request;
    MPI_Irecv(to, room, MPI_INT, 0, 9, MPI_COMM_WORLD, &request);
    MPI_Send(from, sent, MPI_INT, 0, 9, MPI_COMM_WORLD);
    return request;
}

static void check_filled(MPI_Status *status, int error) {
    CHECK_EQ(status->MPI_SOURCE, 0);
    CHECK_EQ(status->MPI_TAG, 9);
    CHECK_EQ(error == MINE ? status->MPI_ERROR : class_of(status->MPI_ERROR), error);
    *status = (MPI_Status){.MPI_SOURCE = MINE, .MPI_ERROR = MINE};
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Status statuses[2] = {{.MPI_ERROR = MINE}, {.MPI_ERROR = MINE}};
    MPI_Request requests[2] = {receive(1, 1), receive(1, 1)};
    CHECK_EQ(MPI_Waitall(2, requests, statuses), MPI_SUCCESS);
    check_filled(&statuses[0], MINE);
    check_filled(&statuses[1], MINE);

    requests[0] = receive(1, 1);
    requests[1] = receive(2, 1);
    CHECK_CLASS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    check_filled(&statuses[0], MPI_SUCCESS);
    check_filled(&statuses[1], MPI_ERR_TRUNCATE);

    int index = MINE, flag = 0;
    requests[1] = receive(2, 1);
    CHECK_CLASS(MPI_Waitany(2, requests, &index, statuses), MPI_ERR_TRUNCATE);
    CHECK_EQ(index, 1);
    CHECK(requests[1] == MPI_REQUEST_NULL);
    check_filled(statuses, MINE);

    requests[0] = receive(2, 1);
    int code;
    do code = MPI_Test(requests, &flag, statuses);
    while (code == MPI_SUCCESS && !flag);
    CHECK_CLASS(code, MPI_ERR_TRUNCATE);
    CHECK(flag);
    check_filled(statuses, MINE);

    MPI_Recv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, statuses);
    CHECK_EQ(statuses->MPI_SOURCE, MPI_PROC_NULL);
    CHECK_EQ(statuses->MPI_TAG, MPI_ANY_TAG);
    CHECK_EQ(statuses->MPI_ERROR, MINE);
    return finish();
}
