/* Every predefined operation, on every type that allows it, agrees with C's own arithmetic.
 * ranks: 1 2 5
 */
#include "check.h"
#include <complex.h>

/* Either side of the widths of vector registers, and one that takes many frames. */
static const int COUNTS[] = {1, 3, 15, 64, 259, 9001};

/* Small enough that a product over five ranks fits in a signed byte. */
static int small(int index, int from) { return pattern(index, from * 7 + 1) % 5 - 2; }

/* `MAKE` gives element i of rank `from`, `COMBINE` joins a and b, `SAME` compares a and b. */
#define CHECK_OP(OP, TYPE, T, MAKE, COMBINE, SAME)                                       \
    for (int c = 0; c < LENGTH(COUNTS); c++) {                                           \
        int count = COUNTS[c];                                                           \
        CASE("%s on %d of %s", #OP, count, TYPE##_name);                                 \
        T *left = guarded(count * sizeof(T)), *right = guarded(count * sizeof(T));       \
        for (int local = 0; local < 2; local++) {                                        \
            for (int i = 0; i < count; i++) {                                            \
                left[i] = MAKE(T, i, local ? 0 : rank);                                  \
                right[i] = MAKE(T, i, 1);                                                \
            }                                                                            \
            if (local)                                                                   \
                MPI_Reduce_local(left, right, count, TYPE, OP);                          \
            else                                                                         \
                MPI_Allreduce(left, right, count, TYPE, OP, MPI_COMM_WORLD);             \
            for (int i = 0; i < count; i++) {                                            \
                T a = MAKE(T, i, 0), b;                                                  \
                for (int from = 1; from < (local ? 2 : size); from++)                    \
                    b = MAKE(T, i, from), a = COMBINE;                                   \
                b = right[i];                                                            \
                CHECK(SAME);                                                             \
            }                                                                            \
        }                                                                                \
        release(left, count * sizeof(T));                                                \
        release(right, count * sizeof(T));                                               \
    }

#define NUMBER(T, i, from) (T) small(i, from)
#define TRUTH(T, i, from) (T)(small(i, from) & 1)
#define COMPLEX(T, i, from) (T)(small(i, from) + small(i, (from) + 9) * I)
#define PAIR(T, i, from) (T){small(i, from), small(i, (from) + 9)}

#define ORDER(T)                                                \
    CHECK_OP(MPI_MAX, type, T, NUMBER, a > b ? a : b, a == b)   \
    CHECK_OP(MPI_MIN, type, T, NUMBER, a < b ? a : b, a == b)
#define ARITHMETIC(T, MAKE, WIDE)                               \
    CHECK_OP(MPI_SUM, type, T, MAKE, (WIDE)a + b, a == b)       \
    CHECK_OP(MPI_PROD, type, T, MAKE, (WIDE)a * b, a == b)
#define LOGIC(T, MAKE)                                          \
    CHECK_OP(MPI_LAND, type, T, MAKE, a && b, !a == !b)         \
    CHECK_OP(MPI_LOR, type, T, MAKE, a || b, !a == !b)          \
    CHECK_OP(MPI_LXOR, type, T, MAKE, !a != !b, !a == !b)
#define BITS(T)                                                 \
    CHECK_OP(MPI_BAND, type, T, NUMBER, a & b, a == b)          \
    CHECK_OP(MPI_BOR, type, T, NUMBER, a | b, a == b)           \
    CHECK_OP(MPI_BXOR, type, T, NUMBER, a ^ b, a == b)
#define LOCATE(OP, BEATS)                                                              \
    CHECK_OP(OP, type, Pair, PAIR,                                                     \
             a.value BEATS b.value || (a.value == b.value && a.index < b.index) ? a : b, \
             a.value == b.value && a.index == b.index)

/* One function for each C type, whichever MPI types stand for it. */
#define DEFINE(name, ...) \
    static void name(MPI_Datatype type, const char *type_name, bool logic) { (void)logic; __VA_ARGS__ }
#define INTEGER(name, T) \
    DEFINE(name, ORDER(T) ARITHMETIC(T, NUMBER, uint64_t) BITS(T) if (logic) { LOGIC(T, NUMBER) })
#define REAL(name, T) DEFINE(name, ORDER(T) ARITHMETIC(T, NUMBER, T))
#define LOCATED(name, V, X) \
    DEFINE(name, typedef struct { V value; X index; } Pair; LOCATE(MPI_MAXLOC, >) LOCATE(MPI_MINLOC, <))

INTEGER(i8, int8_t)
INTEGER(i16, int16_t)
INTEGER(i32, int32_t)
INTEGER(i64, int64_t)
INTEGER(u8, uint8_t)
INTEGER(u16, uint16_t)
INTEGER(u32, uint32_t)
INTEGER(u64, uint64_t)
REAL(f32, float)
REAL(f64, double)
REAL(extended, long double)
REAL(quad, _Float128)
DEFINE(c32, ARITHMETIC(float complex, COMPLEX, float complex))
DEFINE(c64, ARITHMETIC(double complex, COMPLEX, double complex))
DEFINE(c_extended, ARITHMETIC(long double complex, COMPLEX, long double complex))
DEFINE(c_quad, ARITHMETIC(_Float128 complex, COMPLEX, _Float128 complex))
DEFINE(boolean, LOGIC(bool, TRUTH))
DEFINE(logical, LOGIC(int, TRUTH))
DEFINE(bytes, BITS(uint8_t))
LOCATED(short_int, short, int)
LOCATED(int_int, int, int)
LOCATED(long_int, long, int)
LOCATED(float_int, float, int)
LOCATED(double_int, double, int)
LOCATED(extended_int, long double, int)
LOCATED(float_float, float, float)
LOCATED(double_double, double, double)

/* Only C's integers take the logical operations. */
#define C_INTEGER(TYPE, check) check(TYPE, #TYPE, true)
#define OTHER(TYPE, check) check(TYPE, #TYPE, false)

static void c_types(void) {
    C_INTEGER(MPI_SIGNED_CHAR, i8), C_INTEGER(MPI_UNSIGNED_CHAR, u8);
    C_INTEGER(MPI_SHORT, i16), C_INTEGER(MPI_UNSIGNED_SHORT, u16);
    C_INTEGER(MPI_INT, i32), C_INTEGER(MPI_UNSIGNED, u32);
    C_INTEGER(MPI_LONG, i64), C_INTEGER(MPI_UNSIGNED_LONG, u64);
    C_INTEGER(MPI_LONG_LONG, i64), C_INTEGER(MPI_UNSIGNED_LONG_LONG, u64);
    C_INTEGER(MPI_INT8_T, i8), C_INTEGER(MPI_UINT8_T, u8);
    C_INTEGER(MPI_INT16_T, i16), C_INTEGER(MPI_UINT16_T, u16);
    C_INTEGER(MPI_INT32_T, i32), C_INTEGER(MPI_UINT32_T, u32);
    C_INTEGER(MPI_INT64_T, i64), C_INTEGER(MPI_UINT64_T, u64);
    OTHER(MPI_AINT, i64), OTHER(MPI_OFFSET, i64), OTHER(MPI_COUNT, i64), OTHER(MPI_BYTE, bytes);
    OTHER(MPI_FLOAT, f32), OTHER(MPI_DOUBLE, f64), OTHER(MPI_LONG_DOUBLE, extended);
    OTHER(MPI_C_BOOL, boolean), OTHER(MPI_CXX_BOOL, boolean);
    OTHER(MPI_C_FLOAT_COMPLEX, c32), OTHER(MPI_CXX_FLOAT_COMPLEX, c32);
    OTHER(MPI_C_DOUBLE_COMPLEX, c64), OTHER(MPI_CXX_DOUBLE_COMPLEX, c64);
    OTHER(MPI_C_LONG_DOUBLE_COMPLEX, c_extended), OTHER(MPI_CXX_LONG_DOUBLE_COMPLEX, c_extended);
    OTHER(MPI_SHORT_INT, short_int), OTHER(MPI_2INT, int_int), OTHER(MPI_LONG_INT, long_int);
    OTHER(MPI_FLOAT_INT, float_int), OTHER(MPI_DOUBLE_INT, double_int);
    OTHER(MPI_LONG_DOUBLE_INT, extended_int);
}

static void fortran_types(void) {
    OTHER(MPI_INTEGER, i32), OTHER(MPI_LOGICAL, logical);
    OTHER(MPI_INTEGER1, i8), OTHER(MPI_INTEGER2, i16);
    OTHER(MPI_INTEGER4, i32), OTHER(MPI_INTEGER8, i64);
    OTHER(MPI_REAL, f32), OTHER(MPI_DOUBLE_PRECISION, f64);
    OTHER(MPI_REAL4, f32), OTHER(MPI_REAL8, f64), OTHER(MPI_REAL16, quad);
    OTHER(MPI_COMPLEX, c32), OTHER(MPI_DOUBLE_COMPLEX, c64);
    OTHER(MPI_COMPLEX8, c32), OTHER(MPI_COMPLEX16, c64), OTHER(MPI_COMPLEX32, c_quad);
    OTHER(MPI_2INTEGER, int_int), OTHER(MPI_2REAL, float_float);
    OTHER(MPI_2DOUBLE_PRECISION, double_double);
}

int main(void) {
    start();
    c_types();
    fortran_types();
    return finish();
}
