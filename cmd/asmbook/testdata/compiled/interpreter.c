/* Jump tables: a parser, and two interpreters of the code that it makes. */
#include <stdio.h>
#include <stdlib.h>

enum { HALT, PUSH, LOAD, ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATE };

static int code[100], length;
static const char *next;

static void expression(void);

static void fail(const char *why) {
    printf("%s at \"%s\"\n", why, next);
    exit(2);
}

static void factor(void) {
    switch (*next++) {
    case '(': expression(), next++; break;
    case '-': factor(), code[length++] = NEGATE; break;
    case '+': factor(); break;
    case 'x': code[length++] = LOAD; break;
    case '0' ... '9': code[length++] = PUSH, code[length++] = next[-1] - '0'; break;
    default: fail("no factor");
    }
}

static void term(void) {
    for (factor(); *next == '*' || *next == '/';) {
        int operation = *next++ == '*' ? MULTIPLY : DIVIDE;
        factor(), code[length++] = operation;
    }
}

static void expression(void) {
    for (term(); *next == '+' || *next == '-';) {
        int operation = *next++ == '+' ? ADD : SUBTRACT;
        term(), code[length++] = operation;
    }
}

int switched(int x) {
    int stack[20], *top = stack;
    for (const int *pc = code;;) switch (*pc++) {
        case HALT: return top[-1];
        case PUSH: *top++ = *pc++; break;
        case LOAD: *top++ = x; break;
        case ADD: top--, top[-1] += *top; break;
        case SUBTRACT: top--, top[-1] -= *top; break;
        case MULTIPLY: top--, top[-1] *= *top; break;
        case DIVIDE: top--, top[-1] /= *top; break;
        case NEGATE: top[-1] = -top[-1]; break;
    }
}

int threaded(int x) {
    static const void *const labels[] = {&&halt, &&push, &&load, &&add, &&subtract, &&multiply, &&divide, &&negate};
    int stack[20], *top = stack;
    const int *pc = code;
    goto *labels[*pc++];
push: *top++ = *pc++; goto *labels[*pc++];
load: *top++ = x; goto *labels[*pc++];
add: top--, top[-1] += *top; goto *labels[*pc++];
subtract: top--, top[-1] -= *top; goto *labels[*pc++];
multiply: top--, top[-1] *= *top; goto *labels[*pc++];
divide: top--, top[-1] /= *top; goto *labels[*pc++];
negate: top[-1] = -top[-1]; goto *labels[*pc++];
halt: return top[-1];
}

int main(void) {
    static const char *const sources[] = {"1+2*3", "(x+4)*(x-4)/3", "-x*-x*+x-9/(x*x+1)", "2*?"};
    for (int i = 0; i < 4; i++) {
        next = sources[i], length = 0;
        expression(), code[length] = HALT;
        for (int x = -20; x <= 20; x += 5) printf("%d/%d ", switched(x), threaded(x));
        putchar('\n');
    }
    return 0;
}
