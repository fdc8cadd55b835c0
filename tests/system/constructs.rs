//! Lines, blocks and loops.
