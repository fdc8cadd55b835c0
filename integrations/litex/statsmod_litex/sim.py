"""`litex_sim`'s SoC with SDRAM and UARTBone, in Verilator, behind a `litex_server` on loopback.

`litex_sim`'s own harness would listen on every interface, so this has one that talks over a pseudo-terminal.
"""

import os
import socket
import subprocess
import sys
import time
import tty
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from litex.build.generic_platform import Pins, Subsignal
from litex.build.sim.config import SimConfig
from litex.soc.cores.uart import RS232PHYModel, UARTBone
from litex.soc.integration.builder import Builder
from litex.tools.litex_sim import SimSoC
from migen import ClockDomain

from .error import StatsmodError

VERILATOR = "verilator --cc --exe --build -j 0 -O3 -Wno-fatal -Wno-lint -Wno-style --no-timing --top-module sim"
# Before 5.018 Verilator writes past the end of a wide constant that it has not expanded.
# Rocket would log each instruction, and stop at its own monitors.
VERILATOR += " --expand-limit 4096 -DPRINTF_COND=0 -DSTOP_COND=0"


def soc_with_bridge(**arguments: Any) -> SimSoC:
    """`arguments` are those of `litex_sim`'s SoC."""
    soc = SimSoC(**{"with_sdram": True, "uart_name": "sim", "integrated_rom_size": 0x20000, **arguments})
    widths = {"valid": 1, "ready": 1, "data": 8}
    pins = [Subsignal(f"{end}_{name}", Pins(width)) for end in ("source", "sink") for name, width in widths.items()]
    soc.platform.add_extension([("bridge", 0, *pins)])
    # The bridge gives up after a tenth of a second of this clock, and the host does not keep the simulator's time.
    soc.uartbone = UARTBone(RS232PHYModel(soc.platform.request("bridge")), clk_freq=1e9)
    soc.bus.add_master("uartbone", soc.uartbone.wishbone)
    return soc


def add_fast_clock(soc: SimSoC) -> str:
    """Adds a clock domain at twice the rate of `sys`, and gives its name."""
    soc.platform.add_extension([("fast_clk", 0, Pins(1))])
    soc.clock_domains.cd_fast = ClockDomain(reset_less=True)
    soc.comb += soc.cd_fast.clk.eq(soc.platform.request("fast_clk"))
    return "fast"


def build(soc: SimSoC, folder: Path, *, bios: bool = True) -> None:
    """Builds the BIOS and the simulator in `folder`."""
    builder = Builder(soc, output_dir=str(folder), compile_software=bios, csr_csv=str(folder / "csr.csv"))
    config = SimConfig()
    config.add_clocker("sys_clk", freq_hz=soc.sys_clk_freq)
    builder.build(sim_config=config, run=False)
    sources = [path for path, *_ in soc.platform.sources]
    includes = [f"-I{path}" for path in soc.platform.verilog_include_paths]
    harness = Path(__file__).with_name("harness.cpp")
    includes += ["-CFLAGS", "-DHAS_FAST_CLOCK"] if hasattr(soc, "cd_fast") else []
    subprocess.run([*VERILATOR.split(), *includes, *sources, harness], cwd=folder / "gateware", check=True)


@contextmanager
def running(folder: Path) -> Iterator[str]:
    """Runs what `build` made, with its console in `console.log` there, and gives statsmod's `--device` for it."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    simulator = [str(folder.absolute() / "gateware" / "obj_dir" / "Vsim"), str(ours)]
    server = [sys.executable, "-m", "litex.tools.litex_server", "--uart", "--uart-port", os.ttyname(theirs)]
    server += ["--bind-ip", "127.0.0.1", "--bind-port", str(port)]
    with ExitStack() as stack:
        stack.callback(os.close, ours)
        stack.callback(os.close, theirs)
        for command, log in [(simulator, "console.log"), (server, "server.log")]:
            output = stack.enter_context((folder / log).open("wb"))
            process = subprocess.Popen(
                command, cwd=folder / "gateware", stdin=subprocess.PIPE, stdout=output, stderr=output, pass_fds=[ours]
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        while not is_listening(port):
            if process.poll() is not None:
                raise StatsmodError(f"litex_server did not start; see {folder / 'server.log'}")
            time.sleep(0.05)
        yield f"litex:127.0.0.1:{port}"


def is_listening(port: int) -> bool:
    """It takes the server's greeting, because the server's thread ends if it cannot give one."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0 and bool(probe.recv(256))
