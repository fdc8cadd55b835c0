// Plays a waveform's samples into the generated tap, and its ticks into the cores. It is compiled behind pipes.h.
//
//     model SOCKET
//
// SOCKET is an inherited file descriptor. Each playing is a stream of records, of which the last has END. The cores then
// halt, and the notes go back, of which the last has the kind END. While a file plays, every clock has its own record, so
// the host's accesses add no tick.
#include <sys/socket.h>

#include <cstdlib>
#include <cstring>
#include <iterator>
#include <set>

#include "Vstatsmod_wave_tap.h"
#include "cores.h"

namespace {

using Tap = Vstatsmod_wave_tap;

struct Field {
    unsigned word, shift;
    uint64_t mask;
    constexpr uint64_t of(const uint64_t* words) const { return words[word] >> shift & mask; }
};

#include "ports.h"

struct Record {
    uint64_t time, flags, values[WORDS], unknown[WORDS];
};

// Its kind is one of these, or a record's flag.
constexpr uint64_t RETIRED = 0, UNKNOWN = 1, UNKNOWN_CONTEXT = 3;
struct Note {
    uint64_t kind, value, after, time, pc = 0;
};

constexpr unsigned INSTRUCTIONS = 1 << 1;
// No program has this many different instructions, so the rest would tell nothing more.
constexpr size_t MOST_NOTES = 1 << 22;

// One playing of the file.
class Playing {
  public:
    // Gives false at the end.
    bool next(Ticks& ticks) {
        const Record& record = take();
        if (const uint64_t fresh = record.flags & ~(HELD | END | noted | (ran == 0 ? RESTARTS : 0)); fresh != 0) {
            for (uint64_t flag = END << 1; flag <= fresh; flag <<= 1) {
                if (fresh & flag) notes.push_back({flag, 0, ran, record.time});
            }
            noted |= fresh;
        }
        if (record.flags & END) {
            notes.push_back({END, 0, ran, record.time});
            send(cable, notes.data(), notes.size() * sizeof(Note), MSG_NOSIGNAL);
            return false;
        }
        apply(tap, record.values, record.unknown);
        if (taken == 1) edge(true);
        edge(record.flags & HELD);
        const Tap& model = tap;
#define ONE_FROM_TAP(n)                                                                                                  \
    EACH_FIELD(FROM_TAP, n)                                                                                              \
    look(record, n, tap.tick_##n##_valid, uint64_t{tap.tick_##n##_pc_high} << 32 | tap.tick_##n##_pc, tap.tick_##n##_events, \
         tap.tick_##n##_valid_x, tap.tick_##n##_pc_x | tap.tick_##n##_pc_high_x | tap.tick_##n##_events_x | tap.tick_##n##_flow_x, \
         tap.tick_##n##_mode_x | tap.tick_##n##_context_id_x | tap.tick_##n##_store_size_x | tap.tick_##n##_irq_lines_x |     \
             (tap.tick_##n##_store_size ? tap.tick_##n##_store_address_x : 0) | tap.tick_##n##_irq_masked_x |                \
             tap.tick_##n##_data_address_x | tap.tick_##n##_data_high_x | tap.tick_##n##_moves_stack_x);
        EACH_TICK(ONE_FROM_TAP);
        ran += tap.tick_0_valid;
        return true;
    }

  private:
    static constexpr size_t CHUNK = 512, KEPT = 2 * CHUNK;

    // The host sends nothing after END until it has the notes.
    const Record& take() {
        while (received < (taken + 1) * sizeof(Record)) {
            const size_t at = received % sizeof records, room = std::min(sizeof records - at, CHUNK * sizeof(Record));
            const ssize_t count = read(cable, reinterpret_cast<char*>(records) + at, room);
            if (count == 0 || (count < 0 && errno != EINTR)) _exit(0);
            if (count > 0) received += count;
        }
        return records[taken++ % KEPT];
    }

    void edge(bool held) {
        tap.held = tap.rst = held;
        tap.clk = 0;
        tap.eval();
        tap.clk = 1;
        tap.eval();
    }

    // For the first spoilt tick, names the input that was unknown last, of those that can have spoilt it.
    void blame(uint64_t kind, uint64_t suspects) {
        if (suspects == 0 || std::exchange(has_blamed[kind == UNKNOWN], true)) return;
        for (uint64_t back = 1; back <= std::min<uint64_t>(taken, CHUNK - 1); back++) {
            const Record& record = records[(taken - back) % KEPT];
            for (uint64_t input = 0; input < std::size(INPUTS); input++) {
                if ((suspects >> input % 64 & 1) && INPUTS[input].of(record.unknown) != 0) {
                    return notes.push_back({kind, input, ran, record.time});
                }
            }
        }
        notes.push_back({kind, static_cast<uint64_t>(__builtin_ctzll(suspects)), ran, records[(taken - 1) % KEPT].time});
    }

    // Notes what spoils tick n, or else its instruction if that is new. The last three are the twins of the tap's outputs.
    void look(const Record& record, unsigned n, bool valid, uint64_t pc, uint64_t events, uint64_t valid_x, uint64_t count_x,
              uint64_t context_x) {
        const uint64_t unknown = valid_x | (valid ? count_x : 0);
        blame(UNKNOWN, unknown);
        blame(UNKNOWN_CONTEXT, valid ? context_x : 0);
        if (unknown != 0 || !valid || !(events & INSTRUCTIONS) || WORD[n].of(record.unknown) != 0) return;
        const Instruction instruction{pc, uint64_t{n / PORTS} << 32 | WORD[n].of(record.values)};
        if (std::exchange(recent[(pc / 2 * HARTS + n / PORTS) % recent.size()], instruction) == instruction) return;
        if (notes.size() < MOST_NOTES && retired.insert(instruction).second) {
            notes.push_back({RETIRED, instruction.second, ran, record.time, pc});
        }
    }

    Tap tap{"tap"};
    Record records[KEPT] = {};
    uint64_t received = 0, taken = 0;
    // The clocks in which the CPU has run.
    uint64_t ran = 0;
    uint64_t noted = 0;
    bool has_blamed[2] = {};
    std::vector<Note> notes;
    // An address, and a hart above a word.
    using Instruction = std::pair<uint64_t, uint64_t>;
    std::vector<Instruction> recent = std::vector<Instruction>(1 << 14, {0, UINT64_MAX});
    std::set<Instruction> retired;
};

// The link's bus, under the names that a board with no core has for it.
struct Bus {
    uint8_t remote_bus_start, remote_bus_write, remote_bus_done, remote_asks, remote_armed;
    uint32_t remote_bus_address, remote_bus_write_data;
    uint64_t remote_bus_read_data;
    // An access to no core is answered with 0.
    bool was_astray;
};

void clock(Vtop& link, Bus& bus) {
    const bool is_astray = link.bus_start && !bus.remote_bus_start;
    link.bus_done = bus.remote_bus_done || bus.was_astray;
    link.bus_read_data = bus.remote_bus_done ? bus.remote_bus_read_data : 0;
    bus.was_astray = is_astray;
    link.clk = 0;
    link.eval();
    link.clk = 1;
    link.eval();
    bus.remote_bus_start = link.bus_start && link.bus_address >> 28 == CORE >> 28;
    bus.remote_bus_write = link.bus_write;
    bus.remote_bus_address = link.bus_address & 0xfffffff;
    bus.remote_bus_write_data = link.bus_write_data;
}

bool has_samples() {
    pollfd samples = {cable, POLLIN, 0};
    return poll(&samples, 1, 0) > 0;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 2) return 2;
    cable = std::atoi(arguments[1]);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const auto model = std::make_unique<Vtop>();
    Vtop& link = *model;
    Cores cores;
    Bus bus{};
    link.uart_rx = link.shortcut_used = link.rst = 1;
    clock(link, bus);
    link.rst = 0;

    std::unique_ptr<Playing> playing;
    unsigned link_idle_for = 0, halting_for = 0;
    for (bool is_idle = false; exchange(is_idle);) {
        if (!playing && halting_for == 0 && has_samples()) playing = std::make_unique<Playing>();
        for (unsigned left = playing ? FREE_BATCH : BUSY_BATCH; left != 0; left--) {
            if (!link.shortcut_idle || !incoming.empty()) link_idle_for = 0;
            if (link_idle_for < SETTLED) {
                link_idle_for++;
                pass_bytes(link);
                clock(link, bus);
            }
            Ticks ticks{};
            if (playing && !playing->next(ticks)) {
                playing.reset();
                halting_for = DEPTH;
            }
            for (Tick& tick : ticks.of) tick.halt = halting_for != 0;
            halting_for -= halting_for != 0;
            cores.clock(bus, ticks);
        }
        is_idle = !playing && halting_for == 0 && link_idle_for == SETTLED && !cores.busy();
    }
}
