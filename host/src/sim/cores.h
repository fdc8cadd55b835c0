// The generated cores, as models of their own. The board's ticks reach them through a ring, mostly on other threads.
//
// A core only listens, so it may lag. Whenever the board needs an answer from one, its own thread brings that core up to
// date and clocks both together. So each sees just what it would see inside the board's model, clock for clock.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "Vstatsmod_listener.h"
#include "ticks.h"

template <class Board>
Ticks ticks_of(const Board& model) {
    Ticks ticks;
#define ONE_FROM_BOARD(n) EACH_FIELD(FROM_BOARD, n)
    EACH_TICK(ONE_FROM_BOARD);
#ifdef STATSMOD_SENSOR
    ticks.of[0].draw = draw_of(model);
#endif
    return ticks;
}

constexpr uint64_t RING = 1 << 14;
// Ticks are handed over this many at a time. More would save wake-ups, and cost the board's thread more at each access.
constexpr uint64_t BATCH = 256;
// No pipeline in the core is deeper than this.
constexpr unsigned DEPTH = 64;

class Core {
  public:
    Core(const Ticks* ring, uint64_t now, bool is_first) : done(now), ring(ring), slept_at(now) {
#ifdef STATSMOD_SENSOR
        if (is_first) sensor = std::make_unique<Sensor>();
        model.i2c_scl = model.i2c_sda = 1;
#endif
        // The first evaluation sees no edge.
        model.eval();
        model.rst = 1;
        step({});
        model.rst = 0;
    }

    // A core that is neither armed nor busy stands still until its next access.
    void run_to(uint64_t end) {
        uint64_t at = done;
        for (; at < end && (model.armed || model.busy || settling != 0 || is_watched()); slept_at = ++at) step(ring[at % RING]);
        done = std::max(at, end);
    }

    // Fills its pipelines with the ticks that it slept through.
    void wake() {
        settling = 2 * DEPTH;
        for (uint64_t end = done, at = std::max(slept_at + DEPTH, end) - DEPTH; at < end; at++) step(ring[at % RING]);
    }

    void keep_awake() { settling = 2 * DEPTH; }

    Vstatsmod_listener model{"core"};
    // Whoever holds it may clock the model.
    std::mutex turn;
    // How many ticks it has had.
    std::atomic<uint64_t> done;

  private:
    // The model takes either edge of a clock.
    void step(const Ticks& ticks) {
#ifdef STATSMOD_SENSOR
        if (sensor) sensor->clock(last.pc, last.events, last.draw, model);
        last = ticks.of[0];
#endif
#define ONE_TO_CORE(n) EACH_FIELD(TO_CORE, n)
        EACH_TICK(ONE_TO_CORE);
        const bool all = settling != 0;
        settling -= all;
        model.clk ^= 1;
        model.held_clk ^= all;
        model.calls_clk ^= model.calls_awake | model.rst;
        model.pool_clk ^= model.pool_awake | all;
        model.recorder_clk ^= model.recorder_awake | all;
        model.sampler_clk ^= model.sampler_awake | all;
        model.contexts_clk ^= model.contexts_awake | all;
        model.nest_clk ^= model.nest_awake | all;
        model.tasks_clk ^= model.tasks_awake | all;
        for (unsigned port = 0; port < PORTS; port++) {
            model.fast_clk ^= PORTS > 1;
            model.eval();
        }
    }

#ifdef STATSMOD_SENSOR
    bool is_watched() const { return sensor && sensor->keeps_the_truth(); }
    std::unique_ptr<Sensor> sensor;
    Tick last{};
#else
    bool is_watched() const { return false; }
#endif
    const Ticks* const ring;
    uint64_t slept_at;
    // Every part is clocked for this much longer. Clearing holds them in reset for DEPTH clocks after its access.
    unsigned settling = 2 * DEPTH;
};

class Cores {
  public:
    ~Cores() {
        hand_over(NEVER);
        for (std::thread& worker : workers) worker.join();
        for (Core* core : cores) delete core;
    }

    // Call it after each edge of the board's clock.
    template <class Board>
    void clock(Board& board, const Ticks& ticks) {
        ring[written++ % RING] = ticks;
        if (board.remote_bus_start | board.remote_bus_done | board.remote_asks | (addressed != nullptr)) answer(board);
        if (written % BATCH == 0) make_room();
    }

    // Whether any has work that needs further clocks.
    bool busy() {
        return addressed || std::any_of(std::begin(cores), std::end(cores), [&](Core* core) { return core && up_to_date(*core).busy; });
    }

  private:
    static constexpr uint64_t NEVER = UINT64_MAX;

    template <class Board>
    void answer(Board& board) {
        if (board.remote_bus_start) {
            addressed = &core(board.remote_bus_address >> (24 + HART_BITS));
            addressed->turn.lock();
            addressed->run_to(written - 1);
            addressed->wake();
        }
        board.remote_bus_done = 0;
        if (addressed) {
            Vstatsmod_listener& model = addressed->model;
            model.bus_start = board.remote_bus_start;
            model.bus_write = board.remote_bus_write;
            model.bus_address = board.remote_bus_address % (1 << (24 + HART_BITS));
            model.bus_write_data = board.remote_bus_write_data;
            addressed->keep_awake();
            addressed->run_to(written);
            board.remote_bus_done = model.bus_done;
            board.remote_bus_read_data = model.bus_read_data;
            if (model.bus_done) std::exchange(addressed, nullptr)->turn.unlock();
        }
        if (board.remote_asks) board.remote_armed = up_to_date(core(0)).armed;
    }

    // Only this thread can give it further ticks, so its model stays as it is.
    const Vstatsmod_listener& up_to_date(Core& core) {
        if (&core == addressed) return core.model;
        const std::lock_guard<std::mutex> lock(core.turn);
        core.run_to(written);
        return core.model;
    }

    // A core is made when it is first addressed, and with it a thread while there are CPUs to spare.
    Core& core(unsigned number) {
        if (!cores[number]) {
            cores[number] = new Core(ring.data(), written - 1, number == 0);
            cpu_set_t cpus;
            const size_t count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 2;
            if (workers.size() + 1 < count) workers.emplace_back([this] { work(); });
        }
        return *cores[number];
    }

    void hand_over(uint64_t end) {
        {
            const std::lock_guard<std::mutex> lock(waiting);
            handed_over = end;
        }
        news.notify_all();
    }

    // With the ring full, the board's thread clocks cores too.
    void make_room() {
        hand_over(written);
        for (Core* core : cores) {
            while (core && written + BATCH + DEPTH > core->done + RING) {
                if (help(written)) continue;
                const std::lock_guard<std::mutex> lock(core->turn);
            }
        }
    }

    // Gives a batch to the core that lags most, of those that are free. Gives false if there is none.
    bool help(uint64_t end) {
        Core* chosen = nullptr;
        for (Core* core : cores) {
            if (!core || core->done >= end || (chosen && chosen->done <= core->done) || !core->turn.try_lock()) continue;
            if (chosen) chosen->turn.unlock();
            chosen = core;
        }
        if (!chosen) return false;
        chosen->run_to(std::min(end, chosen->done + BATCH));
        chosen->turn.unlock();
        return true;
    }

    void work() {
        for (uint64_t end = 0; end != NEVER;) {
            const bool has_helped = help(end);
            std::unique_lock<std::mutex> lock(waiting);
            news.wait(lock, [&] { return has_helped || handed_over != end; });
            end = handed_over;
        }
    }

    std::vector<Ticks> ring = std::vector<Ticks>(RING);
    uint64_t written = 0;
    // The core in the middle of an access. The board's thread has its turn.
    Core* addressed = nullptr;
    std::vector<std::thread> workers;
    alignas(64) std::atomic<Core*> cores[16] = {};
    std::mutex waiting;
    std::condition_variable news;
    uint64_t handed_over = 0;
};
