/* Sorting, hashing and linked structures. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 500, BUCKETS = 61 };

struct entry { struct entry *next; int count; char key[14]; };
struct tree { struct tree *left, *right; short key; };

static struct entry *table[BUCKETS];

static void quicksort(int *a, int n) {
    if (n < 2) return;
    int pivot = a[n / 2], i = 0, j = n - 1;
    for (;; i++, j--) {
        while (a[i] < pivot) i++;
        while (a[j] > pivot) j--;
        if (i >= j) break;
        int held = a[i];
        a[i] = a[j], a[j] = held;
    }
    quicksort(a, i), quicksort(a + i, n - i);
}

static void mergesort(int *a, int n, int (*before)(int, int)) {
    if (n < 2) return;
    int half = n / 2, *left = malloc(half * sizeof *a);
    mergesort(a, half, before), mergesort(a + half, n - half, before);
    memcpy(left, a, half * sizeof *a);
    for (int i = 0, j = half, k = 0; i < half; k++) a[k] = j < n && before(a[j], left[i]) ? a[j++] : left[i++];
    free(left);
}

static int descending(int a, int b) { return a > b; }

static uint32_t crc(const void *data, size_t size) {
    uint32_t sum = ~0u;
    for (const unsigned char *p = data; size--; p++) {
        sum ^= *p;
        for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1 ? 0xEDB88320 : 0);
    }
    return ~sum;
}

static struct entry *find(const char *key) {
    uint64_t hash = 0xCBF29CE484222325;
    for (const char *p = key; *p; p++) hash = (hash ^ *p) * 0x100000001B3;
    struct entry **link = &table[hash % BUCKETS];
    while (*link && strcmp((*link)->key, key)) link = &(*link)->next;
    if (!*link) strcpy((*link = calloc(1, sizeof **link))->key, key);
    return *link;
}

static struct tree *insert(struct tree *t, short key) {
    if (!t) *(t = malloc(sizeof *t)) = (struct tree){NULL, NULL, key};
    else if (key < t->key) t->left = insert(t->left, key);
    else t->right = insert(t->right, key);
    return t;
}

static int height(const struct tree *t) {
    if (!t) return 0;
    int left = height(t->left), right = height(t->right);
    return 1 + (left > right ? left : right);
}

int main(void) {
    int numbers[COUNT];
    struct tree *root = NULL;
    char key[14];
    for (int i = 0; i < COUNT; i++) {
        numbers[i] = rand() % 2001 - 1000;
        root = insert(root, numbers[i]);
        snprintf(key, sizeof key, "k%d", numbers[i] / 20);
        find(key)->count++;
    }
    quicksort(numbers, COUNT);
    printf("%d %08x\n", numbers[0], crc(numbers, sizeof numbers));
    mergesort(numbers, COUNT, descending);
    printf("%d %08x %d\n", numbers[0], crc(numbers, sizeof numbers), height(root));
    for (int i = 0; i < BUCKETS; i++)
        for (struct entry *e = table[i]; e; e = e->next) printf("%s=%d ", e->key, e->count);
    return 0;
}
