//! Finds a serial port again that has come back under another name, as `ttyUSB0` may as `ttyUSB1`.

use std::path::{Path, PathBuf};

/// The name that udev gives `port` after the adapter's maker and serial number, and which stays the same.
pub(super) fn lasting_name(port: &Path) -> Option<PathBuf> {
    let device = port.canonicalize().ok()?;
    let names = std::fs::read_dir(port.parent()?.join("serial/by-id")).ok()?.flatten().map(|entry| entry.path());
    names.into_iter().find(|name| name.canonicalize().is_ok_and(|it| it == device))
}
