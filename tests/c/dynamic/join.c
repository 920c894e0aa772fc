/* Two processes that share only a socket join through it, and leave no byte on it. */
/* ranks: 1 */
#include "spawning.h"
#include <sys/socket.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
    int ends[2];
    pid_t other = 0;
    char number[20], word[5] = "";
    start();
    if (argc == 1) {
        CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
        snprintf(number, sizeof number, "%d", ends[1]);
        if (!(other = fork())) _exit(execl(argv[0], argv[0], number, NULL));
    }
    int fd = argc == 1 ? ends[0] : atoi(argv[1]), status;
    for (int round = 0; round < 10; round++) {
        MPI_Comm inter;
        MPI_Comm_join(fd, &inter);
        CHECK(write(fd, "mine", 4) == 4 && read(fd, word, 4) == 4);
        CHECK_STR(word, "mine");
        check_all_pairs(inter);
        MPI_Comm_disconnect(&inter);
    }
    if (argc > 1) return MPI_Finalize();
    CHECK(waitpid(other, &status, 0) == other && status == 0);
    return finish();
}
