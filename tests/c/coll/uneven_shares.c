/* In a reduce-scatter between two groups, one may share its result out evenly and the other not. */
/* ranks: 4 */
#include "check.h"

int main(void) {
    start();
    MPI_Comm inter = split_world_at(2);
    const int counts[2][2] = {{2, 2}, {1, 3}}, *own = counts[rank / 2];
    int input[4] = {1, 2, 3, 4}, output[3];
    MPI_Reduce_scatter(input, output, own, MPI_INT, MPI_SUM, inter);
    for (int i = 0; i < own[rank % 2]; i++) CHECK_EQ(output[i], 2 * input[rank % 2 * own[0] + i]);
    MPI_Comm_free(&inter);
    return finish();
}
