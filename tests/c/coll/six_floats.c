/* A reduce-scatter of six floats over three ranks works for every way to share them out.
 * ranks: 3
 */
#include "check.h"

enum { TOTAL = 6 };

int main(void) {
    start();
    float out[TOTAL];
    for (int i = 0; i < TOTAL; i++) out[i] = 10 * i + rank;
    for (int a = 0; a <= TOTAL; a++)
        for (int b = 0; a + b <= TOTAL; b++) {
            int counts[] = {a, b, TOTAL - a - b}, firsts[] = {0, a, a + b};
            CASE("counts %d, %d and %d", counts[0], counts[1], counts[2]);
            float *in = guarded(counts[rank] * sizeof *in);
            MPI_Reduce_scatter(out, in, counts, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
            for (int i = 0; i < counts[rank]; i++) CHECK(in[i] == 30 * (firsts[rank] + i) + 3);
            release(in, counts[rank] * sizeof *in);
        }
    return finish();
}
