//! Progress and warnings.

/// Prints a line on standard error. The work goes on even if nobody is left to read it.
macro_rules! tell {
    ($($text:tt)*) => {
        drop(std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes()))
    };
}
