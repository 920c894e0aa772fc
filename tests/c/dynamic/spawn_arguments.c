/* What the root passes reaches the children, and what the others pass is ignored. */
/* ranks: 1 3 */
/* env: MPIEXEC_UNIVERSE_SIZE=9 */
#include "spawning.h"
#include <libgen.h>
#include <sys/stat.h>

static int attribute(int key) {
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    CHECK(found);
    return *value;
}

static int child(int argc, char **argv) {
    MPI_Comm parent = parent_comm();
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(parent, name, &length);
    CHECK_STR(name, "MPI_COMM_PARENT");
    CHECK_EQ(attribute(MPI_UNIVERSE_SIZE), 9);
    CHECK_EQ(attribute(MPI_APPNUM), rank >= 2);
    CHECK_STR(getenv("INHERITED"), "yes");
    if (rank < 2) {
        CHECK_EQ(argc, 3);
        CHECK_STR(argv[1], "a b\xff");
        CHECK_STR(argv[2], "");
        CHECK_STR(getenv("FIRST"), "1");
        CHECK_STR(getenv("SECOND"), "a=\xff");
        CHECK_STR(basename(getcwd(NULL, 0)), "inn\xe9r");
    } else {
        CHECK_EQ(argc, 1);
        CHECK(!getenv("FIRST"));
        CHECK_STR(basename(getcwd(NULL, 0)), "outer");
    }
    check_all_pairs(parent);
    MPI_Comm_disconnect(&parent);
    CHECK(parent_comm() == MPI_COMM_NULL);
    return MPI_Finalize();
}

int main(int argc, char **argv) {
    start();
    if (parent_comm() != MPI_COMM_NULL) return child(argc, argv);
    int root = size - 1, codes[23];
    MPI_Comm inter;
    codes[22] = -7;
    if (rank == root) {
        CHECK(!mkdir("outer", 0700) && !chdir("outer") && !mkdir("inn\xe9r", 0700));
        setenv("INHERITED", "yes", 1);
        char *commands[] = {basename(strdup(argv[0])), argv[0]};
        char *first[] = {"a b\xff", "", NULL}, *second[] = {NULL}, **arguments[] = {first, second};
        int counts[] = {2, 20};
        MPI_Info infos[] = {info_with("wdir", "inn\xe9r"), info_with("soft", "1:20:2,40")};
        MPI_Info_set(infos[0], "path", dirname(strdup(argv[0])));
        MPI_Info_set(infos[0], "env", "FIRST=1\nSECOND=a=\xff");
        MPI_Info_set(infos[1], "host", "localhost");
        MPI_Comm_spawn_multiple(2, commands, arguments, counts, infos, root, MPI_COMM_WORLD, &inter,
                                codes);
    } else {
        MPI_Comm_spawn_multiple(-1, NULL, NULL, NULL, NULL, root, MPI_COMM_WORLD, &inter, codes);
    }
    /* The soft count is the largest odd one that fits the universe. */
    int started = 2 + (9 - size - 2) - 1;
    CHECK_EQ(remote_size_of(inter), started);
    for (int i = 0; i < 22; i++) CHECK_CLASS(codes[i], i < started ? MPI_SUCCESS : MPI_ERR_SPAWN);
    CHECK_EQ(codes[22], -7);
    check_all_pairs(inter);
    MPI_Comm_disconnect(&inter);
    return finish();
}
