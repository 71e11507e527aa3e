//! Sizes as people give them to the JVM: `512`, `256k`, `1m`, and also `1 MiB` or `1.5GB`.
//!
//! Every unit is a power of 1024, as in `-Xss` and `-Xmx`.

use std::fmt;

use serde::de::{self, Deserializer, Visitor};

/// Text that is not a size.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a size; write a number of bytes, or one with a unit: 256k, 1m, 2g")]
pub struct InvalidSize(String);

/// Reads a size in bytes.
pub fn parse_size(text: &str) -> Result<u64, InvalidSize> {
    let invalid = || InvalidSize(text.to_owned());
    let lower = text.trim().to_ascii_lowercase();
    let digits = lower.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, unit) = lower.split_at(digits.unwrap_or(lower.len()));
    let power = match unit.trim_start() {
        "" | "b" if !number.contains('.') => 0,
        "k" | "kb" | "kib" => 1,
        "m" | "mb" | "mib" => 2,
        "g" | "gb" | "gib" => 3,
        "t" | "tb" | "tib" => 4,
        _ => return Err(invalid()),
    };
    let bytes = number.parse::<f64>().map_err(|_| invalid())? * 1024f64.powi(power);
    (bytes < u64::MAX as f64)
        .then_some(bytes as u64)
        .ok_or_else(invalid)
}

/// Reads a size that is written as a TOML integer or string.
pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    struct Size;

    impl Visitor<'_> for Size {
        type Value = u64;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a number of bytes, or a size such as \"1m\"")
        }

        fn visit_i64<E: de::Error>(self, bytes: i64) -> Result<u64, E> {
            self.visit_str(&bytes.to_string())
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<u64, E> {
            parse_size(text).map_err(E::custom)
        }
    }

    deserializer.deserialize_any(Size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_powers_of_1024() {
        for (text, bytes) in [
            ("512", 512),
            ("256k", 256 << 10),
            ("1M", 1 << 20),
            ("64 MiB", 64 << 20),
            ("1.5GB", 3 << 29),
        ] {
            assert_eq!(parse_size(text).unwrap(), bytes, "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "m", "-1", "1.000", "1,5m", "1x", "99999999999t"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
