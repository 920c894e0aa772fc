/* One side of a transfer finishes while the other stays outside MPI until it has.
 * ranks: 2 3
 */
#include "check.h"

enum { SENDER, RECEIVER, TOTAL = 8 << 20, BLOCK = 64 };

/* Moves TOTAL bytes in `pieces` messages, each dense or with a gap after every block. */
static void transfer(int absent, int pieces, bool gaps, bool synchronous) {
    char posted[64], done[64];
    CASE("absent-%d-pieces-%d-gaps-%d-synchronous-%d", absent, pieces, gaps, synchronous);
    snprintf(posted, sizeof posted, "%.50s.posted", current_case);
    snprintf(done, sizeof done, "%.50s.done", current_case);

    size_t stride = gaps ? 2 * BLOCK : BLOCK, blocks = TOTAL / BLOCK, span = blocks * stride;
    char *buffer = guarded(span);
    MPI_Request *requests = malloc(pieces * sizeof *requests);
    MPI_Datatype piece;
    MPI_Type_vector(blocks / pieces, BLOCK, stride, MPI_BYTE, &piece);
    MPI_Type_commit(&piece);
    for (size_t b = 0; b < blocks && rank == SENDER; b++) fill(buffer + b * stride, BLOCK, b);

    if (rank != absent) await(posted);
    for (int i = 0; i < pieces; i++) {
        char *at = buffer + span / pieces * i;
        if (rank == RECEIVER)
            MPI_Irecv(at, 1, piece, SENDER, 0, MPI_COMM_WORLD, &requests[i]);
        else
            (synchronous ? MPI_Issend : MPI_Isend)(at, 1, piece, RECEIVER, 0, MPI_COMM_WORLD,
                                                   &requests[i]);
    }
    if (rank == absent) {
        announce(posted);
        await(done);
    }
    MPI_Waitall(pieces, requests, MPI_STATUSES_IGNORE);
    announce(done);

    for (size_t b = 0; b < blocks; b++) {
        CHECK(is_filled(buffer + b * stride, BLOCK, b));
        CHECK(untouched(buffer + b * stride + BLOCK, stride - BLOCK));
    }
    MPI_Type_free(&piece);
    free(requests);
    release(buffer, span);
}

int main(void) {
    start();
    for (int way = 0; way < 16 && rank <= RECEIVER; way++)
        transfer(way & 1, way & 2 ? 4096 : 1, way & 4, way & 8);
    /* Synchronous pieces this short take their bytes along. */
    for (int way = 0; way < 4 && rank <= RECEIVER; way++) transfer(way & 1, 8192, way & 2, true);
    return finish();
}
