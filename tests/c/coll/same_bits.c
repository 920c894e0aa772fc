/* A reduction whose rounding depends on its order gives the same bits on every rank, every time.
 * ranks: 2 3 5 8
 */
#include "forms.h"
#include <math.h>

enum { REPEATS = 3 };

static void reduce(Call *call, const float *out, float *in, MPI_Op op) {
    for (call->round = 0; call->round < rounds(call); call->round++) {
        if (call->in_place) memcpy(in, out, call->count * sizeof *in);
        COLLECTIVE(call, MPI_Allreduce, MPI_Iallreduce, call->in_place ? MPI_IN_PLACE : out, in,
                   call->count, MPI_FLOAT, op);
    }
}

static void check_op(Call *call, MPI_Op op) {
    name_case(call, "allreduce", op == MPI_MAX);
    size_t bytes = call->count * sizeof(float);
    float *out = guarded(bytes), *in = guarded(bytes), *first = guarded(bytes);
    /* A maximum of NaNs and signed zeros shows even which operand was on the left. */
    const float awkward[] = {NAN, 0.0f, -0.0f, -NAN};
    for (int i = 0; i < call->count; i++) {
        int noise = pattern(i, rank * rank);
        out[i] = op == MPI_MAX ? awkward[noise % 4] : ldexpf(noise - 127.3f, noise % 23);
    }
    MPI_Comm own_side;
    MPI_Comm_split(MPI_COMM_WORLD, call->side, rank, &own_side);
    reduce(call, out, first, op);
    MPI_Bcast(first, bytes, MPI_BYTE, 0, own_side);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (repeat % size == rank) usleep(200); /* Varies who arrives last. */
        reduce(call, out, in, op);
        CHECK(memcmp(in, first, bytes) == 0);
    }
    MPI_Comm_free(&own_side);
    release(out, bytes);
    release(in, bytes);
    release(first, bytes);
}

static void check(Call *call) {
    check_op(call, MPI_SUM);
    check_op(call, MPI_MAX);
}

int main(void) {
    start();
    for_each_call(check);
    return finish();
}
