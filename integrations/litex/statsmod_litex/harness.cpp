// Clocks a LiteX SoC. Its console goes to standard output, and its bridge's bytes travel on the descriptor in argv[1].
// It ends when standard input does.
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory>
#include <vector>

#include "Vsim.h"

int main(int count, char** arguments) {
    if (count != 2) return 2;
    const int bridge = std::atoi(arguments[1]);
    Verilated::commandArgs(1, arguments);
    const auto soc = std::make_unique<Vsim>();
    std::deque<uint8_t> incoming;
    std::vector<uint8_t> outgoing;
    soc->serial_source_ready = soc->bridge_source_ready = 1;
    for (;;) {
        for (int clock = 0; clock < 64 || !incoming.empty(); clock++) {
            soc->bridge_sink_valid = !incoming.empty();
            if (!incoming.empty()) soc->bridge_sink_data = incoming.front();
            soc->sys_clk = 0;
#ifdef HAS_FAST_CLOCK
            for (const int level : {0, 1, 0}) {
                soc->fast_clk = level;
                soc->eval();
            }
            soc->fast_clk = 1;
#else
            soc->eval();
#endif
            if (soc->bridge_sink_valid && soc->bridge_sink_ready) incoming.pop_front();
            if (soc->bridge_source_valid) outgoing.push_back(soc->bridge_source_data);
            if (soc->serial_source_valid) std::putchar(soc->serial_source_data);
            soc->sys_clk = 1;
            soc->eval();
        }
        std::fflush(stdout);
        if (!outgoing.empty() && write(bridge, outgoing.data(), outgoing.size()) < 0) return 1;
        outgoing.clear();
        pollfd waiting[] = {{bridge, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        poll(waiting, 2, 0);
        if (waiting[1].revents) return 0;
        uint8_t bytes[4096];
        const ssize_t length = waiting[0].revents & POLLIN ? read(bridge, bytes, sizeof bytes) : 0;
        if (length > 0) incoming.insert(incoming.end(), bytes, bytes + length);
    }
}
