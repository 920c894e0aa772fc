/* The large-count calls on datatypes keep numbers that need more than 32 bits. */
/* ranks: 1 */
#include "check.h"

static const MPI_Count BIG = (1LL << 32) + 5;

/* Checks a type of bytes, and frees it. */
static void measures(MPI_Datatype type, MPI_Count bytes, MPI_Count start, MPI_Count span) {
    MPI_Count found, bounds[3][2];
    MPI_Status status;
    MPI_Type_commit(&type);
    MPI_Type_size_x(type, &found);
    CHECK_EQ(found, bytes);
    MPI_Type_get_extent_x(type, &bounds[0][0], &bounds[0][1]);
    MPI_Type_get_true_extent_x(type, &bounds[1][0], &bounds[1][1]);
    MPI_Type_get_true_extent_c(type, &bounds[2][0], &bounds[2][1]);
    for (int i = 0; i < 3; i++) CHECK(bounds[i][0] == start && bounds[i][1] == span);
    MPI_Pack_size_c(2, type, MPI_COMM_WORLD, &found);
    CHECK_EQ(found, 2 * bytes);
    MPI_Pack_external_size_c("external32", 2, type, &found);
    CHECK_EQ(found, 2 * bytes);
    MPI_Status_set_elements_x(&status, MPI_BYTE, BIG);
    MPI_Get_elements_c(&status, type, &found);
    CHECK_EQ(found, BIG);
    MPI_Get_elements_x(&status, MPI_BYTE, &found);
    CHECK_EQ(found, BIG);
    MPI_Type_free(&type);
}

static void constructors(void) {
    MPI_Datatype type;
    MPI_Count lengths[] = {BIG, 1}, places[] = {BIG, 3 * BIG};
    MPI_Type_vector_c(2, BIG, 2 * BIG, MPI_BYTE, &type);
    measures(type, 2 * BIG, 0, 3 * BIG);
    MPI_Type_indexed_c(2, lengths, places, MPI_BYTE, &type);
    measures(type, BIG + 1, BIG, 2 * BIG + 1);
    MPI_Type_create_hindexed_c(2, lengths, places, MPI_BYTE, &type);
    measures(type, BIG + 1, BIG, 2 * BIG + 1);
    MPI_Type_create_hindexed_block_c(2, BIG, places, MPI_BYTE, &type);
    measures(type, 2 * BIG, BIG, 3 * BIG);
}

static void packing(void) {
    int out[] = {1, 2}, in[2] = {0};
    unsigned char packed[16];
    MPI_Count end = 0, position = 0;
    MPI_Pack_c(out, 2, MPI_INT, packed, sizeof packed, &end, MPI_COMM_WORLD);
    MPI_Pack_external_c("external32", out, 2, MPI_INT, packed, sizeof packed, &end);
    CHECK(end == 16 && !memcmp(packed + 8, "\0\0\0\1\0\0\0\2", 8));
    MPI_Unpack_c(packed, end, &position, in, 2, MPI_INT, MPI_COMM_WORLD);
    MPI_Reduce_local_c(out, in, 2, MPI_INT, MPI_SUM);
    CHECK(in[0] == 2 && in[1] == 4);
    MPI_Unpack_external_c("external32", packed, end, &position, in, 2, MPI_INT);
    CHECK(in[0] == 1 && in[1] == 2 && position == end);
}

int main(void) {
    start();
    constructors();
    packing();
    return finish();
}
