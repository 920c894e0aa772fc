/* Preloaded into IMB, it has times printed to four decimals. It is not called while a clock runs.
 *
 * With IMB's two, 34 ns and 36 ns would compare as 3 to 4.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* IMB makes the format of a row with this one. */
static const char COARSE[] = "%%%d.2f", FINE[] = "%%%d.4f";

int sprintf(char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsprintf(text, strcmp(format, COARSE) ? format : FINE, arguments);
    va_end(arguments);
    return length;
}
