/* Binomial coefficients by plain recursion: a call, a push and a pop every few instructions. */
__attribute__((optimize("no-optimize-sibling-calls", "no-inline"))) int choose(int n, int k) {
    return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k);
}

int main(void) { return choose(25, 12); }
