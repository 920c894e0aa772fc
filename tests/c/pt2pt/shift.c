/* Data that is shifted round a ring, step after step, arrives whole. Crowded ranks may move between
 * CPUs meanwhile, which must leave their affinity masks as they were.
 * ranks: 2 5 8
 */
#include "check.h"
#include <sched.h>

enum { STEPS = 3000, LONGEST = 20000 };

int main(void) {
    static const int lengths[] = {0, 8, 20, 21, 256, 257, 4096, 1, 1, 1, 1, 1, LONGEST};
    static unsigned char out[LONGEST], in[LONGEST];
    cpu_set_t before, after;
    start();
    CHECK(!sched_getaffinity(0, sizeof before, &before));
    for (int stride = 1; stride <= 2; stride++)
        for (int step = 0; step < STEPS; step++) {
            int to = (rank + stride) % size, from = (rank + 2 * size - stride) % size;
            int length = lengths[step / 3 % LENGTH(lengths)];
            MPI_Status status;
            CASE("stride %d, step %d", stride, step);
            fill(out, length, step + rank);
            MPI_Sendrecv(out, length, MPI_BYTE, to, 0, in, LONGEST, MPI_BYTE, from, 0,
                         MPI_COMM_WORLD, &status);
            CHECK_EQ(count_of(&status, MPI_BYTE), length);
            CHECK(is_filled(in, length, step + from));
            CHECK(!sched_getaffinity(0, sizeof after, &after) && CPU_EQUAL(&before, &after));
        }
    return finish();
}
