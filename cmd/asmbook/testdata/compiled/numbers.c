/* Floating point, division, 64-bit arithmetic and bit fields. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define CALLED __attribute__((noinline))

int64_t integers[] = {1, -1, 7, -13, 1000003, 2147483647, 0x123456789ABCDEF, -0x7000000000000001};
double reals[] = {0.1, -2.5, 3e9, 1e-310, 16777217};

struct packed { unsigned low : 3; int middle : 11; unsigned high : 18; };

CALLED void divide(int64_t a, int64_t b) {
    printf("%lld %lld %llu %llu ", a / b, a % b, (uint64_t)a / b, (uint64_t)a % b);
    printf("%d %d %u %u %d ", (int)a / (int)b, (int)a % (int)b, (unsigned)a / (unsigned)b, (unsigned)a % (unsigned)b, (int)a / 10);
    printf("%llx %lld %llx %d\n", (uint64_t)a * b, a >> (b & 63), (uint64_t)a << (b & 63), a < b);
}

CALLED void fields(int64_t n) {
    struct packed p = {n, n >> 3, n >> 5};
    printf("%u %d %u %d %d ", p.low, p.middle, p.high, (int8_t)n, (int16_t)n);
    printf("%d %d %x %.17g %.9g %.17g\n", __builtin_popcountll(n), __builtin_clz(n), __builtin_bswap32(n), (double)n, (float)n, (double)(uint64_t)n);
}

CALLED void mix(double x, float y) {
    printf("%.17g %.17g %.9g %.9g %.17g ", x + y, x * y, (float)x - y, y / 3, sqrt(fabs(x)));
    printf("%d %d %lld %u\n", x < y, x == y, (long long)x, (unsigned)fabs(x));
}

CALLED double integrate(double (*f)(double), double from, double to, int steps) {
    double width = (to - from) / steps, sum = 0;
    for (int i = 0; i < steps; i++) sum += f(from + (i + 0.5) * width);
    return sum * width;
}

CALLED double circle(double x) { return 4 / (1 + x * x); }

CALLED int escape(float re, float im) {
    float x = 0, y = 0;
    int n = 0;
    for (; n < 26 && x * x + y * y <= 4; n++) {
        float next = x * x - y * y + re;
        y = 2 * x * y + im, x = next;
    }
    return n;
}

int main(void) {
    for (int i = 0; i < 64; i++) divide(integers[i / 8], integers[i % 8]);
    for (int i = 0; i < 8; i++) fields(integers[i]);
    for (int i = 0; i < 25; i++) mix(reals[i / 5], reals[i % 5]);
    printf("%.15f\n", integrate(circle, 0, 1, 1000));
    for (float im = -1; im <= 1; im += 0.25f, putchar('\n'))
        for (float re = -2; re < 1; re += 0.07f) putchar('@' + escape(re, im));
    return 0;
}
