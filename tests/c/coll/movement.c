/* Every collective that moves data delivers exactly its blocks, and writes nowhere else.
 * Arguments that the standard calls ignored are null throughout.
 * ranks: 1 2 3 5 8
 */
#include "forms.h"

enum Name {
    BCAST, GATHER, GATHERV, SCATTER, SCATTERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW
};

static const struct Kind {
    const char *name;
    bool from_root, to_root;
    /* Whether the send buffer, and the receive buffer, has a block for each peer. */
    bool scatters, gathers;
    bool uneven;
} KINDS[] = {
    [BCAST] = {"bcast", .from_root = true},
    [GATHER] = {"gather", .to_root = true, .gathers = true},
    [GATHERV] = {"gatherv", .to_root = true, .gathers = true, .uneven = true},
    [SCATTER] = {"scatter", .from_root = true, .scatters = true},
    [SCATTERV] = {"scatterv", .from_root = true, .scatters = true, .uneven = true},
    [ALLGATHER] = {"allgather", .gathers = true},
    [ALLGATHERV] = {"allgatherv", .gathers = true, .uneven = true},
    [ALLTOALL] = {"alltoall", .scatters = true, .gathers = true},
    [ALLTOALLV] = {"alltoallv", .scatters = true, .gathers = true, .uneven = true},
    [ALLTOALLW] = {"alltoallw", .scatters = true, .gathers = true, .uneven = true},
};

/* The arguments that describe one buffer of ints. */
typedef struct {
    void *data;
    size_t bytes;
    int stride, blocks, count, *counts, *places, *byte_places;
    MPI_Datatype type, *types;
} Buffer;

static MPI_Datatype type_of_stride[3];

static Buffer ignored(void *data) { return (Buffer){data, .type = MPI_DATATYPE_NULL}; }

/* Uneven blocks lie in reverse order, with a gap after each, and some are empty. */
static Buffer allocate(const struct Kind *kind, const Call *call, bool sends, int stride) {
    bool per_peer = sends ? kind->scatters : kind->gathers;
    bool mine_counts = sends ? kind->gathers : kind->scatters;
    Buffer buffer = {.stride = stride, .blocks = per_peer ? call->peers : 1};
    buffer.type = type_of_stride[stride];
    buffer.counts = calloc(3 * MOST_RANKS, sizeof(int));
    buffer.places = buffer.counts + MOST_RANKS;
    buffer.byte_places = buffer.places + MOST_RANKS;
    buffer.types = calloc(MOST_RANKS, sizeof(MPI_Datatype));
    int end = 0;
    for (int step = 0; step < buffer.blocks; step++) {
        int block = kind->uneven ? buffer.blocks - 1 - step : step;
        int share = kind->uneven ? (block + mine_counts * call->me + 1) % 3 : 1;
        buffer.count = buffer.counts[block] = call->count * share;
        buffer.places[block] = end;
        buffer.byte_places[block] = end * stride * sizeof(int);
        buffer.types[block] = buffer.type;
        end += buffer.count + kind->uneven;
    }
    buffer.bytes = end * stride * sizeof(int);
    buffer.data = guarded(buffer.bytes);
    return buffer;
}

static void discard(Buffer *buffer) {
    if (buffer->blocks) release(buffer->data, buffer->bytes);
    free(buffer->counts);
    free(buffer->types);
}

/* Writes into `block` of `buffer` what `from` on `side` has for `to`. */
static void write_block(const struct Kind *kind, const Call *call, Buffer *buffer, int block,
                        int side, int from, int to) {
    int *first = (int *)buffer->data + buffer->places[block] * buffer->stride;
    int label = ((side * 2 + call->round) * MOST_RANKS + from) * MOST_RANKS + kind->scatters * to;
    for (int i = 0; i < buffer->counts[block]; i++) first[i * buffer->stride] = label << 20 | i;
}

static void invoke(enum Name name, Call *call, Buffer *s, Buffer *r) {
    int root = root_argument(call);
    Buffer *one = is_root(call) ? s : r;
#define EVEN(b) (b)->data, (b)->count, (b)->type
#define UNEVEN(b) (b)->data, (b)->counts, (b)->places, (b)->type
#define TYPED(b) (b)->data, (b)->counts, (b)->byte_places, (b)->types
#define ON(NAME, ...) case NAME: COLLECTIVE(call, __VA_ARGS__); break
    switch (name) {
        ON(BCAST, MPI_Bcast, MPI_Ibcast, EVEN(one), root);
        ON(GATHER, MPI_Gather, MPI_Igather, EVEN(s), EVEN(r), root);
        ON(GATHERV, MPI_Gatherv, MPI_Igatherv, EVEN(s), UNEVEN(r), root);
        ON(SCATTER, MPI_Scatter, MPI_Iscatter, EVEN(s), EVEN(r), root);
        ON(SCATTERV, MPI_Scatterv, MPI_Iscatterv, UNEVEN(s), EVEN(r), root);
        ON(ALLGATHER, MPI_Allgather, MPI_Iallgather, EVEN(s), EVEN(r));
        ON(ALLGATHERV, MPI_Allgatherv, MPI_Iallgatherv, EVEN(s), UNEVEN(r));
        ON(ALLTOALL, MPI_Alltoall, MPI_Ialltoall, EVEN(s), EVEN(r));
        ON(ALLTOALLV, MPI_Alltoallv, MPI_Ialltoallv, UNEVEN(s), UNEVEN(r));
        ON(ALLTOALLW, MPI_Alltoallw, MPI_Ialltoallw, TYPED(s), TYPED(r));
    }
}

/* The low bits of `gaps` spread out the send buffer and the receive buffer. */
static void check(enum Name name, Call *call, int gaps) {
    const struct Kind *kind = &KINDS[name];
    bool sends = kind->from_root ? is_root(call) : !kind->to_root || faces_root(call);
    bool receives = kind->to_root ? is_root(call) : !kind->from_root || faces_root(call);
    bool in_place = (call->in_place || name == BCAST) && sends && receives;
    Buffer out = ignored(in_place ? MPI_IN_PLACE : NULL), in = out, wanted = ignored(NULL);
    if (sends && !(in_place && kind->gathers)) out = allocate(kind, call, true, 1 + gaps % 2);
    if (receives && !(in_place && !kind->gathers)) {
        in = allocate(kind, call, false, 1 + gaps / 2);
        wanted = allocate(kind, call, false, in.stride);
    }
    for (call->round = 0; call->round < rounds(call); call->round++) {
        name_case(call, kind->name, gaps);
        for (int to = 0; to < out.blocks; to++)
            write_block(kind, call, &out, to, call->side, call->me, to);
        for (int block = 0; block < in.blocks; block++) {
            int from = kind->gathers ? block : call->root;
            write_block(kind, call, &wanted, block, call->peer_side, from, call->me);
            if (in_place && (kind->scatters || block == call->me))
                write_block(kind, call, &in, block, call->side, call->me, block);
        }
        invoke(name, call, &out, &in);
        CHECK(!in.blocks || memcmp(in.data, wanted.data, in.bytes) == 0);
    }
    discard(&out);
    discard(&in);
    discard(&wanted);
}

static void check_all(Call *call) {
    for (int name = 0; name < LENGTH(KINDS); name++)
        for (int gaps = 0; gaps < 4; gaps += call->count > 1000 ? 3 : 1) check(name, call, gaps);
}

int main(void) {
    start();
    type_of_stride[1] = MPI_INT;
    type_of_stride[2] = spread(MPI_INT, 2);
    for_each_call(check_all);
    MPI_Type_free(&type_of_stride[2]);
    return finish();
}
