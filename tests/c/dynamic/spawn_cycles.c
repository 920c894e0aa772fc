/* A thousand spawns leave the descriptors, memory and children of the parent and its launcher flat. */
/* ranks: 1 */
#include "spawning.h"

enum { WARM_UP = 100, CYCLES = 1000 };

typedef struct {
    long descriptors, mappings, kibibytes, children;
} Usage;

static long measure(const char *format, int pid) {
    char command[200];
    long value;
    snprintf(command, sizeof command, format, pid);
    FILE *pipe = popen(command, "r");
    CHECK(pipe && fscanf(pipe, "%ld", &value) == 1 && pclose(pipe) == 0);
    return value;
}

static Usage usage_of(int pid) {
    return (Usage){measure("ls /proc/%d/fd | wc -l", pid), measure("wc -l < /proc/%d/maps", pid),
                   measure("awk '/^VmRSS/ { print $2 }' /proc/%d/status", pid),
                   measure("cat /proc/%1$d/task/%1$d/children | wc -w", pid)};
}

/* The margins allow for the few latest children, which may not have exited yet. */
static void check_flat(Usage before, Usage after) {
    CHECK(after.descriptors < before.descriptors + 100);
    CHECK(after.mappings < before.mappings + 100);
    CHECK(after.kibibytes < before.kibibytes + 2048);
    CHECK(after.children < before.children + 20);
}

int main(int argc, char **argv) {
    start();
    if (argc > 1) {
        MPI_Comm parent = parent_comm();
        int launcher = getppid();
        MPI_Send(&launcher, 1, MPI_INT, 0, 0, parent);
        MPI_Comm_disconnect(&parent);
        return MPI_Finalize();
    }
    Usage ours = {0}, launchers = {0};
    int launcher;
    for (int cycle = 0; cycle < WARM_UP + CYCLES; cycle++) {
        if (cycle == WARM_UP) ours = usage_of(getpid()), launchers = usage_of(launcher);
        MPI_Comm inter = spawn_as(argv[0], "child", 1, MPI_COMM_WORLD);
        MPI_Recv(&launcher, 1, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&inter);
    }
    CASE("parent");
    check_flat(ours, usage_of(getpid()));
    CASE("launcher");
    check_flat(launchers, usage_of(launcher));
    return finish();
}
