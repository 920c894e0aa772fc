/* Each constructor gives the bounds, contents and data that the standard's type map says.
 * ranks: 1 2
 */
#include "check.h"

#define INTS(...) ((const int[]){__VA_ARGS__})
#define BYTES(...) ((const MPI_Aint[]){__VA_ARGS__})

/* Every type here is made of ints, so a map is a list of indices, which may be negative. */
typedef struct {
    int lb, extent, length;
    const int *map;
} Shape;
#define SHAPE(lb, extent, ...) (Shape){lb, extent, LENGTH(INTS(__VA_ARGS__)), INTS(__VA_ARGS__)}

enum { INT = sizeof(int), MARGIN = 64 };

static void check_bounds(MPI_Datatype type, Shape shape) {
    int first = shape.map[0], last = first, bytes;
    for (int i = 0; i < shape.length; i++) {
        if (shape.map[i] < first) first = shape.map[i];
        if (shape.map[i] > last) last = shape.map[i];
    }
    MPI_Aint lb, extent;
    MPI_Type_size(type, &bytes);
    CHECK_EQ(bytes, shape.length * INT);
    MPI_Type_get_extent(type, &lb, &extent);
    CHECK_EQ(lb, shape.lb * INT);
    CHECK_EQ(extent, shape.extent * INT);
    MPI_Type_get_true_extent(type, &lb, &extent);
    CHECK_EQ(lb, first * INT);
    CHECK_EQ(extent, (last - first + 1) * INT);
}

enum Way { PACK, GATHERING_SEND, UNPACK, SCATTERING_RECEIVE, BOTH_ENDS, WAYS };

static void check_data(MPI_Datatype type, Shape shape, int count, enum Way way) {
    int span = count * shape.extent + 2 * MARGIN, total = count * shape.length, position = 0;
    int *out = guarded(span * INT), *in = guarded(span * INT), *wanted = guarded(span * INT);
    int *packed = guarded(total * INT), *stream = guarded(total * INT);
    for (int i = 0; i < span; i++) out[i] = i;
    for (int i = 0; i < total; i++) {
        int index = MARGIN + i / shape.length * shape.extent + shape.map[i % shape.length];
        packed[i] = wanted[index] = index;
    }
#define SWAP(from, from_count, from_type, to, to_count, to_type)                        \
    MPI_Sendrecv(from, from_count, from_type, (rank + 1) % size, 0, to, to_count, to_type, \
                 MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    if (way == PACK)
        MPI_Pack(out + MARGIN, count, type, stream, total * INT, &position, MPI_COMM_WORLD);
    if (way == UNPACK)
        MPI_Unpack(packed, total * INT, &position, in + MARGIN, count, type, MPI_COMM_WORLD);
    if (way == GATHERING_SEND) SWAP(out + MARGIN, count, type, stream, total, MPI_INT);
    if (way == SCATTERING_RECEIVE) SWAP(packed, total, MPI_INT, in + MARGIN, count, type);
    if (way == BOTH_ENDS) SWAP(out + MARGIN, count, type, in + MARGIN, count, type);

    CHECK_EQ(position, way == PACK || way == UNPACK ? total * INT : 0);
    CHECK(way < UNPACK ? !memcmp(stream, packed, total * INT) : !memcmp(in, wanted, span * INT));
    release(out, span * INT), release(in, span * INT), release(wanted, span * INT);
    release(packed, total * INT), release(stream, total * INT);
}

/* `integers` are the constructor's int arguments, in order. */
static void check_contents(MPI_Datatype type, int combiner, const int *integers, int length) {
    int integer_count, address_count, type_count, found, found_integers[32];
    MPI_Aint addresses[8];
    MPI_Datatype types[8];
    MPI_Type_get_envelope(type, &integer_count, &address_count, &type_count, &found);
    CHECK_EQ(found, combiner);
    CHECK_EQ(integer_count, length);
    MPI_Type_get_contents(type, integer_count, address_count, type_count, found_integers, addresses,
                          types);
    for (int i = 0; i < length; i++) CHECK_EQ(found_integers[i], integers[i]);
    for (int i = 0; i < type_count; i++)
        if (types[i] != MPI_INT) MPI_Type_free(&types[i]);
}

static void check(MPI_Datatype type, const char *name, Shape shape) {
    static const int counts[] = {0, 1, 3, 30011};
    CASE("%s", name);
    check_bounds(type, shape);
    MPI_Type_commit(&type);
    for (int c = 0; c < LENGTH(counts); c++)
        for (enum Way way = 0; way < WAYS; way++) {
            CASE("%d of %s, way %d", counts[c], name, way);
            check_data(type, shape, counts[c], way);
        }
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);
}

/* Checks `type`, and that it remembers the constructor's integers. */
#define CHECK_TYPE(COMBINER, shape, ...)                                               \
    (CASE(#COMBINER), check_contents(type, MPI_COMBINER_##COMBINER, INTS(0, __VA_ARGS__) + 1, \
                                     LENGTH(INTS(0, __VA_ARGS__)) - 1),                \
     check(type, #COMBINER, shape))

static void flat_types(void) {
    MPI_Datatype type;
    MPI_Type_dup(MPI_INT, &type);
    CHECK_TYPE(DUP, SHAPE(0, 1, 0), );
    MPI_Type_contiguous(3, MPI_INT, &type);
    CHECK_TYPE(CONTIGUOUS, SHAPE(0, 3, 0, 1, 2), 3);
    MPI_Type_vector(3, 2, 4, MPI_INT, &type);
    CHECK_TYPE(VECTOR, SHAPE(0, 10, 0, 1, 4, 5, 8, 9), 3, 2, 4);
    MPI_Type_vector(3, 1, -2, MPI_INT, &type);
    CHECK_TYPE(VECTOR, SHAPE(-4, 5, 0, -2, -4), 3, 1, -2);
    MPI_Type_create_hvector(2, 3, 5 * INT, MPI_INT, &type);
    CHECK_TYPE(HVECTOR, SHAPE(0, 8, 0, 1, 2, 5, 6, 7), 2, 3);
    MPI_Type_indexed(3, INTS(2, 0, 1), INTS(4, 20, 1), MPI_INT, &type);
    CHECK_TYPE(INDEXED, SHAPE(1, 5, 4, 5, 1), 3, 2, 0, 1, 4, 20, 1);
    MPI_Type_create_hindexed(2, INTS(1, 2), BYTES(3 * INT, -2 * INT), MPI_INT, &type);
    CHECK_TYPE(HINDEXED, SHAPE(-2, 6, 3, -2, -1), 2, 1, 2);
    MPI_Type_create_indexed_block(2, 2, INTS(5, 0), MPI_INT, &type);
    CHECK_TYPE(INDEXED_BLOCK, SHAPE(0, 7, 5, 6, 0, 1), 2, 2, 5, 0);
    MPI_Type_create_hindexed_block(2, 1, BYTES(INT, 4 * INT), MPI_INT, &type);
    CHECK_TYPE(HINDEXED_BLOCK, SHAPE(1, 4, 1, 4), 2, 1);
    MPI_Type_create_resized(MPI_INT, -INT, 3 * INT, &type);
    CHECK_TYPE(RESIZED, SHAPE(-1, 3, 0), );
}

static void array_types(void) {
    enum { C = MPI_ORDER_C, F = MPI_ORDER_FORTRAN, DEFAULT = MPI_DISTRIBUTE_DFLT_DARG };
    enum { BLOCK = MPI_DISTRIBUTE_BLOCK, CYCLIC = MPI_DISTRIBUTE_CYCLIC };
    MPI_Datatype type;
    MPI_Type_create_subarray(2, INTS(3, 4), INTS(2, 2), INTS(1, 1), C, MPI_INT, &type);
    CHECK_TYPE(SUBARRAY, SHAPE(0, 12, 5, 6, 9, 10), 2, 3, 4, 2, 2, 1, 1, C);
    MPI_Type_create_subarray(2, INTS(3, 4), INTS(2, 2), INTS(1, 1), F, MPI_INT, &type);
    CHECK_TYPE(SUBARRAY, SHAPE(0, 12, 4, 5, 7, 8), 2, 3, 4, 2, 2, 1, 1, F);
    /* Process (1, 0) of a 2 x 2 grid has row 2, and columns 0, 1 and 4. */
    MPI_Type_create_darray(4, 2, 2, INTS(3, 5), INTS(BLOCK, CYCLIC), INTS(DEFAULT, 2), INTS(2, 2), C,
                           MPI_INT, &type);
    CHECK_TYPE(DARRAY, SHAPE(0, 15, 10, 11, 14), 4, 2, 2, 3, 5, BLOCK, CYCLIC, DEFAULT, 2, 2, 2, C);
}

/* The inner types are freed before the outer ones are used. */
static void nested_types(void) {
    MPI_Datatype pair, wide, type;
    MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
    MPI_Type_create_struct(2, INTS(2, 1), BYTES(2 * INT, 0), (MPI_Datatype[]){pair, MPI_INT}, &type);
    MPI_Type_create_resized(pair, -INT, 5 * INT, &wide);
    MPI_Type_free(&pair);
    CHECK_TYPE(STRUCT, SHAPE(0, 8, 2, 4, 5, 7, 0), 2, 2, 1);
    MPI_Type_vector(2, 1, 2, wide, &type);
    MPI_Type_free(&wide);
    CHECK_TYPE(VECTOR, SHAPE(-1, 15, 0, 2, 10, 12), 2, 1, 2);
}

int main(void) {
    start();
    flat_types();
    array_types();
    nested_types();
    return finish();
}
