//! Metrics, and the groups of events that they need.
