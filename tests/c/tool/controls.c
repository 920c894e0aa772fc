/* A write to a control variable either takes effect or is refused. */
/* ranks: 2 */
/* env: OXMPI_CONNECT_TIMEOUT=100000 OXMPI_INITIAL_ERRHANDLER=MPI_ERRORS_ABORT */
#include "tool.h"

static MPI_T_cvar_handle open_control(const char *name, MPI_Datatype type, int scope, int count) {
    int index, found_scope, found_count, bind;
    MPI_Datatype found_type;
    MPI_T_cvar_handle handle;
    CASE("%s", name);
    OK(MPI_T_cvar_get_index(name, &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &found_type, NULL, NULL, NULL, &bind,
                           &found_scope));
    CHECK(found_type == type && found_scope == scope && bind == MPI_T_BIND_NO_OBJECT);
    OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &found_count));
    CHECK_EQ(found_count, count);
    return handle;
}

static void algorithms(const char *list) {
    char text[1024];
    MPI_T_cvar_handle handle =
        open_control("OXMPI_COLL_ALGORITHMS", MPI_CHAR, MPI_T_SCOPE_ALL_EQ, sizeof text);
    OK(MPI_T_cvar_write(handle, list));
    CHECK_EQ(MPI_T_cvar_write(handle, "allreduce=wishful"), MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_read(handle, text));
    CHECK_STR(text, list);

    MPI_T_cvar_handle stale = handle;
    OK(MPI_T_cvar_handle_free(&handle));
    CHECK(handle == MPI_T_CVAR_HANDLE_NULL);
    CHECK_EQ(MPI_T_cvar_read(stale, text), MPI_T_ERR_INVALID_HANDLE);
}

static unsigned long long frames_in_allreduce(void) {
    int index, ones[] = {1, 1};
    unsigned long long frames;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    OK(MPI_T_pvar_get_index("frames_sent", MPI_T_PVAR_CLASS_COUNTER, &index));
    OK(MPI_T_pvar_session_create(&session));
    OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &index));
    OK(MPI_T_pvar_start(session, handle));
    MPI_Allreduce(MPI_IN_PLACE, ones, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(ones[0] == 2 && ones[1] == 2);
    OK(MPI_T_pvar_read(session, handle, &frames));
    OK(MPI_T_pvar_session_free(&session));
    return frames;
}

static void universe_size(void) {
    MPI_T_cvar_handle handle =
        open_control("OXMPI_UNIVERSE_SIZE", MPI_UNSIGNED, MPI_T_SCOPE_READONLY, 1);
    unsigned value = 77;
    int *attribute, found;
    CHECK_EQ(MPI_T_cvar_write(handle, &value), MPI_T_ERR_CVAR_SET_NEVER);
    OK(MPI_T_cvar_read(handle, &value));
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &attribute, &found);
    CHECK_EQ(value, *attribute);
    open_control("OXMPI_START_TIMEOUT", MPI_UNSIGNED, MPI_T_SCOPE_READONLY, 1);
}

static void initial_errhandler(void) {
    const char *setting = "OXMPI_INITIAL_ERRHANDLER";
    char name[50];
    int index, value, item, room = sizeof name;
    MPI_T_enum names;
    OK(MPI_T_cvar_read(open_control(setting, MPI_INT, MPI_T_SCOPE_READONLY, 1), &value));
    OK(MPI_T_cvar_get_index(setting, &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, NULL, &names, NULL, NULL, NULL, NULL));
    OK(MPI_T_enum_get_item(names, value, &item, name, &room));
    CHECK_STR(name, "mpi_errors_abort");
}

static void connect_timeout(void) {
    MPI_T_cvar_handle handle =
        open_control("OXMPI_CONNECT_TIMEOUT", MPI_UNSIGNED, MPI_T_SCOPE_LOCAL, 1);
    unsigned seconds;
    OK(MPI_T_cvar_read(handle, &seconds));
    CHECK_EQ(seconds, 100000);
    seconds = 1;
    OK(MPI_T_cvar_write(handle, &seconds));

    char port[MPI_MAX_PORT_NAME];
    MPI_Comm never;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_CLASS(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &never), MPI_ERR_PORT);
    MPI_Close_port(port);
}

int main(void) {
    start_tools();
    algorithms("allreduce=ring");
    start();
    CHECK_EQ(frames_in_allreduce(), 2);
    algorithms("allreduce=doubling");
    CHECK_EQ(frames_in_allreduce(), 1);
    universe_size();
    initial_errhandler();
    connect_timeout();
    OK(MPI_T_finalize());
    return finish();
}
