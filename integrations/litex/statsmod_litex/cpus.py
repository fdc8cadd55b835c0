"""Picks the tap for a SoC's CPU, and puts it inside a copy of the CPU's Verilog."""

import re
from collections.abc import Mapping
from typing import Any

from migen import Instance, Signal

from .error import StatsmodError
from .generator import Generated
from .verilog import Sources

VEXRISCV_VARIANTS = {
    "minimal": "min",
    "lite": "lite",
    "standard": "standard",
    "imac": "imac",
    "full": "full",
    "full+cfu": "full-cfu",
    "linux": "linux",
    "linux+no-dsp": "linux-no-dsp-fmax",
    "secure": "secure",
}
RVFI = {"valid": 1, "trap": 1, "halt": 1, "intr": 1, "insn": 32, "pc_rdata": 32, "pc_wdata": 32}
RVFI |= {"mem_rmask": 4, "mem_wmask": 4, "mem_addr": 32, "mem_wdata": 32}


def design_for(soc: Any) -> dict[str, Any] | None:
    """The part of a design that describes the SoC's CPU, if there is a tap for it."""
    variant = re.sub(r"\+(debug|hwbp)", "", getattr(soc.cpu, "variant", None) or "")
    if soc.cpu_type == "vexriscv" and variant in VEXRISCV_VARIANTS:
        design: dict[str, Any] = {"cpu": {"kind": "vexriscv", "variant": VEXRISCV_VARIANTS[variant]}}
        if variant.startswith("linux"):
            design = {"cpu": design["cpu"] | {"context": "MmuPlugin_satp_ppn"}, "contexts": {}}
        return design
    if soc.cpu_type == "picorv32":
        ports = {f"rvfi_{name}": width for name, width in RVFI.items()}
        cpu = {"name": "PicoRV32", "top": "picorv32", "defines": ["RISCV_FORMAL"], "reset": "!resetn", "rvfi": "rvfi_"}
        return {"cpu": cpu | {"ports": ports}, "core": {"pc_align": 2}}
    return None


def instance_of(soc: Any, cpu: Mapping[str, Any]) -> Instance:
    """The CPU's instance. It exists once the CPU has been finalised."""
    top = cpu.get("top", "VexRiscv")
    found = [it for it in soc.cpu._fragment.specials if isinstance(it, Instance) and it.of == top]
    if len(found) != 1:
        raise StatsmodError(f"the SoC's CPU is not one instance of `{top}`; correct `top` under `cpu` in `design`")
    return found[0]


def reset_vector(instance: Instance) -> Signal | None:
    """The signal that gives the CPU its first address, if it has one."""
    inputs = (item.expr for item in instance.items if getattr(item, "name", "") == "externalResetVector")
    return next((expression for expression in inputs if isinstance(expression, Signal)), None)


def graft(sources: Sources, top: str, cpu: Mapping[str, Any], hardware: Generated, wires: int) -> None:
    """Puts the tap and its ports in the module `top`."""
    module = sources.module(top)

    def reach(found: re.Match[str]) -> str:
        holder, name = sources.place(module, found[2])
        # A name that is not there would become a new wire, and the counts would be wrong.
        if not name.startswith("statsmod_") and not holder.has(name):
            where = "its top module" if holder is module else f"`{holder.name}`"
            raise StatsmodError(
                f"this build of {top} has no `{name}` in {where}; docs/litex.md names the builds that the taps are "
                "for, and `design` can describe another CPU and its `defines`"
            )
        return found[1] + sources.lift(module, found[2], cpu.get("ports", {}).get(found[2], 1))

    tap = re.sub(r"(\.\w+\(!?\\?)([A-Za-z_]\w*(?:(?:\[\d+\])*\.\w+)*)", reach, hardware.tap)
    for name, width in hardware.tick.items():
        module.add_port(f"output wire [{width - 1}:0] statsmod_{name}")
    if wires:
        module.add_port(f"input wire [{wires - 1}:0] statsmod_wires")
    module.append(tap)
