/* Attributes are copied and deleted through their callbacks, on communicators and on datatypes.
 * ranks: 1 2
 */
#include "check.h"

static char values[4], extra;
/* The indices in `values` of what has been deleted, in order, as digits. */
static char deleted[16];

/* Defines the same test for a kind of object. */
#define DEFINE_TEST(test, Handle, Kind, KIND, original)                                        \
    static int test##_copy(Handle old, int key, void *state, void *in, void *out, int *keep) { \
        void *found;                                                                           \
        MPI_##Kind##_get_attr(old, key, &found, keep);                                         \
        CHECK(*keep && found == in && state == &extra);                                        \
        *(char **)out = (char *)in + 1;                                                        \
        return MPI_SUCCESS;                                                                    \
    }                                                                                          \
    static int test##_delete(Handle object, int key, void *value, void *state) {               \
        (void)object, (void)key;                                                               \
        CHECK(state == &extra);                                                                \
        deleted[strlen(deleted)] = '0' + ((char *)value - values);                             \
        return MPI_SUCCESS;                                                                    \
    }                                                                                          \
    static void *test##_get(Handle object, int key) {                                          \
        void *value;                                                                           \
        int found;                                                                             \
        MPI_##Kind##_get_attr(object, key, &value, &found);                                    \
        return found ? value : NULL;                                                           \
    }                                                                                          \
    static void test(void) {                                                                   \
        CASE(#Kind);                                                                           \
        memset(deleted, 0, sizeof deleted);                                                    \
        Handle first, second;                                                                  \
        int ours, shared, private;                                                             \
        MPI_##Kind##_create_keyval(test##_copy, test##_delete, &ours, &extra);                 \
        MPI_##Kind##_create_keyval(KIND##_DUP_FN, KIND##_NULL_DELETE_FN, &shared, NULL);       \
        MPI_##Kind##_create_keyval(KIND##_NULL_COPY_FN, KIND##_NULL_DELETE_FN, &private, NULL); \
        MPI_##Kind##_dup(original, &first);                                                    \
        CHECK(!test##_get(first, ours));                                                       \
        MPI_##Kind##_set_attr(first, ours, &values[0]);                                        \
        MPI_##Kind##_set_attr(first, ours, &values[1]);                                        \
        CHECK_STR(deleted, "0");                                                               \
        MPI_##Kind##_set_attr(first, shared, &values[3]);                                      \
        MPI_##Kind##_set_attr(first, private, &values[3]);                                     \
        MPI_##Kind##_dup(first, &second);                                                      \
        CHECK(test##_get(second, ours) == &values[2]);                                         \
        CHECK(test##_get(second, shared) == &values[3]);                                       \
        CHECK(!test##_get(second, private));                                                   \
        MPI_##Kind##_delete_attr(first, ours);                                                 \
        CHECK(!test##_get(first, ours));                                                       \
        /* A freed key lives on while an attribute uses it. */                                 \
        MPI_##Kind##_free_keyval(&ours);                                                       \
        CHECK_EQ(ours, MPI_KEYVAL_INVALID);                                                    \
        MPI_##Kind##_free(&first);                                                             \
        MPI_##Kind##_free(&second);                                                            \
        CHECK_STR(deleted, "012");                                                             \
    }

DEFINE_TEST(communicators, MPI_Comm, Comm, MPI_COMM, MPI_COMM_WORLD)
DEFINE_TEST(datatypes, MPI_Datatype, Type, MPI_TYPE, MPI_INT)

static void the_largest_tag_works(void) {
    int *largest = communicators_get(MPI_COMM_WORLD, MPI_TAG_UB);
    CHECK(largest && *largest >= 32767);
    MPI_Status status;
    MPI_Sendrecv_replace(NULL, 0, MPI_INT, (rank + 1) % size, *largest, MPI_ANY_SOURCE, MPI_ANY_TAG,
                         MPI_COMM_WORLD, &status);
    CHECK_EQ(status.MPI_TAG, *largest);
}

/* Libraries use this to clean up, so MPI must still work here. */
static int at_finalize(MPI_Comm comm, int key, void *value, void *state) {
    int finalized;
    MPI_Finalized(&finalized);
    CHECK(!finalized);
    MPI_Barrier(MPI_COMM_WORLD);
    return communicators_delete(comm, key, value, state);
}

int main(void) {
    start();
    communicators();
    datatypes();
    the_largest_tag_works();

    memset(deleted, 0, sizeof deleted);
    for (int i = 0; i < 3; i++) {
        int key;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, &extra);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, &values[i]);
    }
    MPI_Finalize();
    CHECK_STR(deleted, "210");
    return passed();
}
