"""Takes the host's accesses from a bridge to the window, past the CPU's bus."""

import re
from collections.abc import Sequence
from typing import Any

from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect import wishbone
from migen import Module

from .error import StatsmodError

WINDOW_BYTES = 0x2000


def word_bus() -> wishbone.Interface:
    """Wishbone with 32 bits."""
    return wishbone.Interface(data_width=32, address_width=32, addressing="word")


def usual_bridges(soc: Any) -> list[str]:
    """The masters that LiteX adds for UARTBone, Etherbone, JTAGBone, SPIBone and PCIe."""
    return [name for name in soc.bus.masters if re.search(r"(uart|ether|jtag|spi)_?bone|pcie.*_mmap", name)]


def is_for_peripherals(soc: Any, address: int) -> bool:
    """Whether LiteX lets an uncached region be there."""
    return not soc.bus.io_regions_check or any(0 <= address - it.origin < it.size for it in soc.bus.io_regions.values())


class Approach(Module):
    """Any master reaches the window over the SoC's bus. If that is plain Wishbone, `bridges` go their own way."""

    def __init__(self, soc: Any, origin: int, bridges: Sequence[str]) -> None:
        if unknown := [name for name in bridges if name not in soc.bus.masters]:
            raise StatsmodError(f"`bridges` has `{unknown[0]}`; the SoC's masters are {', '.join(soc.bus.masters)}")
        self.window = word_bus()
        ways = [word_bus()]
        region = SoCRegion(origin=origin, size=WINDOW_BYTES, cached=not is_for_peripherals(soc, origin))
        soc.bus.add_slave("statsmod_window", ways[0], region)
        is_for_us = region.decoder(soc.bus)
        is_plain = (soc.bus.standard, soc.bus.data_width, soc.bus.address_width) == ("wishbone", 32, 32)
        for name in bridges if is_plain else []:
            own, rest = word_bus(), word_bus()
            targets = [(is_for_us, own), (lambda address: ~is_for_us(address), rest)]
            self.submodules += wishbone.Decoder(soc.bus.masters[name], targets)
            soc.bus.masters[name] = rest
            ways.append(own)
        arbiter = wishbone.Arbiter(ways, self.window)
        self.submodules += arbiter
        self.is_shared = arbiter.rr.grant == 0
