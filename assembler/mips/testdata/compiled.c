/* Makes a compiler use division, bit fields, jump tables, unaligned and 64-bit values, and floating point. */
#ifdef __mips__
static void put(int c) {
    register int service __asm__("$2") = 11, argument __asm__("$4") = c;
    __asm__ volatile("syscall" : : "r"(service), "r"(argument));
}
#else
#include <stdio.h>
#define put putchar
#endif

static void digits(unsigned n) {
    if (n > 9) digits(n / 10);
    put('0' + n % 10);
}

static void show(unsigned n) { digits(n); put('\n'); }

struct __attribute__((packed)) record { char tag; int value; unsigned low : 5, high : 7; };

struct record record;
volatile int seed = 77;
double weights[4] = {0.5, -1.25, 3, 1e6};

static int pick(int which, int x) {
    switch (which) {
    case 0: return x / seed;
    case 1: return x % seed;
    case 2: return (signed char)x + (short)x;
    case 3: return __builtin_clz(x | 1);
    case 4: return __builtin_bswap32(x);
    case 5: return x < seed ? x : ~x;
    default: return (unsigned)x >> which | (unsigned)x << (32 - which);
    }
}

int main(void) {
    unsigned long long total = 1;
    double sum = 0;
    for (int i = 0; i < 8; i++) {
        int x = pick(i, seed * 1234567 - i);
        record.value = x;
        record.high = x;
        total += (long long)x * seed;
        sum += weights[i & 3] * (float)(x % 100);
        show(record.value + record.high);
        show(total >> 29);
        show(sum < 5 ? (int)-sum : (int)(sum / 3));
    }
    return 0;
}
