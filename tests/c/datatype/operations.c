/* Local reductions, with arithmetic checked against the C compiler's. */
/* ranks: 1 */
#include "check.h"
#include <complex.h>

static MPI_Datatype expected_type;

static void subtract(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(*type == expected_type);
    for (int i = 0; i < *count; i++) ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}

static void subtract_large(void *in, void *inout, MPI_Count *count, MPI_Datatype *type) {
    CHECK_EQ(*count, 2);
    subtract(in, inout, &(int){2}, type);
}

static void check_subtraction(MPI_Op op) {
    int in[] = {10, 20}, inout[] = {1, 2}, commutes;
    MPI_Op_commutative(op, &commutes);
    MPI_Reduce_local(in, inout, 2, expected_type, op);
    CHECK(!commutes && inout[0] == 9 && inout[1] == 18);
    MPI_Op_free(&op);
    CHECK(op == MPI_OP_NULL);
}

int main(void) {
    start();
    MPI_Op op;
    expected_type = MPI_INT;
    MPI_Op_create(subtract, 0, &op);
    check_subtraction(op);
    MPI_Type_dup(MPI_INT, &expected_type);
    MPI_Op_create_c(subtract_large, 0, &op);
    check_subtraction(op);
    MPI_Type_free(&expected_type);

    long double complex a = 1 + 0x1p-60L + 2 * I, b = 3 - I, product = a * b;
    MPI_Reduce_local(&a, &b, 1, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD);
    CHECK(b == product);

    struct { double value; int index, other; } in[] = {{1, 7, 0}, {2, 1, 0}},
                                               best[] = {{0, 0, 5}, {2, 4, 6}};
    MPI_Reduce_local(in, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC);
    CHECK(best[0].value == 1 && best[0].index == 7 && best[1].index == 1);
    CHECK(best[0].other == 5 && best[1].other == 6);
    return finish();
}
