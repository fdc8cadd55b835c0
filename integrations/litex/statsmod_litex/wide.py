"""The taps for Rocket and CVA6. They listen to the signals that the simulated boards' designs name."""

import re
from pathlib import Path
from typing import Any

import tomli

from .verilog import Sources

SHARED = Path(__file__).with_name("shared")
LISTENING = ["name", "isa", "mmu", "rvfi", "rvfi_channels", "exclusive_stalls"]
EXPRESSIONS = ["pc", "retire", "instruction", "next_pc", "trap", "interrupt", "privilege", "context"]
FOR_DATA = ["data_address", "moves_stack", "stack_pointer"]
EXPRESSIONS += [*FOR_DATA, "bus_request"]
CVA6 = "i_ariane.i_cva6."
# These are declared with a type or a parameter.
CVA6_WIDTHS = {"priv_lvl": 2, "satp_ppn_csr_ex": 44, "i_cache_subsystem.i_cva6_icache.state_q": 3}
RVFI = "valid trap halt intr insn pc_rdata pc_wdata mem_rmask mem_wmask mem_addr rd_addr rd_wdata"


def borrowed(board: str, without: list[str]) -> dict[str, Any]:
    """What a simulated board's design says of the inside of its CPU."""
    # The module `cva6` is the instance `cpu` there.
    text = re.sub(r"\bcpu\.(?=\w)", "", (SHARED / f"{board}.toml").read_text(encoding="utf-8"))
    design = tomli.loads(text)
    cpu = {key: value for key, value in design["cpu"].items() if key in LISTENING + EXPRESSIONS and key not in without}
    contexts = {"core": {"context_bits": design["core"]["context_bits"]}, "contexts": {}} if "context" in cpu else {}
    return {"cpu": cpu, "events": design["events"], "metrics": design.get("metrics", {})} | contexts


def design_for(soc: Any, has_data: bool) -> dict[str, Any] | None:
    """The part of a design that describes the SoC's CPU, if it is one of these."""
    if soc.cpu_type == "rocket":
        count, has_mmu = getattr(soc.cpu, "cpu_num_cores", 1), soc.cpu.variant.startswith(("linux", "full"))
        without = ["bus_request"] * (count == 1) + ["mmu", "context"] * (not has_mmu) + FOR_DATA * (not has_data)
        design = borrowed("sim-rocket-2", without)
        harts = [f"tile_prci_domain{f'_{hart}' if hart else ''}.tile_reset_domain_tile." for hart in range(count)]
        design["cpu"] |= {"top": "ExampleRocketSystem", "clock": "clock", "reset": "reset", "harts": harts}
        return design
    if soc.cpu_type == "cva6" and soc.cpu.variant != "standard32":
        design = borrowed("sim-cva6", [])
        design["cpu"] |= {"top": "cva6_wrapper", "clock": "clk_i", "reset": "!rst_n", "harts": [CVA6]}
        design["cpu"] |= {"defines": ["WT_DCACHE", "RVFI_MEM"]}
        design["cpu"] |= {"ports": {CVA6 + name: width for name, width in CVA6_WIDTHS.items()}}
        return design
    return None


def add_commit_ports(platform: Any, sources: Sources) -> None:
    """Gives CVA6 the RVFI that its design names."""
    platform.add_source(str(SHARED / "cva6_rvfi.sv"))
    cpu = sources.module("cva6")
    issued = sources.lift(cpu, "issue_stage_i.i_scoreboard.issue_cnt_q", 8)
    cpu.append(
        "cva6_rvfi commit (.clk(clk_i), .rst_n(rst_ni), .commit_instr_id_commit, .commit_ack, .ex_commit, "
        f".is_issued({issued} != 0));\n"
    )


def ports(platform: Any, sources: Sources, design: dict[str, Any]) -> dict[str, int]:
    """The width of each signal that `design` names in its harts, as the Verilog declares it."""
    cpu = design["cpu"]
    if cpu["top"] == "cva6_wrapper":
        add_commit_ports(platform, sources)
    expressions = " ".join([*(cpu.get(key, "") for key in EXPRESSIONS), *design.get("events", {}).values()])
    names = set(re.findall(r"\b[A-Za-z_][\w.]*(?![\w.(])", expressions))
    names |= {cpu["rvfi"] + name for name in RVFI.split()} if "rvfi" in cpu else set()
    top, paths = sources.module(cpu["top"]), [hart + name for hart in cpu["harts"] for name in sorted(names)]
    places = {path: sources.place(top, path) for path in paths}
    return {path: holder.width(name) for path, (holder, name) in places.items()} | dict(cpu.get("ports", {}))
