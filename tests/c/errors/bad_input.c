/* A bad argument gives the standard's class, through the right handler, with text that names the
 * call, the argument and its value. The library works on afterwards.
 * ranks: 1 2
 */
#include "recorder.h"

/* `words` are separated by spaces. The name of the call is taken from its source text. */
static void check_refused(const char *call, int code, MPI_Comm comm, int wanted, const char *words) {
    char text[MPI_MAX_ERROR_STRING], needed[100];
    int length;
    MPI_Error_string(code, text, &length);
    CASE("%.70s: %.120s", call, text);
    CHECK_CLASS(code, wanted);
    check_recorded(comm, code);
    snprintf(needed, sizeof needed, "%.*s %s", (int)strcspn(call, "("), call, words);
    for (char *word = strtok(needed, " "); word; word = strtok(NULL, " "))
        if (!strstr(text, word)) fail(__FILE__, __LINE__, "the text lacks \"%s\"", word);
}

static MPI_Comm comm;
static int data[4], other[4], number;

#define ON_COMM(CLASS, words, call) check_refused(#call, call, comm, MPI_ERR_##CLASS, words)
/* An error that belongs to no communicator goes to MPI_COMM_SELF. */
#define ON_SELF(CLASS, words, call) check_refused(#call, call, MPI_COMM_SELF, MPI_ERR_##CLASS, words)

static void point_to_point(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Datatype uncommitted;
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    ON_COMM(RANK, "dest 77", MPI_Send(data, 1, MPI_INT, 77, 0, comm));
    ON_COMM(RANK, "dest", MPI_Send(data, 1, MPI_INT, size, 0, comm));
    ON_COMM(RANK, "dest", MPI_Ssend(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm));
    ON_COMM(RANK, "source -77", MPI_Recv(data, 1, MPI_INT, -77, 0, comm, &status));
    ON_COMM(RANK, "source 77", MPI_Iprobe(77, 0, comm, &number, &status));
    ON_COMM(TAG, "tag -77", MPI_Isend(data, 1, MPI_INT, 0, -77, comm, &request));
    ON_COMM(TAG, "tag", MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, comm));
    ON_COMM(TAG, "tag -77", MPI_Recv_init(data, 1, MPI_INT, 0, -77, comm, &request));
    ON_COMM(COUNT, "count -77", MPI_Send(data, -77, MPI_INT, 0, 0, comm));
    ON_COMM(COUNT, "count -77", MPI_Irecv_c(data, -77, MPI_INT, 0, 0, comm, &request));
    ON_COMM(BUFFER, "buf", MPI_Send(NULL, 1, MPI_INT, 0, 0, comm));
    ON_COMM(BUFFER, "", MPI_Bsend(data, 1, MPI_INT, 0, 0, comm));
    ON_COMM(TYPE, "datatype", MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, comm));
    ON_COMM(TYPE, "datatype commit", MPI_Send(data, 1, uncommitted, 0, 0, comm));
    ON_COMM(ARG, "request", MPI_Isend(data, 1, MPI_INT, 0, 0, comm, NULL));
    ON_SELF(COMM, "comm", MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    request = MPI_REQUEST_NULL;
    ON_SELF(REQUEST, "request", MPI_Start(&request));
    ON_SELF(REQUEST, "request", MPI_Request_free(&request));
    ON_SELF(COUNT, "count -77", MPI_Waitall(-77, &request, &status));
    MPI_Type_free(&uncommitted);
}

static void collectives(void) {
    int negative[] = {-77, -77}, zeros[] = {0, 0};
    ON_COMM(ROOT, "root 77", MPI_Bcast(data, 1, MPI_INT, 77, comm));
    ON_COMM(ROOT, "root", MPI_Reduce(data, other, 1, MPI_INT, MPI_SUM, MPI_ROOT, comm));
    ON_COMM(OP, "op", MPI_Allreduce(data, other, 1, MPI_INT, MPI_OP_NULL, comm));
    ON_COMM(OP, "MPI_BAND MPI_FLOAT", MPI_Allreduce(data, other, 1, MPI_FLOAT, MPI_BAND, comm));
    ON_COMM(OP, "MPI_MAXLOC", MPI_Scan(data, other, 1, MPI_INT, MPI_MAXLOC, comm));
    ON_COMM(OP, "MPI_REPLACE", MPI_Allreduce(data, other, 1, MPI_INT, MPI_REPLACE, comm));
#ifndef OPEN_MPI /* See abi/leniency.c. */
    ON_COMM(BUFFER, "", MPI_Allreduce(data, data, 1, MPI_INT, MPI_SUM, comm));
#endif
    ON_COMM(BUFFER, "recvbuf", MPI_Allreduce(data, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm));
    ON_COMM(COUNT, "recv count -77", MPI_Allgather(data, 1, MPI_INT, other, -77, MPI_INT, comm));
    ON_COMM(COUNT, "recv count -77",
            MPI_Allgatherv(data, 0, MPI_INT, other, negative, zeros, MPI_INT, comm));
}

static void communicators_and_groups(void) {
    MPI_Comm made;
    MPI_Group group, subset;
    void *value;
    MPI_Comm_group(comm, &group);
    ON_COMM(ARG, "color -77", MPI_Comm_split(comm, -77, 0, &made));
    ON_COMM(ARG, "rank", MPI_Comm_rank(comm, NULL));
    ON_COMM(COMM, "", MPI_Comm_remote_size(comm, &number));
    ON_COMM(GROUP, "group", MPI_Comm_create(comm, MPI_GROUP_NULL, &made));
    ON_COMM(KEYVAL, "keyval", MPI_Comm_get_attr(comm, MPI_KEYVAL_INVALID, &value, &number));
    ON_COMM(KEYVAL, "", MPI_Comm_set_attr(comm, MPI_TAG_UB, data));
    ON_SELF(RANK, "77", MPI_Group_incl(group, 1, (int[]){77}, &subset));
    ON_SELF(ARG, "stride", MPI_Group_range_incl(group, 1, (int[][3]){{0, 0, 0}}, &subset));
    made = MPI_COMM_SELF;
    ON_SELF(COMM, "", MPI_Comm_free(&made));
    MPI_Comm_dup(comm, &made);
    MPI_Comm stale = made;
    MPI_Comm_free(&made);
    ON_SELF(COMM, "comm", MPI_Comm_size(stale, &number));
    MPI_Group_free(&group);
}

static void other_objects(void) {
    MPI_Datatype type = MPI_INT;
    MPI_Op op = MPI_SUM;
    MPI_Info info;
    char text[2 * MPI_MAX_INFO_VAL] = "";
    int position = 0;
    ON_SELF(TYPE, "", MPI_Type_free(&type));
    ON_SELF(OP, "", MPI_Op_free(&op));
    ON_SELF(COUNT, "count -77", MPI_Type_contiguous(-77, MPI_INT, &type));
    ON_SELF(TYPE, "oldtype", MPI_Type_vector(1, 1, 1, MPI_DATATYPE_NULL, &type));
    ON_SELF(ARG, "77", MPI_Type_create_subarray(1, (int[]){4}, (int[]){77}, (int[]){0}, MPI_ORDER_C,
                                                MPI_INT, &type));
    ON_COMM(TRUNCATE, "", MPI_Pack(data, 4, MPI_INT, other, 3, &position, comm));

    MPI_Info_create(&info);
    memset(text, 'x', sizeof text - 1);
    ON_SELF(INFO, "info", MPI_Info_set(MPI_INFO_NULL, "key", "value"));
    ON_SELF(INFO_KEY, "key", MPI_Info_set(info, text, "value"));
    ON_SELF(INFO_VALUE, "value", MPI_Info_set(info, "key", text));
    ON_SELF(INFO_NOKEY, "absent", MPI_Info_delete(info, "absent"));
    ON_SELF(ARG, "77", MPI_Info_get_nthkey(info, 77, text));
    MPI_Info_free(&info);
}

int main(void) {
    start();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    record_errors_of(comm);
    record_errors_of(MPI_COMM_SELF);
    point_to_point();
    collectives();
    communicators_and_groups();
    other_objects();

    CASE("afterwards");
    MPI_Allreduce(&(int){1}, &number, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQ(number, size);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &number, MPI_STATUS_IGNORE);
    CHECK(!number);
    CHECK_EQ(recorded.calls, 0);
    MPI_Comm_free(&comm);
    return finish();
}
