/* `meet serve NAME` and `meet visit NAME` find each other by a published name, or in
 * the file NAME if that starts with a slash. With `die` after that, the visitor is killed once they have.
 * `meet spawn HOW` starts two children, which write their own and their launcher's ids to `ids`, and ends as HOW says. */
#include "dynamic/spawning.h"
#include <signal.h>

static void talk(MPI_Comm inter) {
    check_all_pairs(inter);
    MPI_Comm_disconnect(&inter);
}

static void serve(const char *name) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm inter;
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        if (name[0] == '/') CHECK_EQ(symlink(port, name), 0);
        else MPI_Publish_name(name, MPI_INFO_NULL, port);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    MPI_Barrier(inter);
    talk(inter);
}

static bool look_up(const char *name, char *port) {
    if (name[0] == '/') return readlink(name, port, MPI_MAX_PORT_NAME - 1) > 0;
    return MPI_Lookup_name(name, MPI_INFO_NULL, port) == MPI_SUCCESS;
}

static void visit(const char *name, bool dies) {
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm inter;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    while (rank == 0 && !look_up(name, port)) usleep(1000);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    MPI_Barrier(inter);
    if (dies && rank == size - 1) raise(SIGKILL);
    talk(inter);
}

int main(int argc, char **argv) {
    start();
    MPI_Comm inter = parent_comm();
    if (inter != MPI_COMM_NULL) {
        FILE *ids = fopen("ids", "a");
        fprintf(ids, "%d %d\n", getpid(), getppid());
        fclose(ids);
        MPI_Barrier(inter);
        if (!strcmp(argv[1], "child-aborts") && rank == 1) MPI_Abort(MPI_COMM_WORLD, 9);
        talk(inter);
        return MPI_Finalize();
    }
    CHECK(argc >= 3);
    if (!strcmp(argv[1], "serve")) serve(argv[2]);
    if (!strcmp(argv[1], "visit")) visit(argv[2], argc > 3);
    if (!strcmp(argv[1], "spawn")) {
        inter = spawn_as(argv[0], argv[2], 2, MPI_COMM_WORLD);
        MPI_Barrier(inter);
        if (!strcmp(argv[2], "parent-dies")) raise(SIGKILL);
        talk(inter);
    }
    return finish();
}
