/* Each message raises each event once and in order, or is counted as dropped. */
/* ranks: 2 */
#include "tool.h"
#include <stddef.h>

typedef struct {
    int source, tag;
    MPI_Count bytes;
} Elements;

typedef struct {
    MPI_T_event_registration registration;
    MPI_T_event_instance stale;
    MPI_Count time;
    int seen, dropped, freed;
} Tally;

/* Empty, eager in one frame, eager in several, and after a match. */
static const int SIZES[] = {0, 8, 60000, 1 << 20};
static char buffer[1 << 20];
static MPI_Comm comm;

static int size_for(int tag) { return tag < 2 * LENGTH(SIZES) ? SIZES[tag % LENGTH(SIZES)] : 0; }

static void on_event(MPI_T_event_instance instance, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *data) {
    Tally *tally = data;
    Elements elements;
    MPI_Count time, now;
    int tag, source, flag;
    CHECK(registration == tally->registration && safety == MPI_T_CB_REQUIRE_NONE);
    OK(MPI_T_event_copy(instance, &elements));
    OK(MPI_T_event_read(instance, 1, &tag));
    CHECK_EQ(MPI_T_event_read(instance, 3, &tag), MPI_T_ERR_INVALID_INDEX);
    CHECK(elements.source == 0 && elements.tag == tag && elements.bytes == size_for(tag));
    CHECK_EQ(tag, tally->seen++ + tally->dropped);
    OK(MPI_T_event_get_source(instance, &source));
    OK(MPI_T_event_get_timestamp(instance, &time));
    OK(MPI_T_source_get_timestamp(source, &now));
    CHECK(tally->time <= time && time <= now);
    tally->time = time;
    tally->stale = instance;
    /* No lock is held. */
    MPI_Iprobe(0, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
}

static void never(MPI_T_event_instance instance, MPI_T_event_registration registration,
                  MPI_T_cb_safety safety, void *data) {
    (void)instance, (void)registration, (void)safety, (void)data;
    CHECK(!"a less demanding callback is registered");
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                       MPI_T_cb_safety safety, void *data) {
    Tally *tally = data;
    CHECK(registration == tally->registration && source == 0 && safety == MPI_T_CB_REQUIRE_NONE);
    tally->dropped += count;
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    Tally *tally = data;
    CHECK(registration == tally->registration && safety == MPI_T_CB_REQUIRE_NONE);
    tally->freed++;
}

static void check_empty(MPI_Info info) {
    int keys;
    MPI_Info_get_nkeys(info, &keys);
    CHECK_EQ(keys, 0);
    MPI_Info_free(&info);
}

static void descriptions(int index) {
    MPI_Datatype types[4];
    MPI_Aint places[4];
    MPI_T_enum names;
    MPI_T_source_order order;
    MPI_Count rate;
    MPI_Info info;
    char name[20];
    int n = 4, bind, value, length = sizeof name;
    OK(MPI_T_event_get_info(index, NULL, NULL, NULL, types, places, &n, &names, &info, NULL, NULL,
                            &bind));
    check_empty(info);
    CHECK(n == 3 && bind == MPI_T_BIND_MPI_COMM);
    CHECK(types[2] == MPI_COUNT && places[2] == offsetof(Elements, bytes));
    OK(MPI_T_enum_get_info(names, &n, NULL, NULL));
    OK(MPI_T_enum_get_item(names, 1, &value, name, &length));
    CHECK(n == 3 && value == 1 && !strcmp(name, "tag"));
    OK(MPI_T_source_get_num(&n));
    OK(MPI_T_source_get_info(0, NULL, NULL, NULL, NULL, &order, &rate, NULL, NULL));
    CHECK(n == 1 && order == MPI_T_SOURCE_ORDERED && rate == 1000000000);
}

static void listen_for(const char *event, Tally *tally) {
    int index;
    MPI_Info info;
    OK(MPI_T_event_get_index(event, &index));
    descriptions(index);
    CHECK_EQ(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &tally->registration),
             MPI_T_ERR_INVALID);
    OK(MPI_T_event_handle_alloc(index, &comm, MPI_INFO_NULL, &tally->registration));
    MPI_T_event_registration it = tally->registration;
    OK(MPI_T_event_register_callback(it, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, NULL, never));
    OK(MPI_T_event_register_callback(it, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, tally, on_event));
    OK(MPI_T_event_set_dropped_handler(it, on_dropped));
    OK(MPI_T_event_handle_set_info(it, MPI_INFO_ENV));
    OK(MPI_T_event_handle_get_info(it, &info));
    check_empty(info);
    OK(MPI_T_event_callback_set_info(it, MPI_T_CB_REQUIRE_NONE, MPI_INFO_ENV));
    OK(MPI_T_event_callback_get_info(it, MPI_T_CB_REQUIRE_NONE, &info));
    check_empty(info);
}

static void stop_listening(Tally *tally, int messages) {
    int tag;
    OK(MPI_T_event_handle_free(tally->registration, tally, on_free));
    CHECK_EQ(tally->freed, 1);
    CHECK_EQ(tally->seen + tally->dropped, messages);
    CHECK_EQ(MPI_T_event_read(tally->stale, 1, &tag), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQ(MPI_T_event_handle_free(tally->registration, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
}

enum { FLOOD = 6000, MESSAGES = 2 * LENGTH(SIZES) + FLOOD };
static MPI_Request requests[MESSAGES];

static void send_all(void) {
    MPI_Barrier(comm);
    for (int tag = 0; tag < MESSAGES; tag++)
        MPI_Isend(buffer, size_for(tag), MPI_BYTE, 1, tag, comm, &requests[tag]);
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
}

/* The first few are expected. The rest are matched at once, more than the log holds. */
static void receive_all(void) {
    Tally arrived = {0}, matched = {0};
    char *space = malloc(2 * LENGTH(SIZES) * sizeof buffer);
    listen_for("message_arrived", &arrived);
    listen_for("message_matched", &matched);
    for (int tag = 0; tag < MESSAGES; tag++) {
        if (tag == LENGTH(SIZES)) {
            MPI_Barrier(comm);
            MPI_Probe(0, MESSAGES - 1, comm, MPI_STATUS_IGNORE);
            stop_listening(&arrived, MESSAGES);
            CHECK_EQ(matched.seen, LENGTH(SIZES));
        }
        char *place = space + (size_for(tag) ? tag * sizeof buffer : 0);
        MPI_Irecv(place, size_for(tag), MPI_BYTE, 0, tag, comm, &requests[tag]);
    }
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    stop_listening(&matched, MESSAGES);
    CHECK(matched.dropped > 0);
    free(space);
}

int main(void) {
    start();
    start_tools();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (rank == 0) send_all();
    else receive_all();
    MPI_Comm_free(&comm);
    OK(MPI_T_finalize());
    return finish();
}
