//! Other tools' formats, read back by those tools.
