/* Correct C whose compiled form looks wrong to a careless checker. It calls no
   library, and main returns 0 if all is well. */
#include <stdarg.h>
#define apart __attribute__((noinline))

struct flags { unsigned ready : 1, mode : 3; int level : 9; unsigned char tail; };
struct padded { char tag; int value; short small; };
struct big { int words[9]; char last; };
struct __attribute__((packed)) packed { char first; int odd; short half; };
union mixed { char bytes[8]; int word; long long wide; };

volatile int three = 3;
struct big kept;
struct flags latest;

/* The compiler copies large structures with this. */
void *memcpy(void *to, const void *from, __SIZE_TYPE__ n) {
    while (n--) ((volatile char *)to)[n] = ((const char *)from)[n];
    return to;
}

apart int level(struct flags *f) { return f->ready ? f->level + f->mode : 0; }
apart struct flags ready(int n) { struct flags f; f.ready = 1; f.level = n; return f; }
apart int bit_fields(int n) {
    struct flags f;
    f.ready = 1; f.mode = n; f.level = -n;
    latest = ready(n);
    return level(&f) + latest.level - n;
}

apart struct padded pad(int n) { struct padded p; p.tag = 1; p.value = n; p.small = 2; return p; }
apart int unpad(struct padded p) { return p.tag + p.value + p.small; }
apart void copy(struct big *to, const struct big *from) { *to = *from; }
apart int ends(int skip, struct big b) { return b.words[skip] + b.last; }
apart int copies(int n) {
    struct big a, b;
    a.words[1] = n; a.last = 1;
    copy(&kept, &a);
    copy(&b, &kept);
    return unpad(pad(n)) + ends(1, b);
}

apart void put(struct packed *p, int n) { p->odd = n; p->half = n; }
apart int get(const struct packed *p) { return p->odd + p->half; }
apart int unaligned(int n) { struct packed p[2]; put(p + 1, n); put(p, 1); return get(p + 1) + get(p); }

apart int first(union mixed m) { return m.bytes[0]; }
apart union mixed mix(int n) { union mixed m; m.bytes[0] = n; return m; }

apart int total(int count, ...) {
    va_list list;
    int sum = 0;
    va_start(list, count);
    while (count--) sum += va_arg(list, int);
    va_end(list);
    return sum;
}

apart void count_up(int *to, int n) { for (int i = 0; i < n; i++) to[i] = i; }
apart int on_stack(int n) {
    int *a = __builtin_alloca(4 * n), b[n];
    count_up(a, n);
    count_up(b, n);
    return a[n - 1] + b[1];
}

apart int odd(int n);
apart int even(int n) { return n ? odd(n - 1) : 1; }
apart int odd(int n) { return n ? even(n - 1) : 0; }
apart int seven(int a, int b, int c, int d, int e, int f, int g) { return a + b + c + d + e + f + g; }
apart int rotated(int a, int b, int c, int d, int e, int f, int g) { return seven(g, a, b, c, d, e, f + 1); }
int (*volatile chosen)(int) = even;
apart int through(int n) { return chosen(n + 1); }

apart int table(int n, int x) {
    switch (n) {
    case 0: return x + 1;
    case 1: return even(x);
    case 2: return x * 5;
    case 3: return odd(x) + 2;
    case 4: return x ^ 9;
    case 6: return -x;
    default: return 0;
    }
}

apart int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }
apart long long widen(int a, long long b) { return b * a; }
static apart int leaf(int x) { return x + three; }
apart int keeps_scratch(int a, int b, int c, int d) { return leaf(a) + b * leaf(c) + d * leaf(b) + a; }
apart int partly(int use, int n) { int v; if (use) v = leaf(n); leaf(0); return use ? v : 0; }

int main(void) {
    int n = three, sum = 0;
    for (int i = 0; i < 8; i++) sum += table(i, n);
    return (bit_fields(n) != 0) | (copies(n) != 10) << 1 | (unaligned(n) != 8) << 2 | (first(mix(n)) != 3) << 3 |
           (total(6, 1, 2, n, 4, 5, 6) != 21 || on_stack(n) != 3) << 4 |
           (rotated(1, 2, n, 4, 5, 6, 7) != 29 || through(n) != 1 || sum != 29) << 5 |
           (ackermann(2, n) != 9 || widen(n, 1LL << 32) >> 32 != 3) << 6 |
           (keeps_scratch(0, 0, 0, n) != 12 || partly(n - 3, n) != 0) << 7;
}
