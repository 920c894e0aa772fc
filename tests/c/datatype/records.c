/* Mixed structures: padding, absolute addresses, partial counts, external32, and huge sizes.
 * ranks: 1 2
 */
#include "check.h"
#include <stddef.h>

typedef struct {
    char letter;
    double weight;
    long serial;
    short marks[3];
} Record;

static const Record SAMPLE = {'x', 1.5, -2, {1, 2, 0x304}};

/* The members of a Record that lies at `base`. */
static MPI_Datatype record_at(MPI_Aint base) {
    MPI_Aint places[] = {offsetof(Record, letter), offsetof(Record, weight),
                         offsetof(Record, serial), offsetof(Record, marks)};
    MPI_Datatype members[] = {MPI_CHAR, MPI_DOUBLE, MPI_LONG, MPI_SHORT}, type;
    for (int i = 0; i < LENGTH(places); i++) places[i] = MPI_Aint_add(base, places[i]);
    MPI_Type_create_struct(LENGTH(places), (int[]){1, 1, 1, 3}, places, members, &type);
    MPI_Type_commit(&type);
    return type;
}

static void check_sample(const Record *record) {
    CHECK(record->letter == SAMPLE.letter && record->weight == SAMPLE.weight);
    CHECK_EQ(record->serial, SAMPLE.serial);
    CHECK(!memcmp(record->marks, SAMPLE.marks, sizeof SAMPLE.marks));
    CHECK(untouched(&record->letter + 1, offsetof(Record, weight) - 1));
}

static MPI_Status pass_on(const void *out, int count, MPI_Datatype from, void *in, MPI_Datatype to) {
    MPI_Status status;
    MPI_Sendrecv(out, count, from, (rank + 1) % size, 0, in, 1, to, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, &status);
    return status;
}

static void absolute_addresses(MPI_Datatype record) {
    Record *in = guarded(sizeof *in);
    MPI_Aint address;
    MPI_Get_address(in, &address);
    MPI_Datatype absolute = record_at(address);
    pass_on(&SAMPLE, 1, record, MPI_BOTTOM, absolute);
    check_sample(in);
    MPI_Type_free(&absolute);
    release(in, sizeof *in);
}

static void part_of_a_record(MPI_Datatype record) {
    Record in;
    int elements;
    MPI_Status status = pass_on("y", 1, MPI_CHAR, &in, record);
    MPI_Get_elements(&status, record, &elements);
    CHECK_EQ(elements, 1);
    CHECK_EQ(count_of(&status, record), MPI_UNDEFINED);
    status = pass_on(&SAMPLE, 1, record, &in, record);
    MPI_Get_elements(&status, record, &elements);
    CHECK_EQ(elements, 6);
}

/* Big-endian, and a long takes 4 bytes. */
static void external32(MPI_Datatype record) {
    static const unsigned char wanted[] = {'x',  0x3f, 0xf8, 0, 0, 0, 0, 0, 0, 0xff,
                                           0xff, 0xff, 0xfe, 0, 1, 0, 2, 3, 4};
    MPI_Aint bytes, position = 0;
    MPI_Pack_external_size("external32", 1, record, &bytes);
    CHECK_EQ(bytes, sizeof wanted);
    char *packed = guarded(bytes);
    MPI_Pack_external("external32", &SAMPLE, 1, record, packed, bytes, &position);
    CHECK_EQ(position, bytes);
    CHECK(!memcmp(packed, wanted, bytes));
    Record *in = guarded(sizeof *in);
    position = 0;
    MPI_Unpack_external("external32", wanted, bytes, &position, in, 1, record);
    check_sample(in);
    release(packed, bytes);
    release(in, sizeof *in);
}

static void beyond_an_int(void) {
    const MPI_Count many = 5ll << 30;
    MPI_Datatype huge;
    MPI_Count bytes, lb, count;
    MPI_Status status;
    int narrow;
    MPI_Type_contiguous_c(many, MPI_INT, &huge);
    MPI_Type_size_c(huge, &bytes);
    CHECK_EQ(bytes, many * sizeof(int));
    MPI_Type_get_extent_c(huge, &lb, &bytes);
    CHECK_EQ(bytes, many * sizeof(int));
    MPI_Type_size(huge, &narrow);
    CHECK_EQ(narrow, MPI_UNDEFINED);
    MPI_Status_set_elements_x(&status, MPI_INT, many);
    MPI_Get_count_c(&status, MPI_INT, &count);
    CHECK_EQ(count, many);
    CHECK_EQ(count_of(&status, MPI_INT), MPI_UNDEFINED);
    MPI_Type_free(&huge);
}

int main(void) {
    start();
    MPI_Datatype record = record_at(0);
    MPI_Aint lb, extent;
    MPI_Type_get_extent(record, &lb, &extent);
    CHECK_EQ(extent, sizeof(Record));
    absolute_addresses(record);
    part_of_a_record(record);
    external32(record);
    beyond_an_int();
    MPI_Type_free(&record);
    return finish();
}
