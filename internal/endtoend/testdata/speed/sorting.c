/* Quicksort through a comparison function: short calls and branches that cannot be predicted. */
enum { SIZE = 20000, ROUNDS = 30 };

static int values[SIZE];

static int ascending(int a, int b) { return a < b ? -1 : a > b; }

int (*volatile compare)(int, int) = ascending;

static void sort(int low, int high) {
    while (low < high) {
        int pivot = values[(low + high) / 2], i = low, j = high;
        while (i <= j) {
            while (compare(values[i], pivot) < 0) i++;
            while (compare(values[j], pivot) > 0) j--;
            if (i <= j) {
                int kept = values[i];
                values[i++] = values[j];
                values[j--] = kept;
            }
        }
        sort(low, j);
        low = i;
    }
}

int main(void) {
    unsigned seed = 1, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < SIZE; i++) values[i] = (seed = seed * 69069 + 1) >> 8;
        sort(0, SIZE - 1);
        for (int i = 0; i < SIZE; i++) sum = sum * 31 + values[i];
    }
    return sum;
}
