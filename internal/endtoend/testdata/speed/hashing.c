/* Counting words in a hash table with chains: pointers, bytes and short loops. */
struct entry {
    struct entry *next;
    char word[8];
    int count;
};

static struct entry pool[40000], *buckets[4096];
static int used;

static unsigned hash(const char *word) {
    unsigned h = 5381;
    while (*word) h = h * 33 ^ (unsigned char)*word++;
    return h;
}

__attribute__((noinline)) static int same(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

__attribute__((noinline)) static struct entry *find(const char *word) {
    struct entry **bucket = &buckets[hash(word) % 4096], *e;
    for (e = *bucket; e; e = e->next)
        if (same(e->word, word)) return e;
    e = &pool[used++];
    for (int i = 0; (e->word[i] = word[i]); i++) {}
    e->next = *bucket;
    return *bucket = e;
}

int main(void) {
    unsigned seed = 7, sum = 0;
    char word[8];
    for (int round = 0; round < 1000000; round++) {
        seed = seed * 69069 + 1;
        int length = 2 + (seed >> 30);
        for (int i = 0; i < length; i++) word[i] = 'a' + (seed >> (12 + 3 * i) & 7);
        word[length] = 0;
        sum = sum * 33 + ++find(word)->count;
    }
    return sum;
}
