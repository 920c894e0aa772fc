/* When the callbacks of a generalised request run, and where their errors go. */
/* ranks: 1 */
#include "check.h"

struct calls {
    int queries, frees, cancels, was_complete, outcome;
};

static int query(void *state, MPI_Status *status) {
    struct calls *calls = state;
    calls->queries++;
    status->MPI_TAG = -77;
    MPI_Status_set_elements(status, MPI_INT, 5);
    MPI_Status_set_cancelled(status, calls->cancels > 0);
    return calls->outcome;
}

static int on_free(void *state) {
    ((struct calls *)state)->frees++;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete) {
    struct calls *calls = state;
    calls->cancels++;
    calls->was_complete = complete;
    return MPI_SUCCESS;
}

static MPI_Request begin(struct calls *calls) {
    MPI_Request request;
    MPI_Grequest_start(query, on_free, cancel, calls, &request);
    return request;
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Status statuses[2];
    int flag;

    struct calls waited = {0};
    MPI_Request request = begin(&waited);
    MPI_Cancel(&request);
    MPI_Test(&request, &flag, statuses);
    CHECK(!flag && waited.cancels == 1 && !waited.was_complete && waited.queries == 0);
    MPI_Grequest_complete(request);
    CHECK_CLASS(MPI_Grequest_complete(request), MPI_ERR_REQUEST);
    MPI_Request_get_status(request, &flag, statuses);
    CHECK(flag && waited.queries == 1 && waited.frees == 0);
    MPI_Wait(&request, statuses);
    CHECK_EQ(statuses[0].MPI_TAG, -77);
    CHECK(request == MPI_REQUEST_NULL && waited.queries == 2 && waited.frees == 1);
    CHECK_EQ(count_of(statuses, MPI_INT), 5);
    MPI_Test_cancelled(statuses, &flag);
    CHECK(flag);

    struct calls freed = {0};
    MPI_Request copy = request = begin(&freed);
    MPI_Request_free(&request);
    CHECK_EQ(freed.frees, 0);
    MPI_Grequest_complete(copy);
    CHECK(freed.frees == 1 && freed.queries == 0);

    struct calls good = {0}, bad = {.outcome = MPI_ERR_IO};
    MPI_Request pair[2] = {begin(&good), begin(&bad)};
    for (int i = 0; i < 2; i++) MPI_Grequest_complete(pair[i]);
    CHECK_CLASS(MPI_Waitall(2, pair, statuses), MPI_ERR_IN_STATUS);
    CHECK_CLASS(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_CLASS(statuses[1].MPI_ERROR, MPI_ERR_IO);
    CHECK(good.frees == 1 && bad.frees == 1);
    return finish();
}
