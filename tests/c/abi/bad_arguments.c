/* A bad argument gives the standard's class, and a text with the call, the argument and the value. */
/* ranks: 1 2 */
#include "check.h"

#define REFUSED(call, wanted, words) refused(#call, call, wanted, words)

static void refused(const char *call, int code, int wanted, const char *words) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    CASE("%.60s: %.130s", call, text);
    CHECK_CLASS(code, wanted);
    CHECK_EQ(length, strlen(text));
    CHECK(strstr(text, words));
}

static void point_to_point(MPI_Comm comm) {
    int x = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    REFUSED(MPI_Send(&x, -7, MPI_INT, 0, 0, comm), MPI_ERR_COUNT, "MPI_Send: count: the count -7");
    REFUSED(MPI_Send(NULL, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER, "MPI_Send: buf: ");
    REFUSED(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    REFUSED(MPI_Ssend_c(&x, 1, MPI_DATATYPE_NULL, 0, 0, comm), MPI_ERR_TYPE,
            "MPI_Ssend_c: datatype: MPI_DATATYPE_NULL");
    REFUSED(MPI_Send(&x, 1, (MPI_Datatype)MPI_SUM, 0, 0, comm), MPI_ERR_TYPE, "datatype: 0x");
    REFUSED(MPI_Isend(&x, 1, MPI_INT, 77, 0, comm, &request), MPI_ERR_RANK, "MPI_Isend: dest: ");
    REFUSED(MPI_Send(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm), MPI_ERR_RANK, "dest: ");
    REFUSED(MPI_Send(&x, 1, MPI_INT, 0, MPI_ANY_TAG, comm), MPI_ERR_TAG, "tag: ");
    REFUSED(MPI_Irecv(&x, 1, MPI_INT, 0, 0, comm, NULL), MPI_ERR_ARG, "MPI_Irecv: request: ");
    REFUSED(MPI_Sendrecv(&x, 0, MPI_INT, 0, 0, &x, -1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE),
            MPI_ERR_COUNT, "recvcount: ");
    REFUSED(MPI_Psend_init(&x, -1, 1, MPI_INT, 0, 0, comm, MPI_INFO_NULL, &request), MPI_ERR_ARG,
            "MPI_Psend_init: partitions: ");
    REFUSED(MPI_Iprobe(0, 0, comm, NULL, MPI_STATUS_IGNORE), MPI_ERR_ARG, "flag: ");
    REFUSED(MPI_Bcast(&x, 1, MPI_INT, 77, comm), MPI_ERR_ROOT, "MPI_Bcast: root: ");
    REFUSED(MPI_Bcast(&x, 1, MPI_DATATYPE_NULL, 0, comm), MPI_ERR_TYPE, "MPI_Bcast: datatype: ");
    REFUSED(MPI_Allgather(&x, 0, MPI_INT, &x, -77, MPI_INT, comm), MPI_ERR_COUNT,
            "MPI_Allgather: recvcount: the count -77");
    REFUSED(MPI_Allgatherv(&x, 0, MPI_INT, &x, ((int[]){-1, 0}), ((int[]){0, 0}), MPI_INT, comm),
            MPI_ERR_COUNT, "recvcounts: element 0: ");
    int zeros[] = {0, 0};
    REFUSED(MPI_Allgatherv(&x, 0, MPI_INT, &x, NULL, zeros, MPI_INT, comm), MPI_ERR_ARG,
            "recvbuf: the array of counts is a null pointer");
    REFUSED(MPI_Alltoallv(&x, zeros, NULL, MPI_INT, &x, zeros, zeros, MPI_INT, comm), MPI_ERR_ARG,
            "sendbuf: the array of displacements is a null pointer");
    REFUSED(MPI_Allreduce(MPI_IN_PLACE, &x, -1, MPI_INT, MPI_SUM, comm), MPI_ERR_COUNT,
            "MPI_Allreduce: count: ");
}

static void without_an_object(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    int x;
    REFUSED(MPI_Comm_rank(MPI_COMM_NULL, &x), MPI_ERR_COMM, "MPI_Comm_rank: comm: MPI_COMM_NULL");
    REFUSED(MPI_Comm_free(NULL), MPI_ERR_ARG, "MPI_Comm_free: comm: ");
    REFUSED(MPI_Wait(NULL, &status), MPI_ERR_ARG, "MPI_Wait: request: ");
    REFUSED(MPI_Waitall(-1, &request, &status), MPI_ERR_COUNT, "count: ");
    REFUSED(MPI_Waitall(1, NULL, &status), MPI_ERR_ARG, "array_of_requests: ");
    REFUSED(MPI_Request_free(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    REFUSED(MPI_Test_cancelled(MPI_STATUS_IGNORE, &x), MPI_ERR_ARG, "status: ");
    REFUSED(MPI_Info_delete(MPI_INFO_ENV, ""), MPI_ERR_INFO_KEY, "key: ");

    MPI_Comm freed, copy;
    MPI_Comm_dup(MPI_COMM_SELF, &freed);
    copy = freed;
    MPI_Comm_free(&freed);
    REFUSED(MPI_Barrier(copy), MPI_ERR_COMM, "MPI_Barrier: comm: ");
}

static int heard_code, times_heard;
static MPI_Comm heard_comm;

static void hear(MPI_Comm *comm, int *code, ...) {
    heard_comm = *comm;
    heard_code = *code;
    times_heard++;
}

static void a_handler_gets_what_the_call_returns(MPI_Comm comm) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(hear, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);

    int code = MPI_Comm_size(comm, NULL);
    CHECK(heard_comm == comm);
    CHECK_EQ(heard_code, code);
    MPI_Comm_call_errhandler(comm, MPI_ERR_OTHER);
    CHECK_EQ(heard_code, MPI_ERR_OTHER);
    MPI_Comm_call_errhandler(comm, code);
    CHECK_EQ(heard_code, code);
    CHECK_EQ(times_heard, 3);
}

int main(void) {
    start();
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    point_to_point(comm);
    a_handler_gets_what_the_call_returns(comm);
    MPI_Comm_free(&comm);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    without_an_object();
    return finish();
}
