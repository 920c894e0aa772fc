/* What the library says of its ABI, and handles as integers. */
/* ranks: 1 */
#include "check.h"

static void check_value(MPI_Info info, const char *key, const char *wanted) {
    char value[16];
    int room = sizeof value, flag;
    MPI_Info_get_string(info, key, &room, value, &flag);
    CHECK(flag);
    CHECK_STR(value, wanted);
}

static void before_init(void) {
    int major, minor, is_set;
    MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
    CHECK(major == 1 && minor == 0);
#else
    CHECK(major == -1 && minor == -1);
#endif
    MPI_Info info;
    MPI_Abi_get_info(&info);
    check_value(info, "mpi_aint_size", "8");
    MPI_Info_free(&info);

    int16_t truth = -1, falsehood = -1;
    MPI_Abi_get_fortran_booleans(sizeof truth, &truth, &falsehood, &is_set);
    CHECK(is_set && truth == 1 && falsehood == 0);
}

/* As a Fortran binding of someone else's would. */
static void describe_fortran(void) {
    MPI_Info info;
    MPI_Abi_get_fortran_info(&info);
    CHECK(info == MPI_INFO_NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_integer_size", "8");
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_set(info, "mpi_integer_size", "4");
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_SUCCESS);
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_free(&info);

    int keys;
    MPI_Abi_get_fortran_info(&info);
    MPI_Info_get_nkeys(info, &keys);
    CHECK_EQ(keys, 4 + 19);
    check_value(info, "mpi_double_precision_size", "8");
    check_value(info, "mpi_integer16_supported", "true");
    MPI_Info_free(&info);
}

int main(void) {
    before_init();
    start();
    describe_fortran();
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    int number = MPI_Comm_toint(comm);
    CHECK(number < 0 || number > 4095);
    CHECK(MPI_Comm_fromint(number) == comm);
#ifndef OPEN_MPI
    CHECK_EQ(MPI_Type_toint(MPI_INT), (intptr_t)MPI_INT);
#endif
    CHECK(MPI_File_fromint(MPI_File_toint(MPI_FILE_NULL)) == MPI_FILE_NULL);
#ifndef MPI_ABI_VERSION
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm);
    MPI_Status status = {.MPI_TAG = 7}, back;
    MPI_Fint fortran[MPI_F_STATUS_SIZE];
    MPI_Status_c2f(&status, fortran);
    CHECK_EQ(fortran[MPI_F_TAG], 7);
    MPI_Status_f2c(fortran, &back);
    CHECK_EQ(back.MPI_TAG, 7);
    CHECK(MPI_UNWEIGHTED && MPI_WEIGHTS_EMPTY && MPI_UNWEIGHTED != MPI_WEIGHTS_EMPTY);
#endif
    MPI_Comm_free(&comm);
    return finish();
}
