//! The Ethernet link, at the pins of the PHY.
