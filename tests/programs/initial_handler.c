/* Started with MPI_ERRORS_RETURN as its initial handler, it spawns children that have the others. */
#include "../c/check.h"

static void check_handler(MPI_Comm comm, MPI_Errhandler wanted) {
    MPI_Errhandler found;
    MPI_Comm_get_errhandler(comm, &found);
    CHECK(found == wanted);
}

static int spawn(char *program, const char *handler) {
    char *arguments[] = {handler ? "abort" : "fatal", NULL};
    MPI_Info info;
    MPI_Comm child;
    MPI_Info_create(&info);
    if (handler) MPI_Info_set(info, "mpi_initial_errhandler", handler);
    int code = MPI_Comm_spawn(program, arguments, 1, info, 0, MPI_COMM_WORLD, &child,
                              MPI_ERRCODES_IGNORE);
    if (code == MPI_SUCCESS) MPI_Comm_disconnect(&child);
    return code;
}

static int be_a_child(MPI_Errhandler wanted) {
    MPI_Comm parent;
    start();
    MPI_Comm_get_parent(&parent);
    check_handler(MPI_COMM_WORLD, wanted);
    check_handler(parent, wanted);
    MPI_Comm_disconnect(&parent);
    return finish();
}

int main(int argc, char **argv) {
    if (argc > 1)
        return be_a_child(strcmp(argv[1], "abort") ? MPI_ERRORS_ARE_FATAL : MPI_ERRORS_ABORT);
    CHECK_CLASS(MPI_Barrier(MPI_COMM_WORLD), MPI_ERR_OTHER);
    start();
    check_handler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    check_handler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    char name[40];
    int length = sizeof name, found;
    MPI_Info_get_string(MPI_INFO_ENV, "mpi_initial_errhandler", &length, name, &found);
    CHECK(found);
    CHECK_STR(name, "mpi_errors_return");

    MPI_Win window;
    MPI_Errhandler of_window;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_get_errhandler(window, &of_window);
    CHECK(of_window == MPI_ERRORS_ARE_FATAL);
    MPI_Win_free(&window);

    CHECK_EQ(spawn(argv[0], NULL), MPI_SUCCESS);
    CHECK_EQ(spawn(argv[0], "mpi_errors_abort"), MPI_SUCCESS);
    CHECK_CLASS(spawn(argv[0], "ignore"), MPI_ERR_INFO_VALUE);
    finish();
    CHECK_CLASS(MPI_Barrier(MPI_COMM_WORLD), MPI_ERR_OTHER);
    return 0;
}
