/* Ranks may describe the same data with different types and counts. */
#include "check.h"

enum { INTS = 3 << 18 };

static void large_broadcast(int root) {
    int widths[] = {1, 3, INTS, 1024}, width = widths[rank % LENGTH(widths)];
    int stride = 1 + rank % 2;
    size_t bytes = INTS * stride * sizeof(int);
    int *data = guarded(bytes);
    MPI_Datatype vector, type;
    MPI_Type_vector(width, 1, stride, MPI_INT, &vector);
    MPI_Type_create_resized(vector, 0, width * stride * sizeof(int), &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < INTS && rank == root; i++) data[i * stride] = i + root;
    MPI_Bcast(data, INTS / width, type, root, MPI_COMM_WORLD);
    for (int i = 0; i < INTS; i++) {
        CHECK_EQ(data[i * stride], i + root);
        CHECK(untouched(&data[i * stride + 1], (stride - 1) * sizeof(int)));
    }
    MPI_Type_free(&vector);
    MPI_Type_free(&type);
    release(data, bytes);
}

/* If only one side skipped the empty message, it would hang or spoil the exchange that follows. */
static void empty_type_matches_zero_count(bool sender_has_it) {
    int zeros[size], ones[size], places[size], out[size], in[size];
    for (int p = 0; p < size; p++) {
        zeros[p] = 0, ones[p] = 1, places[p] = p;
        out[p] = rank * size + p, in[p] = -1;
    }
    MPI_Datatype empty;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    if (sender_has_it)
        MPI_Alltoallv(out, ones, places, empty, in, zeros, places, MPI_INT, MPI_COMM_WORLD);
    else
        MPI_Alltoallv(out, zeros, places, MPI_INT, in, ones, places, empty, MPI_COMM_WORLD);
    for (int p = 0; p < size; p++) CHECK_EQ(in[p], -1);
    MPI_Alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, MPI_COMM_WORLD);
    for (int p = 0; p < size; p++) CHECK_EQ(in[p], p * size + rank);
    MPI_Type_free(&empty);
}

int main(void) {
    start();
    for (int root = 0; root < size; root++) large_broadcast(root);
    empty_type_matches_zero_count(true);
    empty_type_matches_zero_count(false);
    return finish();
}
