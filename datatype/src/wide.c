/* Arithmetic on long double and IEEE binary128 for wide.rs. Values travel by
 * pointer, because Rust cannot name either type in a signature. */
#include <float.h>

#if LDBL_MANT_DIG == 113
typedef long double quad;
#else
typedef __float128 quad;
#endif

_Static_assert(sizeof(long double) == 16, "long double must fill 16 bytes");

#define ARITHMETIC(name, type)                                                 \
    void oxmpi_##name##_add(const type *a, const type *b, type *out) { *out = *a + *b; } \
    void oxmpi_##name##_sub(const type *a, const type *b, type *out) { *out = *a - *b; } \
    void oxmpi_##name##_mul(const type *a, const type *b, type *out) { *out = *a * *b; } \
    _Bool oxmpi_##name##_less(const type *a, const type *b) { return *a < *b; } \
    _Bool oxmpi_##name##_equal(const type *a, const type *b) { return *a == *b; }

ARITHMETIC(long_double, long double)
ARITHMETIC(quad, quad)

void oxmpi_long_double_to_quad(const long double *from, quad *to) { *to = *from; }
void oxmpi_quad_to_long_double(const quad *from, long double *to) { *to = (long double)*from; }
