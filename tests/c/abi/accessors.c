/* Calls that only store or fetch something give back what was stored. */
/* ranks: 2 */
#include "check.h"

static int heard;
static void on_window_error(MPI_Win *win, int *code, ...) { (void)win, heard = *code; }

static void has_hint(MPI_Info info, const char *key, const char *wanted) {
    char value[64];
    int room = sizeof value, found;
    MPI_Info_get_string(info, key, &room, value, &found);
    CHECK(found);
    CHECK_STR(value, wanted);
    MPI_Info_free(&info);
}

static MPI_Info hint(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

#define SURVIVES_INT(Kind, handle) CHECK(MPI_##Kind##_fromint(MPI_##Kind##_toint(handle)) == handle)

static void window_errors(MPI_Win win) {
    MPI_Errhandler handler, found;
    MPI_Win_create_errhandler(on_window_error, &handler);
    MPI_Win_set_errhandler(win, handler);
    MPI_Win_get_errhandler(win, &found);
    MPI_Win_call_errhandler(win, MPI_ERR_DISP);
    CHECK(found == handler && class_of(heard) == MPI_ERR_DISP);
    SURVIVES_INT(Errhandler, handler);
    MPI_Errhandler_free(&found);
    MPI_Errhandler_free(&handler);
}

static void windows(void) {
    MPI_Win win;
    MPI_Group group;
    MPI_Info info = hint("accumulate_ordering", "none");
    char name[MPI_MAX_OBJECT_NAME], *value;
    int key, n;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    SURVIVES_INT(Win, win);
    SURVIVES_INT(Info, info);
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
    MPI_Win_get_info(win, &info);
    has_hint(info, "accumulate_ordering", "none");
    MPI_Win_set_name(win, "bay");
    MPI_Win_get_name(win, name, &n);
    CHECK_STR(name, "bay");
    MPI_Win_get_name(MPI_WIN_NULL, name, &n);
    CHECK_STR(name, "MPI_WIN_NULL");
    MPI_Win_get_group(win, &group);
    MPI_Group_rank(group, &n);
    CHECK_EQ(n, rank);
    SURVIVES_INT(Group, group);
    MPI_Group_free(&group);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, NULL);
    MPI_Win_set_attr(win, key, name);
    MPI_Win_get_attr(win, key, &value, &n);
    CHECK(n && value == name);
    MPI_Win_delete_attr(win, key);
    MPI_Win_get_attr(win, key, &value, &n);
    MPI_Win_free_keyval(&key);
    CHECK(!n && key == MPI_KEYVAL_INVALID);
    window_errors(win);
    MPI_Win_free(&win);
}

static void communicators(void) {
    MPI_Comm comm;
    MPI_Info info = hint("mpi_assert_no_any_tag", "true");
    int key, found, *value;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
    MPI_Comm_get_info(comm, &info);
    has_hint(info, "mpi_assert_no_any_tag", "true");

    MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &key, NULL);
    MPI_Attr_put(comm, key, &heard);
    MPI_Attr_get(comm, key, &value, &found);
    CHECK(found && value == &heard);
    MPI_Attr_delete(comm, key);
    MPI_Attr_get(comm, key, &value, &found);
    MPI_Keyval_free(&key);
    CHECK(!found && key == MPI_KEYVAL_INVALID);
    MPI_Comm_free(&comm);
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm_get_name(comm, name, &found);
    CHECK_STR(name, "MPI_COMM_NULL");
}

static void sessions(void) {
    MPI_Session session;
    MPI_Errhandler handler;
    MPI_Info info = hint("thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);
    SURVIVES_INT(Session, session);
    MPI_Session_get_info(session, &info);
    has_hint(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session_set_errhandler(session, MPI_ERRORS_RETURN);
    MPI_Session_get_errhandler(session, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    CHECK_EQ(MPI_Session_call_errhandler(session, MPI_ERR_OTHER), MPI_SUCCESS);
    MPI_Session_finalize(&session);
}

static void requests(void) {
    MPI_Request both[2];
    MPI_Status status, statuses[2];
    MPI_Message message;
    int flag, index, n, indices[2];
    for (int tag = 0; tag < 2; tag++) MPI_Irecv(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &both[tag]);
    SURVIVES_INT(Request, both[1]);
    MPI_Ssend(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF);
    MPI_Request_get_status_any(2, both, &index, &flag, &status);
    CHECK(flag && index == 1 && status.MPI_TAG == 1);
    MPI_Request_get_status_some(2, both, &n, indices, statuses);
    CHECK(n == 1 && indices[0] == 1);
    MPI_Request_get_status_all(2, both, &flag, statuses);
    CHECK(!flag);
    MPI_Ssend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Request_get_status_all(2, both, &flag, statuses);
    CHECK(flag && statuses[1].MPI_TAG == 1 && both[1] != MPI_REQUEST_NULL);
    MPI_Waitall(2, both, statuses);

    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Mprobe(0, 0, MPI_COMM_SELF, &message, &status);
    SURVIVES_INT(Message, message);
    MPI_Mrecv(NULL, 0, MPI_INT, &message, &status);

    int source, tag, error;
    MPI_Status_set_source(&status, 7), MPI_Status_set_tag(&status, 8), MPI_Status_set_error(&status, 9);
    CHECK(status.MPI_SOURCE == 7 && status.MPI_TAG == 8 && status.MPI_ERROR == 9);
    MPI_Status_get_source(&status, &source), MPI_Status_get_tag(&status, &tag);
    MPI_Status_get_error(&status, &error);
    CHECK(source == 7 && tag == 8 && error == 9);
}

static void datatypes(void) {
    MPI_Datatype type;
    char name[MPI_MAX_OBJECT_NAME];
    int n;
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
    CHECK(type == MPI_DOUBLE_INT);
    MPI_Type_create_f90_complex(15, MPI_UNDEFINED, &type);
    MPI_Type_size(type, &n);
    CHECK_EQ(n, 16);
    MPI_Type_dup(MPI_INT, &type);
    SURVIVES_INT(Type, type);
    SURVIVES_INT(Op, MPI_MAXLOC);
    MPI_Type_set_name(type, "apples");
    MPI_Type_get_name(type, name, &n);
    CHECK_STR(name, "apples");
    MPI_Type_free(&type);
    MPI_Type_get_name(type, name, &n);
    CHECK_STR(name, "MPI_DATATYPE_NULL");
    CHECK_EQ(MPI_Aint_diff(3, 10), -7);
}

static void errors(void) {
    int class, code, n;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "out of apples");
    MPI_Remove_error_string(code);
    MPI_Error_string(code, text, &n);
    CHECK_STR(text, "");
    CHECK_CLASS(MPI_Remove_error_class(class), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_CLASS(MPI_Remove_error_class(class), MPI_SUCCESS);

    int truth = 1, falsehood = 0;
    CHECK_CLASS(MPI_Abi_set_fortran_booleans(sizeof truth, &truth, &falsehood), MPI_ERR_ABI);
}

int main(void) {
    MPI_Info info;
    MPI_Info_create_env(2, (char *[]){"peel", "apples", NULL}, &info);
    has_hint(info, "command", "peel");
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    windows();
    communicators();
    sessions();
    requests();
    datatypes();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    errors();
    return finish();
}
