//! Finds a serial port again that has come back under another name, as `ttyUSB0` may as `ttyUSB1`.

use std::path::{Path, PathBuf};

/// The name that udev gives `port` after the adapter's maker and serial number, and which stays the same.
pub(super) fn lasting_name(port: &Path) -> Option<PathBuf> {
    let device = port.canonicalize().ok()?;
    let names = std::fs::read_dir(port.parent()?.join("serial/by-id")).ok()?.flatten().map(|entry| entry.path());
    names.into_iter().find(|name| name.canonicalize().is_ok_and(|it| it == device))
}

/// Whether the adapter with this lasting `name` is no longer at `port`. Adapters with no serial number share a name,
/// which udev gives to the last that came, so a port with none is taken to be as it was.
pub(super) fn has_moved(port: &Path, name: &Path) -> bool {
    if port.exists() { lasting_name(port).is_some_and(|other| other != name) } else { name.exists() }
}
