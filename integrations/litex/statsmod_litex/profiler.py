"""`add_statsmod`, and the module that it adds."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from litex.soc.cores.jtag import ECP5JTAG
from litex.soc.integration.soc import SoCRegion
from migen import Cat, ClockSignal, If, Instance, Module, ResetSignal, Signal
from migen.fhdl.bitcontainer import value_bits_sign
from migen.fhdl.structure import wrap

from . import cpus, wide
from .bridges import WINDOW_BYTES, Approach, is_for_peripherals, usual_bridges, word_bus
from .error import StatsmodError
from .events import Events, parts
from .generator import generate, merged, program
from .starter import Starter, areas
from .verilog import Sources

# Just past LiteX's registers, where PCIe's window still reaches. `--device litex:` looks here.
USUAL_ORIGIN = 0xF001_0000
# These have too little block RAM for call paths beside a usual SoC.
SMALL_PARTS = r"LFE5U\w*(-5G)?-(12|25|45)F|XC7A(12|15|25|35)T|XC7S(6|15|25)\D|XC7Z0(07|10)"
LOADER = "statsmod_loader"
SCAN_CELLS = {"LFE5U": "jtagg", "XC7": "bscane2", "XCKU": "bscane2", "XCAU": "bscane2"}


def slave_ports(prefix: str, bus: Any, address_bits: int) -> dict[str, Any]:
    """A Wishbone slave of the station, as arguments of its instance."""
    inputs = {"cyc": bus.cyc, "stb": bus.stb, "we": bus.we, "adr": bus.adr[:address_bits], "dat_w": bus.dat_w}
    outputs = {f"o_{prefix}_dat_r": bus.dat_r, f"o_{prefix}_ack": bus.ack}
    return {f"i_{prefix}_{name}": signal for name, signal in inputs.items()} | outputs


class Profiler(Module):
    """The tap, the core and the link. It is generated when the SoC is finalised, and knows all of it then."""

    def __init__(
        self,
        soc: Any,
        design: dict[str, Any],
        events: Mapping[str, Any],
        origin: int,
        bridges: Sequence[str],
        restart: bool,
        fast_clock: str | None = None,
    ) -> None:
        self._soc, self._design, self._events = soc, design, dict(events)
        self.submodules.approach = Approach(soc, origin, bridges)
        # Only power-up resets the station, so that its counts and the host's lease outlast a reboot.
        awake = Signal(reset_less=True)
        self.sync += If(~ResetSignal(), awake.eq(1))
        self._ports = {"i_clk": ClockSignal(), "i_rst": ~awake, "i_window_shared": self.approach.is_shared}
        self._ports |= slave_ports("window", self.approach.window, 11)
        self._ports |= {"i_fast_clk": ClockSignal(fast_clock)} if fast_clock else {}
        if "bus" in design["core"]:
            # Rocket reaches no peripheral at the usual origin.
            start = origin if is_for_peripherals(soc, origin) else soc.mem_map["csr"] + (4 << soc.csr.address_width)
            mailbox = word_bus()
            soc.bus.add_slave("statsmod", mailbox, SoCRegion(origin=start + WINDOW_BYTES, size=0x20, cached=False))
            self._ports |= slave_ports("wb", mailbox, 3)
        self._master: Any = word_bus() if restart else None
        self._held = Signal()
        if restart:
            soc.bus.add_master(LOADER, self._master)
            soc.comb += If(self._held, soc.cpu.reset.eq(1))

    def add_loader(self, cpu: Instance) -> dict[str, Any]:
        """Gives the design's `system.loader`."""
        starter, entry, vector = Starter(self._soc, cpu, self._master), Signal(32), cpus.reset_vector(cpu)
        self.submodules += starter
        bus = starter.loader
        self.comb += [self._held.eq(starter.held), bus.stb.eq(bus.cyc), bus.sel.eq(0xF)]
        if vector is not None:
            self.comb += If(starter.held, vector.eq(entry))
        outputs = {
            "hold": starter.hold,
            "entry": entry,
            "cyc": bus.cyc,
            "we": bus.we,
            "adr": bus.adr,
            "dat_w": bus.dat_w,
        }
        self._ports |= {f"o_load_{name}": signal for name, signal in outputs.items()}
        controls = [getattr(getattr(self._soc, "ctrl", None), name, 0) for name in ("soc_rst", "cpu_rst")]
        self._ports["i_load_reboots"] = ResetSignal() | controls[0] | controls[1]
        self._ports |= {"i_load_dat_r": bus.dat_r, "i_load_ack": bus.ack | bus.err}
        return {"memory": areas(self._soc), "boot": self._soc.cpu.reset_address, "fixed": vector is None}

    def do_finalize(self) -> None:
        soc, cpu = self._soc, self._design["cpu"]
        if "jtag" in self._design and any(parts(soc, ECP5JTAG)):
            raise StatsmodError(
                "an ECP5 has one JTAGG, and the SoC uses it; give jtag=False, and add a bridge if it has none"
            )
        self.submodules.found = found = Events(soc, LOADER)
        if "bus_request" in cpu:
            # The harts' own event has that name.
            found.signals.pop("bus_contention", None)
        if taken := found.signals.keys() & self._events.keys():
            raise StatsmodError(f"the SoC has the event `{taken.pop()}` already; give yours another name")
        events, instance = found.signals | self._events, cpus.instance_of(soc, cpu)
        system = {"window": True, "events": list(events), "simulated": soc.platform.device == "SIM"}
        system |= {} if self._master is None else {"loader": self.add_loader(instance)}
        output = Path(getattr(soc.platform, "output_dir", None) or "build").absolute()
        folder = output / "gateware" / "statsmod"
        sources = Sources(soc.platform, cpu.get("defines", []))
        if "harts" in cpu:
            cpu["ports"] = wide.ports(soc.platform, sources, self._design)
        hardware = generate(merged({"system": system, "metrics": found.metrics}, self._design), folder)

        cpus.graft(sources, instance.of, cpu, hardware, len(events))
        sources.write(folder)
        for name, width in hardware.tick.items():
            self._ports[f"i_{name}"] = signal = Signal(width, name=f"statsmod_{name}")
            instance.items.append(Instance.Output(f"statsmod_{name}", signal))
        if events:
            # In a comparison, Verilog would drop an expression's carry.
            wires, values = Signal(len(events)), [Signal(value_bits_sign(wrap(it))) for it in events.values()]
            self.comb += [value.eq(event) for value, event in zip(values, events.values(), strict=True)]
            self.comb += wires.eq(Cat(*(value != 0 for value in values)))
            instance.items.append(Instance.Input("statsmod_wires", wires))
        self.specials += Instance("statsmod_station", **self._ports)
        for source in hardware.sources:
            soc.platform.add_source(str(source))
        region = soc.bus.regions.get("statsmod")
        slave = f"#define STATSMOD_SLAVE {region.origin:#x}\n" if region else ""
        for place in (folder, output / "software" / "include" / "generated"):
            place.mkdir(parents=True, exist_ok=True)
            (place / "statsmod.h").write_text(slave + hardware.header.read_text(encoding="utf-8"), encoding="utf-8")


def scan_link(platform: Any) -> dict[str, Any]:
    """The design's `jtag`."""
    cell = next((cell for start, cell in SCAN_CELLS.items() if platform.device.upper().startswith(start)), None)
    if cell is None:
        raise StatsmodError(
            f"statsmod has no JTAG link for {platform.device}; add a bridge first, as --with-uartbone or "
            "--with-etherbone does, or give jtag=False"
        )
    if cell == "bscane2":
        platform.add_platform_command(
            "create_clock -name statsmod_tck -period 33 [get_pins -hierarchical scan_cell/TCK]"
        )
        platform.add_platform_command("set_clock_groups -asynchronous -group statsmod_tck")
    return {"cell": cell}


def add_statsmod(
    soc: Any,
    *,
    rows: int = 512,
    lanes: int = 64,
    counter_bits: int = 48,
    call_paths: int | None = None,
    tasks: int = 0,
    events: Mapping[str, Any] | None = None,
    restart: bool | None = None,
    fast_clock: str | None = None,
    jtag: bool | None = None,
    bridges: Sequence[str] | None = None,
    origin: int = USUAL_ORIGIN,
    design: Mapping[str, Any] | None = None,
) -> Profiler:
    """Adds the profiler to `soc`. Call it after the SoC has its bridges.

    `rows`, `lanes`, `counter_bits` and `call_paths` are the core's sizes, and with no call paths it follows no calls.
    With `tasks`, a power of two, it has that many call stacks for an RTOS, and records switches and interrupts.
    `events` names signals of the `sys` clock, each of which counts in the clocks in which it is not 0.
    With `restart` the host can hold, load and start the CPU, which by default it can if that has 32 bits. `fast_clock`
    names a clock domain at twice the rate of `sys`, for a CPU that retires two instructions in a clock.
    `jtag` adds that link, and by default a SoC with no bridge gets it.
    `bridges` names the bus masters that carry the host's accesses. `design` has further keys of the design.
    """
    program()
    ready = cpus.design_for(soc) or wide.design_for(soc, "data" in (design or {}))
    if ready is None and "cpu" not in (design or {}):
        raise StatsmodError(
            f"there is no ready tap for the CPU {soc.cpu_type}; use vexriscv, picorv32, rocket or cva6, or describe "
            "its signals with design={'cpu': {...}}, as docs/litex.md shows"
        )
    if origin % WINDOW_BYTES:
        raise StatsmodError(f"`origin` must be a multiple of {WINDOW_BYTES:#x}")
    if 0 <= origin - soc.mem_map["csr"] < 4 << soc.csr.address_width:
        raise StatsmodError(f"the SoC's registers reach past {origin:#x}; give another `origin`")
    bridges = usual_bridges(soc) if bridges is None else bridges
    base = {
        "name": "litex",
        "clock_hz": int(soc.sys_clk_freq),
        "cpu": {"own_system": True},
        "core": {"lanes": lanes, "counter_bits": counter_bits, "regions": True},
        "table": {"rows": rows},
    }
    if call_paths is None:
        call_paths = 0 if re.match(SMALL_PARTS, soc.platform.device.upper()) else 512
    base |= {"calls": {"paths": call_paths}} if call_paths else {}
    base |= {"tasks": {"slots": tasks, "most": min(256, call_paths or 256)}, "contexts": {}} if tasks else {}
    is_wanted = not bridges and not usual_bridges(soc) if jtag is None else jtag
    base |= {"jtag": scan_link(soc.platform)} if is_wanted else {}
    # A description of the user's own takes the place of the ready tap.
    is_described = "top" in (design or {}).get("cpu", {})
    whole = merged(base if is_described else merged(base, ready or {}), design or {})
    cpu = whole["cpu"]
    is_wide, ports = cpu.get("isa") == "rv64", cpu.get("rvfi_channels", 1 + len(cpu.get("channel", [])))
    if len(cpu.get("harts", [])) < 2:
        whole["core"].setdefault("bus", "wishbone")
    if restart and is_wide:
        raise StatsmodError("a 64-bit CPU cannot be held between two transfers; remove `restart`, and use --attach")
    if ports > 1 and fast_clock is None:
        raise StatsmodError(
            f"this CPU retires {ports} instructions in a clock; give `fast_clock`, the name of a clock domain that "
            f"runs at {ports} times the rate of `sys` and in phase with it"
        )
    restart, fast_clock = not is_wide if restart is None else restart, fast_clock if ports > 1 else None
    soc.submodules.statsmod = profiler = Profiler(soc, whole, events or {}, origin, bridges, restart, fast_clock)
    return profiler
