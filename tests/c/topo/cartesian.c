/* ranks: 1 2 6 7 */
#include "check.h"

static void dims_are_balanced(void) {
    int dims[3] = {0, 3, 0};
    MPI_Dims_create(72, 3, dims);
    CHECK(dims[0] == 6 && dims[1] == 3 && dims[2] == 4);
    int impossible[2] = {0, 5};
    CHECK_CLASS(MPI_Dims_create(72, 2, impossible), MPI_ERR_DIMS);
    CHECK_EQ(impossible[0], 0);
}

static void queries_agree(MPI_Comm grid, int rows, int columns) {
    int kind, ndims, dims[2], periods[2], at[2], found, source, dest;
    MPI_Topo_test(grid, &kind);
    CHECK_EQ(kind, MPI_CART);
    MPI_Cartdim_get(grid, &ndims);
    CHECK_EQ(ndims, 2);
    dims[1] = periods[1] = at[1] = -1;
    CHECK_EQ(MPI_Cart_get(grid, 1, dims, periods, at), MPI_SUCCESS);
    CHECK(dims[0] == rows && at[0] == rank / columns && dims[1] + periods[1] + at[1] == -3);
    MPI_Cart_get(grid, 2, dims, periods, at);
    CHECK(dims[0] == rows && dims[1] == columns && !periods[0] && periods[1] == 1);
    CHECK(at[0] == rank / columns && at[1] == rank % columns);
    MPI_Cart_rank(grid, (int[]){at[0], at[1] - 5 * columns}, &found);
    CHECK_EQ(found, rank);
    MPI_Cart_shift(grid, 0, 1, &source, &dest);
    CHECK_EQ(source, at[0] > 0 ? rank - columns : MPI_PROC_NULL);
    CHECK_EQ(dest, at[0] + 1 < rows ? rank + columns : MPI_PROC_NULL);
    MPI_Cart_shift(grid, 1, -1 - columns, &source, &dest);
    CHECK_EQ(source, at[0] * columns + (at[1] + 1) % columns);
    MPI_Cart_coords(grid, rows * columns - 1, 2, at);
    CHECK(at[0] == rows - 1 && at[1] == columns - 1);

    CHECK_CLASS(MPI_Cart_rank(grid, (int[]){rows, 0}, &found), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_coords(grid, rows * columns, 2, at), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Cart_coords(grid, 0, 1, at), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_shift(grid, 2, 1, &source, &dest), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Graphdims_get(grid, &source, &dest), MPI_ERR_TOPOLOGY);
}

static void subgrids_hold_their_line(MPI_Comm grid, int rows, int columns) {
    for (int keep = 0; keep < 4; keep++) {
        int remain[2] = {keep & 2, keep & 1}, members[7], ndims;
        int height = remain[0] ? rows : 1, width = remain[1] ? columns : 1;
        MPI_Comm sub;
        MPI_Cart_sub(grid, remain, &sub);
        MPI_Cartdim_get(sub, &ndims);
        CHECK_EQ(ndims, !!remain[0] + !!remain[1]);
        CHECK_EQ(size_of(sub), height * width);
        MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, sub);
        for (int i = 0; i < height * width; i++)
            CHECK_EQ(members[i], (remain[0] ? i / width : rank / columns) * columns +
                                     (remain[1] ? i % width : rank % columns));
        MPI_Comm_free(&sub);
    }
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    dims_are_balanced();

    int rows = size > 1 ? 2 : 1, columns = size / rows, periods[2] = {0, 7}, place, kind;
    MPI_Comm grid, copy;
    CHECK_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){size, 2}, periods, 0, &grid), MPI_ERR_ARG);
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){rows, columns}, periods, 1, &grid);
    MPI_Cart_map(MPI_COMM_WORLD, 2, (int[]){rows, columns}, periods, &place);
    CHECK_EQ(place, rank < rows * columns ? rank : MPI_UNDEFINED);
    CHECK_EQ(grid == MPI_COMM_NULL, place == MPI_UNDEFINED);
    MPI_Topo_test(MPI_COMM_WORLD, &kind);
    CHECK_EQ(kind, MPI_UNDEFINED);
    if (grid != MPI_COMM_NULL) {
        MPI_Comm_dup(grid, &copy);
        MPI_Comm_free(&grid);
        queries_agree(copy, rows, columns);
        subgrids_hold_their_line(copy, rows, columns);
        MPI_Comm_free(&copy);
    }
    return finish();
}
