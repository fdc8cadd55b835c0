//! The core's limit on area.

use crate::rig::xc7::Area;

#[test]
fn the_full_core_fits_in_1600_luts_and_52_rams_and_calls_add_at_most_1500() {
    let area = Area::of_full_core("");
    assert!(area.luts <= 1600 && area.rams <= 52, "{area:?}");
    // Fewer could not hold 16,384 counts of 48 bits, so synthesis would have dropped some.
    assert!(area.rams > 16_384 * 48 / 18_432, "{area:?}");
    let with_calls = Area::of_full_core("[calls]");
    assert!(with_calls.luts <= area.luts + 1500, "{with_calls:?}");
}
