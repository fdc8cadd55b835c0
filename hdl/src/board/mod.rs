//! The ring around the reference SoC on a board: PLL, reset and heartbeat.
