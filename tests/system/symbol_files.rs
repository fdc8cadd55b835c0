//! Maps, listings and raw images.
