/* Packing, external32, and counting the elements of a status. */
/* ranks: 1 */
#include "check.h"

static void scattered_variables_pack_from_bottom(void) {
    static double far = 2.5;
    long near = -2;
    int lengths[] = {1, 1}, position = 3, bytes;
    MPI_Aint addresses[2], external = 0;
    MPI_Datatype members[] = {MPI_LONG, MPI_DOUBLE}, type;
    MPI_Get_address(&near, &addresses[0]);
    MPI_Get_address(&far, &addresses[1]);
    MPI_Type_create_struct(2, lengths, addresses, members, &type);
    MPI_Type_commit(&type);
    MPI_Pack_size(1, type, MPI_COMM_WORLD, &bytes);
    CHECK_EQ(bytes, 16);

    char *packed = guarded(19);
    MPI_Pack(MPI_BOTTOM, 1, type, packed, 19, &position, MPI_COMM_WORLD);
    CHECK(position == 19 && untouched(packed, 3));
    near = far = 0;
    position = 3;
    MPI_Unpack(packed, 19, &position, MPI_BOTTOM, 1, type, MPI_COMM_WORLD);
    CHECK(position == 19 && near == -2 && far == 2.5);

    MPI_Pack_external("external32", MPI_BOTTOM, 1, type, packed, 12, &external);
    CHECK(external == 12 && !memcmp(packed, "\xff\xff\xff\xfe\x40\x04\0\0\0\0\0\0", 12));
    near = far = external = 0;
    MPI_Unpack_external("external32", packed, 12, &external, MPI_BOTTOM, 1, type);
    CHECK(external == 12 && near == -2 && far == 2.5);
    release(packed, 19);
    MPI_Type_free(&type);
}

static void elements_are_counted_past_an_int(void) {
    MPI_Status status = {0};
    MPI_Count large;
    int small;
    MPI_Status_set_elements(&status, MPI_DOUBLE_INT, 3);
    CHECK_EQ(count_of(&status, MPI_BYTE), 20);
    CHECK_EQ(count_of(&status, MPI_DOUBLE_INT), MPI_UNDEFINED);
    MPI_Get_elements(&status, MPI_DOUBLE_INT, &small);
    CHECK_EQ(small, 3);
    MPI_Status_set_elements_c(&status, MPI_INT, 1LL << 35);
    MPI_Get_elements(&status, MPI_INT, &small);
    MPI_Get_count_c(&status, MPI_2INT, &large);
    CHECK(small == MPI_UNDEFINED && large == 1LL << 34);
}

int main(void) {
    start();
    scattered_variables_pack_from_bottom();
    elements_are_counted_past_an_int();
    return finish();
}
