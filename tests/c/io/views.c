/* Every form of access through random interleaved views, against a map of who owns each int. */
#include "files.h"

enum { TILE = 997, TILES = 23, INTS = TILE * TILES, HEADER = 3, HOLE = -1 };
enum form { ALONE, ALONE_NONBLOCKING, TOGETHER, TOGETHER_NONBLOCKING, SPLIT, FORMS };

static int owner[TILE];

static MPI_Datatype deal(unsigned seed) {
    int places[TILE], count = 0, holder = HOLE;
    for (int i = 0; i < TILE; i++) {
        /* An odd seed leaves holes, and the last rank of many with nothing. */
        int choices = seed % 2 ? size - (size > 2) + 1 : size;
        if (i == 0 || rand_r(&(unsigned){seed * TILE + i}) % 3 == 0)
            holder = pattern(i, seed) % choices - seed % 2;
        owner[i] = holder;
        if (holder == rank) places[count++] = i;
    }
    MPI_Datatype blocks, tile;
    MPI_Type_create_indexed_block(count, 1, places, MPI_INT, &blocks);
    MPI_Type_create_resized(blocks, 0, TILE * sizeof(int), &tile);
    MPI_Type_free(&blocks);
    return tile;
}

/* Lists the ints that this rank sees among the first `ints` after the header. */
static int own_ints(int ints, int *list) {
    int count = 0;
    for (int i = 0; i < ints; i++)
        if (owner[i % TILE] == rank) list[count++] = i;
    return count;
}

#define ACCESS(verb)                                                            \
    static int verb##_as(enum form form, MPI_File file, void *data, int count,  \
                         MPI_Datatype type) {                                   \
        MPI_Status status;                                                      \
        MPI_Request request;                                                    \
        MPI_File_seek(file, 0, MPI_SEEK_SET);                                   \
        if (form == ALONE) {                                                    \
            MPI_File_##verb(file, data, count, type, &status);                  \
        } else if (form == TOGETHER) {                                          \
            MPI_File_##verb##_at_all(file, 0, data, count, type, &status);      \
        } else if (form == SPLIT) {                                             \
            MPI_File_##verb##_at_all_begin(file, 0, data, count, type);         \
            MPI_File_##verb##_at_all_end(file, data, &status);                  \
        } else {                                                                \
            if (form == ALONE_NONBLOCKING)                                      \
                MPI_File_i##verb##_at(file, 0, data, count, type, &request);    \
            else                                                                \
                MPI_File_i##verb##_all(file, data, count, type, &request);      \
            MPI_Wait(&request, &status);                                        \
        }                                                                       \
        return count_of(&status, type);                                         \
    }
ACCESS(read)
ACCESS(write)

/* `stride` spreads the ints out in memory. */
static void check_form(MPI_File file, enum form form, int stride) {
    static int list[INTS], image[HEADER + INTS];
    MPI_Datatype spread = every(stride, 0, MPI_INT);
    MPI_Type_commit(&spread);
    size_t bytes = INTS * stride * sizeof(int);
    int count = own_ints(INTS, list), *data = guarded(bytes);

    for (int i = 0; i < HEADER + INTS; i++) image[i] = HOLE;
    write_plainly("views", image, sizeof image);
    for (int i = 0; i < count; i++) data[i * stride] = list[i];
    CHECK_EQ(write_as(form, file, data, count, spread), count);
    CHECK_EQ(read_plainly("views", image, sizeof image, 0), sizeof image);
    for (int i = -HEADER; i < INTS; i++)
        CHECK_EQ(image[HEADER + i], i < 0 || owner[i % TILE] == HOLE ? HOLE : i);

    for (int ints = INTS; ints >= 0; ints -= INTS / 2 - 40) {
        MPI_File_set_size(file, (HEADER + ints) * sizeof(int));
        int present = own_ints(ints, list);
        memset(data, UNTOUCHED, bytes);
        CHECK_EQ(read_as(form, file, data, count, spread), present);
        for (int i = 0; i < INTS * stride; i++) {
            if (i % stride == 0 && i / stride < present) CHECK_EQ(data[i], list[i / stride]);
            else CHECK(untouched(&data[i], sizeof(int)));
        }
        MPI_File_seek(file, 0, MPI_SEEK_END);
        CHECK_EQ(position_of(file), present);
        MPI_Offset last;
        if (present > 0) {
            MPI_File_get_byte_offset(file, present - 1, &last);
            CHECK_EQ(last, (HEADER + list[present - 1]) * sizeof(int));
        }
    }
    release(data, bytes);
    MPI_Type_free(&spread);
}

/* Two ints a rank, terabytes apart: the rounds must leap over the gap. */
static void check_sparse(void) {
    MPI_File file = scratch("sparse", MPI_INFO_NULL);
    MPI_Offset gap = 1LL << 40;
    MPI_Datatype far;
    MPI_Type_create_resized(MPI_INT, 0, gap, &far);
    set_view(file, rank * sizeof(int), MPI_INT, far, "native");
    int out[2] = {rank, rank + 100}, in[3] = {0}, found;
    MPI_Status status;
    MPI_File_write_all(file, out, 2, MPI_INT, &status);
    CHECK_EQ(position_of(file), 2);
    CHECK_EQ(size_of_file(file), gap + size * sizeof(int));
    CHECK_EQ(read_plainly("sparse", &found, sizeof found, gap + rank * sizeof(int)), sizeof found);
    CHECK_EQ(found, rank + 100);
    MPI_File_read_at_all_c(file, 0, in, 3, MPI_INT, &status);
    CHECK(count_of(&status, MPI_INT) == 2 && in[0] == out[0] && in[1] == out[1]);
    MPI_File_close(&file);
}

/* A file that is only read may show an int twice. */
static void check_overlap(void) {
    int image[] = {10, 11, 12, 13}, in[8], wanted[] = {10, 11, 11, 12, 13};
    write_plainly("overlap", image, sizeof image);
    MPI_File file;
    MPI_Datatype twice;
    MPI_Status status;
    OK(MPI_File_open(MPI_COMM_WORLD, "overlap", MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    MPI_Type_vector(2, 2, 1, MPI_INT, &twice);
    set_view(file, 0, MPI_INT, twice, "native");
    OK(MPI_File_read_all(file, in, 8, MPI_INT, &status));
    CHECK(count_of(&status, MPI_INT) == 5 && !memcmp(in, wanted, sizeof wanted));
    MPI_File_close(&file);
}

int main(void) {
    start();
    MPI_File file = scratch("views", MPI_INFO_NULL);
    const char *buffers[] = {"4194304", "4194304", "10001", "4096"},
    *nodes[] = {"9", "1", "2", "9"};
    for (int seed = 0; seed < 4; seed++) {
        set_view(file, HEADER * sizeof(int), MPI_INT, deal(seed), "native");
        set_hint(file, "cb_buffer_size", buffers[seed]);
        set_hint(file, "cb_nodes", nodes[seed]);
        for (enum form form = 0; form < FORMS; form++) {
            CASE("seed %d, form %d", seed, form);
            check_form(file, form, 1 + (seed / 2 + form) % 2);
        }
    }
    MPI_File_close(&file);
    check_sparse();
    check_overlap();
    return finish();
}
