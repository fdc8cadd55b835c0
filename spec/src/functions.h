#ifndef __ASSEMBLER__
/* `slave` is where your SoC has put the bus slave. Neither function may be interrupted by a call of either. */
static inline void statsmod_write(volatile unsigned *slave, unsigned address, unsigned value)
{
    slave[STATSMOD_MAILBOX_ADDRESS / 4] = address;
    slave[STATSMOD_MAILBOX_WRITE / 4] = value;
    while (slave[STATSMOD_MAILBOX_BUSY / 4]) {
    }
}

static inline unsigned long long statsmod_read(volatile unsigned *slave, unsigned address)
{
    slave[STATSMOD_MAILBOX_READ / 4] = address;
    while (slave[STATSMOD_MAILBOX_BUSY / 4]) {
    }
    return (unsigned long long)slave[STATSMOD_MAILBOX_HIGH / 4] << 32 | slave[STATSMOD_MAILBOX_LOW / 4];
}

/* A marker is one store, and `statsmod profile --markers` obeys it. Outside the reference SoC, define STATSMOD_SLAVE
 * as the bus slave's address. The compiler moves no memory access across a marker. */
static inline __attribute__((always_inline)) void statsmod_mark(unsigned marker)
{
    __asm__ volatile("" ::: "memory");
#ifdef STATSMOD_SLAVE
    ((volatile unsigned *)(STATSMOD_SLAVE))[STATSMOD_MAILBOX_MARK / 4] = marker;
#else
    ((volatile unsigned *)STATSMOD_MEMORY_MAP_MARK)[marker] = 0;
#endif
    __asm__ volatile("" ::: "memory");
}
#define statsmod_start() statsmod_mark(STATSMOD_MARKER_START)
#define statsmod_stop() statsmod_mark(STATSMOD_MARKER_STOP)
#define statsmod_reset() statsmod_mark(STATSMOD_MARKER_RESET)
#define statsmod_dump() statsmod_mark(STATSMOD_MARKER_DUMP)
#define statsmod_dump_reset() statsmod_mark(STATSMOD_MARKER_DUMP_RESET)

/* The rest is for the reference SoC. Call this wherever the OS switches tasks: it is one store, and what
 * follows it belongs to `context`. */
static inline __attribute__((always_inline)) void statsmod_set_context(unsigned context)
{
    __asm__ volatile("" ::: "memory");
    *(volatile unsigned *)STATSMOD_MEMORY_MAP_CONTEXT = context;
    __asm__ volatile("" ::: "memory");
}

/* How many counters the program has, numbered from 0. Tasks that each keep to their own need no lock. */
static inline unsigned statsmod_counters(void)
{
    return *(volatile unsigned *)STATSMOD_MEMORY_MAP_COUNTERS;
}

#define STATSMOD_COUNTER(counter, name) \
    (((volatile unsigned *)STATSMOD_MEMORY_MAP_POOL)[8 * (counter) + STATSMOD_COUNTER_REG_##name / 4])

/* What a counter counts. A field that is left 0 does not narrow it. */
struct statsmod_binding {
    unsigned event;       /* A STATSMOD_EVENT_*. */
    unsigned modes;       /* 1 << STATSMOD_MODE_* for each mode. */
    unsigned start, end;  /* Addresses, with the end excluded. */
    unsigned has_context; /* Count only in `context`. */
    unsigned context;
};

/* Starts a counter from 0. Gives -1 if the design has no such counter or event, and otherwise 0. */
static inline int statsmod_bind(unsigned counter, struct statsmod_binding binding)
{
    unsigned modes = binding.modes ? binding.modes << 8 & STATSMOD_CONTROL_MODES : STATSMOD_CONTROL_MODES;
    if (counter >= statsmod_counters() || binding.event >= STATSMOD_EVENTS)
        return -1;
    STATSMOD_COUNTER(counter, CONTROL) = 0;
    STATSMOD_COUNTER(counter, CONTEXT) = binding.context;
    STATSMOD_COUNTER(counter, FIRST) = binding.start;
    STATSMOD_COUNTER(counter, LAST) = binding.end - 1;
    STATSMOD_COUNTER(counter, LOW) = 0;
    STATSMOD_COUNTER(counter, CONTROL) = binding.event | modes | (binding.has_context ? STATSMOD_CONTROL_USE_CONTEXT : 0);
    __asm__ volatile("" ::: "memory");
    return 0;
}

/* Stops a counter. It keeps its count. */
static inline void statsmod_unbind(unsigned counter)
{
    __asm__ volatile("" ::: "memory");
    STATSMOD_COUNTER(counter, CONTROL) = 0;
}

/* A value that the counter held during the call. It keeps no state, so it may be interrupted by anything. */
static inline unsigned long long statsmod_count(unsigned counter)
{
    unsigned high, low;
    __asm__ volatile("" ::: "memory");
    do {
        high = STATSMOD_COUNTER(counter, HIGH);
        low = STATSMOD_COUNTER(counter, LOW);
    } while (STATSMOD_COUNTER(counter, HIGH) != high);
    __asm__ volatile("" ::: "memory");
    return (unsigned long long)high << 32 | low;
}
#endif
