/* A spawn that fails does so on every rank, and the job carries on. */
/* ranks: 1 3 */
#include "spawning.h"

static void expect(int wanted, const char *command, char *argument, MPI_Info info) {
    CASE("%s %s", command, argument ? argument : "");
    char *arguments[] = {argument, NULL};
    int codes[3] = {MPI_SUCCESS, MPI_SUCCESS, MPI_SUCCESS};
    MPI_Comm inter;
    CHECK_CLASS(MPI_Comm_spawn(command, arguments, 3, info, 0, MPI_COMM_WORLD, &inter, codes), wanted);
    CHECK(inter == MPI_COMM_NULL);
    for (int i = 0; i < 3; i++) CHECK_CLASS(codes[i], MPI_ERR_SPAWN);
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "one-leaves") && !strcmp(getenv("PMI_RANK"), "1")) return 0;
    if (argc > 1 && !strcmp(argv[1], "session")) {
        MPI_Session session;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        return MPI_Session_finalize(&session);
    }
    start();
    if (argc > 1) return MPI_Finalize();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    expect(MPI_ERR_SPAWN, "./no-such-program", NULL, MPI_INFO_NULL);
    expect(MPI_ERR_SPAWN, "true", NULL, MPI_INFO_NULL);
    expect(MPI_ERR_SPAWN, "false", NULL, MPI_INFO_NULL);
    expect(MPI_ERR_SPAWN, argv[0], "one-leaves", MPI_INFO_NULL);
    expect(MPI_ERR_SPAWN, argv[0], "session", MPI_INFO_NULL);
    expect(MPI_ERR_SPAWN, argv[0], "wdir", info_with("wdir", "no-such-folder"));
    expect(MPI_ERR_SPAWN, argv[0], "host", info_with("host", "elsewhere.invalid"));
    expect(MPI_ERR_SPAWN, argv[0], "soft", info_with("soft", "4:8"));
    expect(MPI_ERR_INFO_VALUE, argv[0], "soft", info_with("soft", "1:3:0"));
    expect(MPI_ERR_INFO_VALUE, argv[0], "env", info_with("env", "NAME"));

    MPI_Comm inter, world = MPI_COMM_WORLD;
    MPI_Info none = MPI_INFO_NULL;
    CHECK_CLASS(MPI_Comm_spawn(NULL, NULL, 1, none, 0, world, &inter, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, -1, none, 0, world, &inter, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, 0, none, 0, world, &inter, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, 1, none, size, world, &inter, NULL), MPI_ERR_ROOT);
    CHECK_CLASS(MPI_Comm_disconnect(&world), MPI_ERR_COMM);
    inter = spawn_as(argv[0], "works", 2, world);
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, 1, none, 0, inter, &world, NULL), MPI_ERR_COMM);
    return finish();
}
