/* Passes a long message around a ring. Prints what carried it, and how many TCP sockets are open. */
#include "check.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

enum { BYTES = 1 << 20, DESCRIPTORS = 1024 };

int main(void) {
    static char out[BYTES], in[BYTES];
    start();
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, sockets = 0;
    memset(out, rank, BYTES);
    MPI_Sendrecv(out, BYTES, MPI_BYTE, next, 0, in, BYTES, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(in[0] == (char)previous && in[BYTES - 1] == (char)previous);
    MPI_Barrier(MPI_COMM_WORLD);
    uint64_t received = 0;
    for (int fd = 3; fd < DESCRIPTORS; fd++) {
        struct tcp_info info;
        socklen_t length = sizeof info;
        if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &length) == 0) {
            sockets++;
            received += info.tcpi_bytes_received;
        }
    }
    /* A peer that exits takes its connections with it. */
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%s %d\n", received >= BYTES ? "tcp" : "shm", sockets);
    return MPI_Finalize();
}
