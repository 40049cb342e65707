/* The ways that a compiler calls and returns. */
#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>

#define CALLED __attribute__((noinline))

struct point { int x, y, z; };
struct record { char tag; short small; int values[9]; };

CALLED int is_odd(unsigned n);
CALLED int is_even(unsigned n) { return n == 0 ? 1 : is_odd(n - 1); }
CALLED int is_odd(unsigned n) { return n == 0 ? 0 : is_even(n - 1); }

CALLED int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
CALLED int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }

CALLED int weigh(int a, int b, int c, int d, int e, long long f, char g) { return a + 2 * b + 3 * c + 4 * d + 5 * e + (f >> 30) + g; }
CALLED int reweigh(int a, int b, int c, int d, int e, long long f, char g) { return weigh(b, a, d, c, e + 1, f * 2, g); }

CALLED long long total(int count, ...) {
    va_list values;
    long long sum = 0;
    va_start(values, count);
    while (count-- > 0) sum += count % 2 ? va_arg(values, int) : va_arg(values, double);
    va_end(values);
    return sum;
}

CALLED struct point turned(struct point p, struct point by) { return (struct point){p.y + by.x, p.z + by.y, p.x + by.z}; }

CALLED int summed(struct record r) {
    for (int i = 1; i < 9; i++) r.values[0] += r.values[i];
    return r.values[0] + r.tag + r.small;
}

CALLED int triangle(int n) {
    int row[n], *copy = alloca(n * sizeof *copy);
    for (int i = 0; i < n; i++) copy[i] = row[i] = i + (i ? row[i - 1] : 0);
    return copy[n - 1] + (n > 1 ? triangle(n - 1) : 0);
}

/* A static function lets the compiler keep values in scratch registers across its calls. */
static CALLED int twice(int n) { return 2 * n + 1; }
CALLED int across(int a, int b, int c) { return twice(a) + b * twice(c) + c; }

CALLED int apply(int (*f)(int), int n) { return f(n + 1); }
CALLED int say(const char *text) { return puts(text); }

CALLED void hanoi(int discs, char from, char to, char spare) {
    if (discs == 0) return;
    hanoi(discs - 1, from, spare, to);
    printf("%c%c ", from, to);
    hanoi(discs - 1, spare, to, from);
}

CALLED int large_frame(int seed) {
    volatile unsigned char bytes[5000];
    for (int i = 0; i < 5000; i++) bytes[i] = seed += i;
    return bytes[4999] + bytes[seed % 5000];
}

int main(void) {
    struct point p = turned((struct point){1, 2, 3}, (struct point){10, 20, 30});
    struct record r = {'r', -3, {1, 2, 3, 4, 5, 6, 7, 8, 9}};
    printf("%d %d %d\n", is_even(1001), fibonacci(15), ackermann(2, 3));
    printf("%d %lld\n", reweigh(1, 2, 3, 4, 5, 6LL << 32, 7), total(6, 1, 2.5, 3, 4.5, 5, 6e10));
    printf("%d %d %d %d %d\n", p.x, p.y, p.z, summed(r), r.values[0]);
    printf("%d %d %d %d\n", triangle(9), across(3, 4, 5), apply(fibonacci, 9), large_frame(7));
    hanoi(3, 'a', 'c', 'b');
    say("done");
    return 0;
}
