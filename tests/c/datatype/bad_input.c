/* Each mistake with a datatype or an operation has its error class, and changes nothing. */
/* ranks: 1 */
#include "check.h"

static void constructors(void) {
    int four[] = {4}, negative[] = {-1}, n;
    MPI_Datatype type, named = MPI_INT, null = MPI_DATATYPE_NULL;
    CHECK_CLASS(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Type_contiguous_c(1LL << 62, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_vector(1, -1, 1, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_indexed(1, negative, four, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_indexed(1, four, NULL, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_struct(1, four, &(MPI_Aint){0}, &null, &type), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_create_subarray(1, four, four, four, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_f90_real(99, 1, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_free(&named), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_get_contents(named, 0, 0, 0, NULL, NULL, NULL), MPI_ERR_TYPE);
    MPI_Type_create_f90_integer(4, &type);
    CHECK_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);

    MPI_Type_contiguous_c(2, MPI_INT, &type);
    CHECK_CLASS(MPI_Type_get_envelope(type, &n, &n, &n, &n), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_get_contents_c(type, 0, 0, 0, 1, NULL, NULL, NULL, &null), MPI_ERR_ARG);
    MPI_Datatype stale = type;
    MPI_Type_free(&type);
    CHECK_CLASS(MPI_Type_size(stale, &n), MPI_ERR_TYPE);
}

static void packing(void) {
    int data[2] = {0}, position = 1;
    char *packed = guarded(8);
    MPI_Aint bytes;
    MPI_Datatype uncommitted;
    MPI_Type_contiguous(1, MPI_INT, &uncommitted);
    CHECK_CLASS(MPI_Pack(data, 1, uncommitted, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Pack(data, 2, MPI_INT, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Unpack(packed, 8, &position, data, 2, MPI_INT, MPI_COMM_SELF), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Pack(data, 1, MPI_INT, packed, 8, &(int){-1}, MPI_COMM_SELF), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Pack_external_size("xdr", 1, MPI_INT, &bytes), MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK(position == 1 && untouched(packed, 8) && data[0] == 0);
    release(packed, 8);
    MPI_Type_free(&uncommitted);
}

static void operations(void) {
    double a = 1, b = 2;
    MPI_Op op = MPI_SUM;
    CHECK_CLASS(MPI_Op_free(&op), MPI_ERR_OP);
    CHECK_CLASS(MPI_Op_create(NULL, 1, &op), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Reduce_local(&a, &b, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(&a, &b, 1, MPI_DOUBLE, MPI_REPLACE), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(&b, &b, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Reduce_local(MPI_IN_PLACE, &b, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    CHECK(b == 2);
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    constructors();
    packing();
    operations();
    return finish();
}
