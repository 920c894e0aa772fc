/* The lists of the tool interface, before MPI starts and after it ends. */
/* ranks: 1 */
#include "tool.h"

static void strings(void) {
    char name[8] = "xxxxxxx";
    int index, length = 4;
    OK(MPI_T_category_get_index("traffic", &index));
    OK(MPI_T_category_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK(!memcmp(name, "tra\0xxx", 8));
    CHECK_EQ(length, sizeof "traffic");
    length = 0;
    OK(MPI_T_category_get_info(0, name, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK_STR(name, "tra");
    CHECK_EQ(length, sizeof "oxmpi");
}

/* Whatever has an index is in exactly one category, but for the category at the top. */
static void membership(void) {
    int (*const list[])(int, int, int *) = {MPI_T_category_get_cvars, MPI_T_category_get_pvars,
                                            MPI_T_category_get_events,
                                            MPI_T_category_get_categories};
    int totals[4], homes[4][100] = {{0}};
    OK(MPI_T_cvar_get_num(&totals[0]));
    OK(MPI_T_pvar_get_num(&totals[1]));
    OK(MPI_T_event_get_num(&totals[2]));
    OK(MPI_T_category_get_num(&totals[3]));
    for (int category = 0; category < totals[3]; category++) {
        int n[4];
        OK(MPI_T_category_get_info(category, NULL, NULL, NULL, NULL, &n[0], &n[1], &n[3]));
        OK(MPI_T_category_get_num_events(category, &n[2]));
        for (int sort = 0; sort < 4; sort++) {
            int *members = guarded(n[sort] * sizeof(int));
            OK(list[sort](category, n[sort], members));
            for (int i = 0; i < n[sort]; i++) homes[sort][members[i]]++;
            release(members, n[sort] * sizeof(int));
            OK(list[sort](category, 0, NULL));
            CHECK_EQ(list[sort](totals[3], 0, NULL), MPI_T_ERR_INVALID_INDEX);
        }
    }
    for (int sort = 0; sort < 4; sort++) {
        CHECK(totals[sort] > 0);
        for (int i = 0; i < totals[sort]; i++) CHECK_EQ(homes[sort][i], sort != 3 || i != 0);
    }
}

static void lifetime(void) {
    int n, before, after;
    MPI_T_pvar_session session;
    CHECK_EQ(MPI_T_cvar_get_num(&n), MPI_T_ERR_NOT_INITIALIZED);
    start_tools();
    start_tools();
    OK(MPI_T_category_changed(&before));
    OK(MPI_T_pvar_session_create(&session));
    OK(MPI_T_finalize());
    strings();
    membership();
    CHECK_EQ(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);
    CHECK_EQ(MPI_T_category_get_index("nothing", &n), MPI_T_ERR_INVALID_NAME);
    OK(MPI_T_category_changed(&after));
    CHECK_EQ(after, before);
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    OK(MPI_T_finalize());

    start_tools();
    CHECK_EQ(MPI_T_pvar_session_free(&session), MPI_T_ERR_INVALID_SESSION);
    OK(MPI_T_finalize());
    CHECK_EQ(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
}

int main(void) {
    lifetime();
    start();
    lifetime();
    MPI_Finalize();
    lifetime();
    return passed();
}
