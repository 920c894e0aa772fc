/* Sessions before, beside and after the world model. */
#include "check.h"

enum { LARGE = 1 << 20 };

static int handled;
/* The process's buffer outlives sessions, but not MPI_Finalize. */
static bool attached;

static void count_error(MPI_Session *session, int *code, ...) {
    (void)session;
    CHECK_EQ(class_of(*code), MPI_ERR_ARG);
    handled++;
}

static MPI_Comm comm_of(MPI_Session session, const char *set) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, set, &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static void check_sets(MPI_Session session) {
    int sets, length = 0, found;
    char name[MPI_MAX_PSET_NAME_LEN], value[20];
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &sets);
    CHECK_EQ(sets, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, NULL);
    CHECK_EQ(length, sizeof "mpi://WORLD");
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name);
    CHECK_STR(name, "mpi://WORLD");

    MPI_Info info;
    MPI_Session_get_pset_info(session, name, &info);
    MPI_Info_get_string(info, "mpi_size", &(int){sizeof value}, value, &found);
    CHECK(found && atoi(value) == size);
    MPI_Info_free(&info);

    handled = 0;
    CHECK_CLASS(MPI_Session_get_pset_info(session, "mpi://NONE", &info), MPI_ERR_ARG);
    CHECK_EQ(handled, 1);
}

static void join_halves(MPI_Comm all) {
    MPI_Group group, halves[2];
    MPI_Comm inter;
    int side = rank % 2, remote_size;
    MPI_Comm_group(all, &group);
    for (int i = 0; i < 2; i++)
        MPI_Group_range_incl(group, 1, (int[][3]){{i, size - 1, 2}}, &halves[i]);
    MPI_Intercomm_create_from_groups(halves[side], 0, halves[!side], 0, "test", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &inter);
    MPI_Allreduce(&(int){1}, &remote_size, 1, MPI_INT, MPI_SUM, inter);
    CHECK_EQ(remote_size, (size + side) / 2);
    MPI_Comm_free(&inter);
}

/* Finalising waits for buffered sends and a freed one, so their memory can then be reused. */
static void finalize_with_sends_in_flight(MPI_Session *session, MPI_Comm all) {
    char *data = guarded(LARGE);
    if (rank == 0 && size > 1) {
        MPI_Request request;
        fill(data, LARGE, 1);
        if (!attached) MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
        attached = true;
        MPI_Bsend(data, LARGE, MPI_BYTE, 1, 0, all);
        MPI_Session_attach_buffer(*session, MPI_BUFFER_AUTOMATIC, 0);
        MPI_Bsend(data, LARGE, MPI_BYTE, 1, 0, all);
        MPI_Isend(data, LARGE, MPI_BYTE, 1, 0, all, &request);
        MPI_Request_free(&request);
    }
    for (int i = 0; i < 3 && rank == 1; i++) {
        MPI_Recv(data, LARGE, MPI_BYTE, 0, 0, all, MPI_STATUS_IGNORE);
        CHECK(is_filled(data, LARGE, 1));
    }
    MPI_Comm_free(&all);
    CHECK_EQ(MPI_Session_finalize(session), MPI_SUCCESS);
    CHECK(*session == MPI_SESSION_NULL);
    memset(data, 0, LARGE);
    release(data, LARGE);
}

static void use_a_session(void) {
    MPI_Errhandler handler;
    MPI_Session session;
    MPI_Session_create_errhandler(count_error, &handler);
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);

    MPI_Comm all = comm_of(session, "mpi://WORLD"), alone = comm_of(session, "mpi://SELF"), none;
    rank = rank_in(all);
    size = size_of(all);
    CHECK_EQ(size_of(alone), 1);
    MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &none);
    CHECK(none == MPI_COMM_NULL);
    check_sets(session);
    if (size > 1) join_halves(all);
    finalize_with_sends_in_flight(&session, all);
}

int main(void) {
    MPI_Info info;
    MPI_Session session;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "many");
    CHECK_CLASS(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE);
    MPI_Info_free(&info);

    int initialized;
    use_a_session();
    use_a_session();
    MPI_Initialized(&initialized);
    CHECK(!initialized);
    start();
    use_a_session();
    MPI_Finalize();
    attached = false;
    use_a_session();
    return passed();
}
