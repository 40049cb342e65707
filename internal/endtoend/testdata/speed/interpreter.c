/* A stack machine that adds up the lengths of Collatz sequences: a jump table in a loop. */
enum { PUSH, LOAD, STORE, ADD, MUL, AND, SHIFT, LESS, IF_ZERO, JUMP, STOP };
enum { START, VALUE, STEPS };

static const int collatz[] = {
    /*  0 */ LOAD, START, PUSH, 1, ADD, STORE, START, LOAD, START, STORE, VALUE,
    /* 11 */ PUSH, 1, LOAD, VALUE, LESS, IF_ZERO, 53,
    /* 18 */ LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS, LOAD, VALUE, PUSH, 1, AND, IF_ZERO, 44,
    /* 32 */ LOAD, VALUE, PUSH, 3, MUL, PUSH, 1, ADD, STORE, VALUE, JUMP, 11,
    /* 44 */ LOAD, VALUE, PUSH, 1, SHIFT, STORE, VALUE, JUMP, 11,
    /* 53 */ PUSH, 8000, LOAD, START, LESS, IF_ZERO, 0, STOP,
};

const int *volatile program = collatz;
static int variables[3];

int main(void) {
    const int *code = program;
    int stack[16], *top = stack, at = 0;
    for (;;) {
        switch (code[at++]) {
        case PUSH: *++top = code[at++]; break;
        case LOAD: *++top = variables[code[at++]]; break;
        case STORE: variables[code[at++]] = *top--; break;
        case ADD: top--, *top += top[1]; break;
        case MUL: top--, *top *= top[1]; break;
        case AND: top--, *top &= top[1]; break;
        case SHIFT: top--, *top >>= top[1]; break;
        case LESS: top--, *top = *top < top[1]; break;
        case IF_ZERO: at = *top-- ? at + 1 : code[at]; break;
        case JUMP: at = code[at]; break;
        default: return variables[STEPS];
        }
    }
}
