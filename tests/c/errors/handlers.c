/* Errors reach the handler of the right communicator, and new communicators inherit it.
 * ranks: 1 2
 */
#include "recorder.h"

static void defaults(void) {
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);
}

static void inheritance(MPI_Comm parent) {
    MPI_Comm children[3];
    MPI_Group group;
    MPI_Comm_group(parent, &group);
    MPI_Comm_dup(parent, &children[0]);
    MPI_Comm_split(parent, 0, 0, &children[1]);
    MPI_Comm_create(parent, group, &children[2]);
    for (int i = 0; i < LENGTH(children); i++) {
        CASE("child %d", i);
        CHECK_EQ(MPI_Comm_call_errhandler(children[i], MPI_ERR_OTHER), MPI_SUCCESS);
        check_recorded(children[i], MPI_ERR_OTHER);
        MPI_Comm_set_errhandler(children[i], MPI_ERRORS_RETURN);
        CHECK_CLASS(MPI_Bcast(NULL, 0, MPI_INT, size, children[i]), MPI_ERR_ROOT);
        CHECK_EQ(recorded.calls, 0);
        MPI_Comm_free(&children[i]);
    }
    MPI_Group_free(&group);
}

static void one_of_many_requests_fails(MPI_Comm comm) {
    CASE("MPI_Waitall");
    int out[2] = {1, 2}, in[2];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int i = 0; i < 2; i++) MPI_Irecv(&in[i], 1, MPI_INT, MPI_ANY_SOURCE, i, comm, &requests[i]);
    for (int i = 0; i < 2; i++) MPI_Send(out, i + 1, MPI_INT, (rank + 1) % size, i, comm);
    CHECK_CLASS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK_EQ(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_CLASS(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
    CHECK(recorded.calls == 1 && recorded.comm == comm);
    recorded.calls = 0;
}

static void codes_of_our_own(MPI_Comm comm) {
    CASE("user codes");
    char text[MPI_MAX_ERROR_STRING];
    int added_class, code, length, found, *last;
    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &code);
    MPI_Add_error_string(code, "the mesh is torn");
    CHECK_CLASS(code, added_class);
    MPI_Error_string(code, text, &length);
    CHECK_STR(text, "the mesh is torn");
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &found);
    CHECK(found && *last >= added_class);
    MPI_Comm_call_errhandler(comm, code);
    check_recorded(comm, code);
}

int main(void) {
    start();
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    record_errors_of(comm);
    defaults();
    inheritance(comm);
    one_of_many_requests_fails(comm);
    codes_of_our_own(comm);
    MPI_Comm_free(&comm);
    return finish();
}
