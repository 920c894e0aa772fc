/* Gigabytes of blocking sends, at a rank that is in MPI but not yet receiving them, take bounded
 * memory and arrive in order.
 * ranks: 3
 */
#include "check.h"
#include <sys/resource.h>

enum { WORDS = 512, MESSAGES = 1 << 18, ALLOWED_MIB = 256 };

int main(void) {
    start();
    long words[WORDS] = {0};
    for (double end = MPI_Wtime() + 0.5; rank == 0 && MPI_Wtime() < end;)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
    for (int source = 1; source < size; source++)
        for (long m = 0; m < MESSAGES; m++) {
            if (rank == source) {
                words[0] = words[WORDS - 1] = m;
                MPI_Send(words, WORDS, MPI_LONG, 0, 0, MPI_COMM_WORLD);
            } else if (rank == 0) {
                MPI_Recv(words, WORDS, MPI_LONG, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                CHECK(words[0] == m && words[WORDS - 1] == m);
            }
        }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    CHECK(usage.ru_maxrss >> 10 < ALLOWED_MIB);
    return finish();
}
