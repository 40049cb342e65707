/* Filling, sieving and summing an array: the loops of a first course. */
enum { SIZE = 100000 };

static unsigned char composite[SIZE];

int main(void) {
    int primes = 0;
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < SIZE; i++) composite[i] = 0;
        for (int i = 2; i < SIZE; i++) {
            if (composite[i]) continue;
            primes++;
            for (int multiple = 2 * i; multiple < SIZE; multiple += i) composite[multiple] = 1;
        }
    }
    return primes;
}
