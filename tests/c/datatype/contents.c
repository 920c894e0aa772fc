/* Every constructor gives its arguments back, in the ordinary and the large-count form. */
/* ranks: 1 */
#include "check.h"

/* A list of numbers, with its length first. */
#define LIST(...) (long long[]){LENGTH(((long long[]){__VA_ARGS__})), __VA_ARGS__}
#define NONE (long long[]){0}

static void check_contents(MPI_Datatype type, int combiner, const long long *ints,
                           const long long *aints, const long long *counts, int old_types) {
    MPI_Count ni, na, nc, nt, found_counts[20];
    MPI_Aint found_aints[20];
    MPI_Datatype found_types[2];
    int found_combiner, found_ints[20], n[3];
    CASE("combiner %d with %lld large counts", combiner, counts[0]);
    MPI_Type_get_envelope_c(type, &ni, &na, &nc, &nt, &found_combiner);
    CHECK(found_combiner == combiner && ni == ints[0] && na == aints[0] && nc == counts[0]);
    CHECK_EQ(nt, old_types);
    if (nc == 0) {
        MPI_Type_get_envelope(type, &n[0], &n[1], &n[2], &found_combiner);
        CHECK(n[0] == ni && n[1] == na && n[2] == nt);
        MPI_Type_get_contents(type, n[0], n[1], n[2], found_ints, found_aints, found_types);
    } else {
        MPI_Type_get_contents_c(type, ni, na, nc, nt, found_ints, found_aints, found_counts,
                                found_types);
    }
    for (int i = 0; i < ni; i++) CHECK_EQ(found_ints[i], ints[i + 1]);
    for (int i = 0; i < na; i++) CHECK_EQ(found_aints[i], aints[i + 1]);
    for (int i = 0; i < nc; i++) CHECK_EQ(found_counts[i], counts[i + 1]);
    for (int i = 0; i < nt; i++) CHECK(found_types[i] == MPI_INT);
    if (old_types > 0) MPI_Type_free(&type);
}

static MPI_Datatype ints[] = {MPI_INT, MPI_INT};
static int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
static int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2}, grid[] = {3, 2};

static void ordinary_forms(void) {
    int lengths[] = {2, 3}, places[] = {9, 7}, starts[] = {1, 0};
    MPI_Aint offsets[] = {40, -8};
    MPI_Datatype t;
    MPI_Type_dup(MPI_INT, &t);
    check_contents(t, MPI_COMBINER_DUP, NONE, NONE, NONE, 1);
    MPI_Type_contiguous(5, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_CONTIGUOUS, LIST(5), NONE, NONE, 1);
    MPI_Type_vector(5, 2, -3, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_VECTOR, LIST(5, 2, -3), NONE, NONE, 1);
    MPI_Type_create_hvector(5, 2, 12, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_HVECTOR, LIST(5, 2), LIST(12), NONE, 1);
    MPI_Type_indexed(2, lengths, places, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_INDEXED, LIST(2, 2, 3, 9, 7), NONE, NONE, 1);
    MPI_Type_create_hindexed(2, lengths, offsets, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_HINDEXED, LIST(2, 2, 3), LIST(40, -8), NONE, 1);
    MPI_Type_create_indexed_block(2, 1, places, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_INDEXED_BLOCK, LIST(2, 1, 9, 7), NONE, NONE, 1);
    MPI_Type_create_hindexed_block(2, 1, offsets, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_HINDEXED_BLOCK, LIST(2, 1), LIST(40, -8), NONE, 1);
    MPI_Type_create_struct(2, lengths, offsets, ints, &t);
    check_contents(t, MPI_COMBINER_STRUCT, LIST(2, 2, 3), LIST(40, -8), NONE, 2);
    MPI_Type_create_resized(MPI_INT, -4, 16, &t);
    check_contents(t, MPI_COMBINER_RESIZED, NONE, LIST(-4, 16), NONE, 1);
    MPI_Type_create_subarray(2, places, lengths, starts, MPI_ORDER_FORTRAN, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_SUBARRAY, LIST(2, 9, 7, 2, 3, 1, 0, MPI_ORDER_FORTRAN), NONE,
                   NONE, 1);
    MPI_Type_create_darray(6, 4, 2, places, kinds, blocks, grid, MPI_ORDER_C, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_DARRAY,
                   LIST(6, 4, 2, 9, 7, kinds[0], kinds[1], blocks[0], 2, 3, 2, MPI_ORDER_C), NONE,
                   NONE, 1);
    MPI_Type_create_f90_real(10, MPI_UNDEFINED, &t);
    check_contents(t, MPI_COMBINER_F90_REAL, LIST(10, MPI_UNDEFINED), NONE, NONE, 0);
    MPI_Type_create_f90_integer(9, &t);
    check_contents(t, MPI_COMBINER_F90_INTEGER, LIST(9), NONE, NONE, 0);
}

static void large_forms(void) {
    MPI_Count lengths[] = {2, 3}, places[] = {9, 7}, starts[] = {1, 0}, huge = 1LL << 40;
    MPI_Datatype t;
    MPI_Type_contiguous_c(huge, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_CONTIGUOUS, NONE, NONE, LIST(huge), 1);
    MPI_Type_create_hvector_c(huge, 2, 12, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_HVECTOR, NONE, NONE, LIST(huge, 2, 12), 1);
    MPI_Type_create_indexed_block_c(2, 1, places, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_INDEXED_BLOCK, NONE, NONE, LIST(2, 1, 9, 7), 1);
    MPI_Type_create_struct_c(2, lengths, places, ints, &t);
    check_contents(t, MPI_COMBINER_STRUCT, NONE, NONE, LIST(2, 2, 3, 9, 7), 2);
    MPI_Type_create_resized_c(MPI_INT, -4, huge, &t);
    check_contents(t, MPI_COMBINER_RESIZED, NONE, NONE, LIST(-4, huge), 1);
    MPI_Type_create_subarray_c(2, places, lengths, starts, MPI_ORDER_C, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_SUBARRAY, LIST(2, MPI_ORDER_C), NONE, LIST(9, 7, 2, 3, 1, 0), 1);
    MPI_Type_create_darray_c(6, 4, 2, places, kinds, blocks, grid, MPI_ORDER_C, MPI_INT, &t);
    check_contents(t, MPI_COMBINER_DARRAY,
                   LIST(6, 4, 2, kinds[0], kinds[1], blocks[0], 2, 3, 2, MPI_ORDER_C), NONE,
                   LIST(9, 7), 1);
}

/* Freeing so long a chain would overflow the stack if it recursed. */
static void a_freed_type_lives_on_in_its_successors(void) {
    MPI_Datatype type, next;
    MPI_Type_vector(5, 2, 3, MPI_INT, &type);
    for (int level = 0; level < 200000; level++) {
        MPI_Type_dup(type, &next);
        MPI_Type_free(&type);
        type = next;
    }
    MPI_Datatype last = type;
    for (int level = 0; level < 200000; level++) {
        MPI_Type_get_contents(type, 0, 0, 1, NULL, NULL, &next);
        if (type != last) MPI_Type_free(&type);
        type = next;
    }
    MPI_Type_free(&last);
    check_contents(type, MPI_COMBINER_VECTOR, LIST(5, 2, 3), NONE, NONE, 1);
}

int main(void) {
    start();
    ordinary_forms();
    large_forms();
    a_freed_type_lives_on_in_its_successors();
    return finish();
}
