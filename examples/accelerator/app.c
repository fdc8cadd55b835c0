/* Two callers give the accelerator the same work. One waits for it, and one has other things to do. */
#define GCD ((volatile unsigned *)0x90000000)

static volatile unsigned chores;

__attribute__((noipa)) static unsigned waits(unsigned a, unsigned b)
{
    GCD[0] = a;
    GCD[1] = b;
    return GCD[0];
}

__attribute__((noipa)) static unsigned overlaps(unsigned a, unsigned b)
{
    GCD[0] = a;
    GCD[1] = b;
    for (int i = 0; i < 40; i++)
        chores++;
    return GCD[0];
}

int main(void)
{
    unsigned wrong = 0;
    for (unsigned job = 0; job < 10; job++)
        wrong |= (waits(3000, 3) != 3) | (overlaps(3000, 3) != 3);
    return (int)wrong;
}
