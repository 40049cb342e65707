/* Every printf conversion, with each combination of flags, width and precision. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const flags[] = {"", "-", "+", " ", "#", "0", "-0", "+0", "#0"};
static const char *const fields[] = {"", "9", ".0", ".3", "12.5", ".18"};

static void report(const char *format, ...) {
    char line[24];
    va_list values;
    va_start(values, format);
    int wanted = vsnprintf(line, sizeof line, format, values);
    va_end(values);
    fprintf(stdout, "%s (%d)\n", line, wanted);
}

static void combine(const char *flag, const char *field) {
    static const char *const words[] = {"d", "u", "o", "x", "X", "hd", "hhu", "hhi", "zu"};
    static const char *const longs[] = {"lld", "llu", "llx"};
    static const int numbers[] = {0, 1, -1, 200, 70000, -2147483647 - 1};
    static const double reals[] = {0, -0.0, 0.5, 2.5, -1234.5678, 1e-5, 70000.125, 1.3e21, 1e-300, INFINITY, -NAN};
    char format[32];
    for (int i = 0; i < 9; i++) {
        sprintf(format, "[%%%s%s%s]", flag, field, words[i]);
        for (int j = 0; j < 6; j++) printf(format, numbers[j]);
    }
    for (int i = 0; i < 3; i++) {
        sprintf(format, "[%%%s%s%s]", flag, field, longs[i]);
        for (int j = 0; j < 6; j++) printf(format, numbers[j] * 4294967296LL + j);
    }
    for (const char *verb = "feEgGa"; *verb; verb++) {
        sprintf(format, "[%%%s%s%c]", flag, field, *verb);
        for (int j = 0; j < 11; j++) printf(format, reals[j]);
    }
    sprintf(format, "[%%%s%ss|%%%s%sc]\n", flag, field, flag, field);
    printf(format, "letters", 'z');
}

int main(void) {
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 6; j++) combine(flags[i], fields[j]);
    int count;
    printf("%*d|%-*d|%*d|%.*f|%.*s|100%%%n\n", 5, 1, 5, 2, -5, 3, 2, 3.14159, -1, "all", &count);
    printf("%d %p %p %lf %d %lld %f %c\n", count, (void *)0, (void *)0x1234, 1.5, 7, 1LL << 40, 2.25, '!');
    printf("%g %.3g %.2f\n", 999999.5, 0.00009999, 0.995);
    report("%d and %f", 4, 0.125);
    report("%s %lld", "too long for the buffer", 5LL);
    puts("puts"), fputs("fputs", stdout), putchar('a'), putc('b', stdout), fputc('\n', stdout);
    fwrite("fwrite\n", 1, 7, stdout);
    return fflush(stdout);
}
