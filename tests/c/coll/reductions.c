/* Every reducing collective combines its ranks in order, and writes nowhere else.
 * ranks: 1 2 3 5 8
 */
#include "forms.h"

enum Name { REDUCE, ALLREDUCE, SCATTER_BLOCK, SCATTER, SCAN, EXSCAN, NAMES };
static const char *const LABELS[] = {"reduce", "allreduce", "reduce_scatter_block",
                                     "reduce_scatter", "scan", "exscan"};

static uint64_t add(uint64_t left, uint64_t right) { return left + right; }

/* Composes the maps x -> ax + b kept in each half: associative, but not commutative. */
static uint64_t compose(uint64_t left, uint64_t right) {
    uint32_t a = left >> 32, b = left, c = right >> 32, d = right;
    return (uint64_t)(a * c) << 32 | (a * d + b);
}

static struct Variant {
    uint64_t (*combine)(uint64_t, uint64_t);
    int stride;
    MPI_Datatype type;
    MPI_Op op;
} variants[4];
static const struct Variant *variant;

static void user_function(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(*type == variant->type);
    uint64_t *left = in, *right = inout;
    for (int i = 0; i < *count * variant->stride; i += variant->stride)
        right[i] = variant->combine(left[i], right[i]);
}

static uint64_t operand(const Call *call, int side, int from, int index) {
    uint64_t label = ((uint64_t)index * 4 + side * 2 + call->round) * MOST_RANKS + from + 1;
    return label * 0x9e3779b97f4a7c15 | 1ull << 32;
}

/* The elements that go in, the part of the result that is ours, and how many ranks make it. */
typedef struct {
    int total, first, count, contributors, counts[MOST_RANKS];
    bool sends, receives;
} Share;

static Share share_of(enum Name name, const Call *call) {
    Share share = {call->count, 0, call->count, call->peers, {0}, true, true};
    if (name == REDUCE) {
        share.sends = faces_root(call);
        share.receives = is_root(call);
    } else if (name == SCAN || name == EXSCAN) {
        share.contributors = call->me + (name == SCAN);
    } else if (name == SCATTER_BLOCK || name == SCATTER) {
        /* Both sides of an intercommunicator must bring the same total. */
        int block = call->count * (call->inter ? call->peers : 1);
        share.total = block * call->members;
        for (int r = 0; r < call->members; r++) share.counts[r] = block;
        /* Uneven: rank 0 gives its whole block to the last rank. */
        if (name == SCATTER) share.counts[0] -= block, share.counts[call->members - 1] += block;
        for (int r = 0; r < call->me; r++) share.first += share.counts[r];
        share.count = share.counts[call->me];
    }
    return share;
}

static void invoke(enum Name name, Call *call, const Share *share, void *out, void *in) {
    int count = share->count;
#define ON(NAME, ...) case NAME: COLLECTIVE(call, __VA_ARGS__); break
#define HOW variant->type, variant->op
    switch (name) {
        ON(REDUCE, MPI_Reduce, MPI_Ireduce, out, in, count, HOW, root_argument(call));
        ON(ALLREDUCE, MPI_Allreduce, MPI_Iallreduce, out, in, count, HOW);
        ON(SCATTER_BLOCK, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out, in, count, HOW);
        ON(SCATTER, MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, share->counts, HOW);
        ON(SCAN, MPI_Scan, MPI_Iscan, out, in, count, HOW);
        ON(EXSCAN, MPI_Exscan, MPI_Iexscan, out, in, count, HOW);
    default:
        CHECK(false);
    }
}

static void check_result(const Call *call, const Share *share, const uint64_t *in) {
    for (int i = 0; i < share->count; i++, in += variant->stride) {
        uint64_t wanted = operand(call, call->peer_side, 0, share->first + i);
        for (int r = 1; r < share->contributors; r++)
            wanted = variant->combine(wanted, operand(call, call->peer_side, r, share->first + i));
        CHECK_EQ(*in, wanted);
        CHECK(untouched(in + 1, (variant->stride - 1) * sizeof *in));
    }
}

static void check(enum Name name, Call *call) {
    Share share = share_of(name, call);
    bool in_place = call->in_place && share.receives;
    int stride = variant->stride;
    size_t out_bytes = share.total * stride * sizeof(uint64_t);
    size_t in_bytes = in_place ? out_bytes : share.count * stride * sizeof(uint64_t);
    uint64_t *out = guarded(out_bytes), *in = guarded(in_bytes), *operands = in_place ? in : out;
    for (call->round = 0; call->round < rounds(call); call->round++) {
        name_case(call, LABELS[name], variant - variants);
        for (int i = 0; i < share.total; i++)
            operands[i * stride] = operand(call, call->side, call->me, i);
        invoke(name, call, &share, in_place ? MPI_IN_PLACE : share.sends ? out : NULL,
               share.receives ? in : NULL);
        if (share.receives && share.contributors > 0) check_result(call, &share, in);
        for (int i = 0; i < share.total && !in_place; i++)
            CHECK_EQ(out[i * stride], operand(call, call->side, call->me, i));
    }
    release(out, out_bytes);
    release(in, in_bytes);
}

static void check_all(Call *call) {
    for (variant = variants; variant < variants + LENGTH(variants); variant++)
        for (enum Name name = 0; name < (call->inter ? SCAN : NAMES); name++) {
            bool multiplies_count = name == SCATTER_BLOCK || name == SCATTER;
            if (!multiplies_count || call->count * size < 100000) check(name, call);
        }
}

int main(void) {
    start();
    MPI_Op commutative, ordered;
    MPI_Op_create(user_function, true, &commutative);
    MPI_Op_create(user_function, false, &ordered);
    MPI_Datatype gapped = spread(MPI_UINT64_T, 2);
    variants[0] = (struct Variant){add, 1, MPI_UINT64_T, MPI_SUM};
    variants[1] = (struct Variant){add, 2, gapped, commutative};
    variants[2] = (struct Variant){compose, 1, MPI_UINT64_T, ordered};
    variants[3] = (struct Variant){compose, 2, gapped, ordered};
    for_each_call(check_all);
    MPI_Type_free(&gapped);
    MPI_Op_free(&commutative);
    MPI_Op_free(&ordered);
    return finish();
}
