//! The boards: their tops, constraints and projects.
