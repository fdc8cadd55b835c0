// One clock of the CPU, as the cores take it. `shape.h` gives HARTS, PORTS, HART_BITS, EACH_TICK and EACH_FIELD.
#include <cstdint>

#include "shape.h"

struct Tick {
#define DECLARE(type, field, _) type field;
    EACH_FIELD(DECLARE, 0);
#ifdef STATSMOD_SENSOR
    Draw draw;
#endif
};

// One for each retire port of each hart.
struct Ticks {
    Tick of[HARTS * PORTS];
};

// Each copies tick n between the model `model` and the variable `ticks`.
#define FROM_BOARD(type, field, n) ticks.of[n].field = model.remote_tick_##n##_##field;
#define FROM_TAP(type, field, n) ticks.of[n].field = model.tick_##n##_##field;
#define TO_CORE(type, field, n) model.tick_##n##_##field = ticks.of[n].field;
