// Drives the simulated SoC's pins. The UART's bytes come on standard input and go to standard output.
//
//     model [--cable SOCKET MEGABITS CLOCK_HZ] CLOCKS_PER_BIT [BUS_TRACE]
//
// With CLOCKS_PER_BIT 0 the bytes are handed to the link whole, and the link is not clocked while it
// is idle. The SoC's clock stops only while nothing at all can happen, so the CPU never waits for the host.
// A design with Ethernet takes --cable. SOCKET is an inherited file descriptor, as phy.h describes.
// With STATSMOD_SPLIT the model has no core, and cores.h gives it several.
// It is compiled behind the text of pipes.h.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "Vtop.h"
#if defined(STATSMOD_MII) || defined(STATSMOD_RGMII)
#define HAS_PHY
#include "phy.h"
#endif
#ifdef STATSMOD_SENSOR
#include "sensor.h"
#endif
#ifdef STATSMOD_SPLIT
#include "cores.h"
#endif

namespace {

// The MAC shows nothing while it passes over frames that it will not answer. A full queue takes less than this.
constexpr unsigned MAC_SETTLED = 16384;
// Batches to run once the input has ended. They are what a training run learns from.
constexpr unsigned LINGER = 300;

// The host's end of the UART.
class Uart {
  public:
    explicit Uart(unsigned clocks_per_bit) : period(clocks_per_bit) {}

    bool idle() const { return sending == 0 && send_timer == 0 && receive_left == 0; }

    void clock(Vtop& soc) {
        if (send_timer == 0 && sending == 0 && !incoming.empty()) {
            sending = 0x200 | incoming.front() << 1;
            incoming.pop_front();
        }
        if (send_timer == 0 && sending != 0) {
            soc.uart_rx = sending & 1;
            sending >>= 1;
            send_timer = period;
        }
        if (send_timer != 0) send_timer--;

        if (receive_left == 0 && !soc.uart_tx) {
            receive_left = 9;
            receive_timer = period + period / 2;
        } else if (receive_left != 0 && --receive_timer == 0) {
            receive_timer = period;
            if (--receive_left != 0) {
                received = received >> 1 | soc.uart_tx << 7;
            } else if (soc.uart_tx) {
                outgoing.push_back(received);
            }
        }
    }

  private:
    const unsigned period;
    unsigned sending = 0, send_timer = 0, receive_left = 0, receive_timer = 0;
    uint8_t received = 0;
};

void trace_bus(const Vtop& soc, FILE* file) {
    static uint64_t clocks = 0;
    if (!soc.monitor_running) {
        if (clocks != 0) std::fflush(file);
        clocks = 0;
        return;
    }
    if (clocks == 0) std::fputs("start\n", file);
    if (soc.monitor_request) {
        std::fprintf(file, "%" PRIu64 " %c %08x", clocks, soc.monitor_write ? 'W' : 'R', soc.monitor_address);
        if (soc.monitor_ack) std::fprintf(file, " %08x", soc.monitor_data);
        std::fputc('\n', file);
    }
    clocks++;
}

void tick(Vtop& soc, bool link_too) {
    soc.clk = soc.link_clk = 0;
#ifdef STATSMOD_CALLS
    soc.calls_clk = 0;
#endif
#ifdef STATSMOD_FAST_EDGES
    soc.fast_clk = 0;
#endif
    soc.eval();
#ifdef STATSMOD_CALLS
    soc.calls_clk = soc.calls_awake || soc.rst;
#endif
    soc.clk = 1;
    soc.link_clk = link_too;
#ifdef STATSMOD_FAST_EDGES
    soc.fast_clk = 1;
    for (unsigned edge = 2; edge < 2 * STATSMOD_FAST_EDGES; edge++) {
        soc.eval();
        soc.fast_clk = edge & 1;
    }
#endif
    soc.eval();
}

}  // namespace

int main(int count, char** arguments) {
#ifdef HAS_PHY
    std::unique_ptr<Phy> phy;
    uint64_t clock_ps = 0;
    if (count > 4 && std::strcmp(arguments[1], "--cable") == 0) {
        cable = std::atoi(arguments[2]);
        phy = std::make_unique<Phy>(cable, std::atoi(arguments[3]));
        // `sim --udp` can give a PHY to a design with any clock. A very slow one would spend all its time there.
        clock_ps = std::min(1000000000000 / std::atoll(arguments[4]), 200000LL);
        count -= 4;
        arguments += 4;
    }
#endif
    const unsigned clocks_per_bit = count > 1 ? std::atoi(arguments[1]) : 0;
    FILE* const trace = count > 2 ? std::fopen(arguments[2], "w") : nullptr;
    if (count > 2 && !trace) {
        std::perror(arguments[2]);
        return 1;
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // Without this a CPU that asks for a plusarg ends the simulator.
    Verilated::commandArgs(1, arguments);
    const auto model = std::make_unique<Vtop>();
    Vtop& soc = *model;
    Uart uart(clocks_per_bit);
#ifdef STATSMOD_SPLIT
    Cores cores;
#elif defined(STATSMOD_SENSOR)
    Sensor sensor;
#endif
    soc.uart_rx = 1;
    soc.shortcut_used = clocks_per_bit == 0;
    soc.rst = 1;
    tick(soc, true);
    soc.rst = 0;

    const unsigned settled = cable < 0 ? SETTLED : MAC_SETTLED;
    unsigned link_idle_for = 0;
    for (unsigned alone_for = 0; alone_for < LINGER;) {
        for (unsigned left = soc.monitor_running ? FREE_BATCH : BUSY_BATCH; left != 0; left--) {
            if (!soc.shortcut_idle || !incoming.empty() || !uart.idle()) link_idle_for = 0;
            if (link_idle_for < settled) link_idle_for++;
            if (clocks_per_bit != 0) {
                uart.clock(soc);
            } else {
                pass_bytes(soc);
            }
            if (trace) trace_bus(soc, trace);
#if defined(STATSMOD_SENSOR) && !defined(STATSMOD_SPLIT)
            sensor.clock(soc.monitor_pc, soc.monitor_events, draw_of(soc), soc);
#endif
            tick(soc, clocks_per_bit != 0 || link_idle_for < settled);
#ifdef STATSMOD_SPLIT
            cores.clock(soc, ticks_of(soc));
#endif
#ifdef HAS_PHY
            if (phy) phy->run(soc, clock_ps);
            if (phy && !phy->idle()) link_idle_for = 0;
#endif
        }
        bool is_idle = link_idle_for == settled && !soc.monitor_busy;
#ifdef STATSMOD_SPLIT
        is_idle = is_idle && !cores.busy();
#endif
        if (!exchange(is_idle)) alone_for++;
#ifdef HAS_PHY
        if (phy) phy->listen();
#endif
    }
}
