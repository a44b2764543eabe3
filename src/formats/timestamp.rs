//! YAML 1.1's dates and times, of which TOML's are a part.

use std::fmt::Write;
use std::sync::LazyLock;

use fancy_regex::Regex;

use crate::diagnostics::Result;
use crate::formats::faults::invalid_yaml;
use crate::value::Value;

static TIMESTAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let date = r"(?<year>\d\d\d\d)-(?<month>\d\d?)-(?<day>\d\d?)";
    let time =
        r"(?:[Tt]|[ \t]+)(?<hour>\d\d?):(?<minute>\d\d):(?<second>\d\d)(?:\.(?<fraction>\d*))?";
    let zone = r"[ \t]*(?<zone>Z|(?<sign>[-+])(?<zone_hour>\d\d?)(?::(?<zone_minute>\d\d))?)";
    Regex::new(&format!("^{date}(?:{time}(?:{zone})?)?$").replace(r"\d", "[0-9]")).ok()
});

/// A date or a time, as Python's `isoformat` prints it.
pub fn timestamp(text: &str) -> Result<Option<Value>> {
    let Some(Ok(Some(parts))) = TIMESTAMP.as_ref().map(|regex| regex.captures(text)) else {
        return Ok(None);
    };
    let part = |name| parts.name(name).map(|part| part.as_str());
    let number = |name| {
        part(name)
            .and_then(|digits| digits.parse::<u32>().ok())
            .unwrap_or(0)
    };
    let has_time = part("hour").is_some();
    if !has_time && text.len() != "2000-01-01".len() {
        return Ok(None);
    }
    let [year, month, day] = ["year", "month", "day"].map(number);
    let [hour, minute, second] = ["hour", "minute", "second"].map(number);
    let offset = number("zone_hour") * 60 + number("zone_minute");
    let is_date = year > 0 && (1..=days_in_month(year, month)).contains(&day);
    if !is_date || hour > 23 || minute > 59 || second > 59 || offset >= 24 * 60 {
        return Err(
            invalid_yaml("this looks like a date, but there is no such date or time")
                .with_hint("quote it"),
        );
    }

    let mut iso = format!("{year:04}-{month:02}-{day:02}");
    if has_time {
        _ = write!(iso, "T{hour:02}:{minute:02}:{second:02}");
    }
    let microseconds = format!("{:0<6.6}", part("fraction").unwrap_or_default());
    if microseconds != "000000" {
        _ = write!(iso, ".{microseconds}");
    }
    if part("zone").is_some() {
        let sign = if offset > 0 && part("sign") == Some("-") {
            '-'
        } else {
            '+'
        };
        _ = write!(iso, "{sign}{:02}:{:02}", offset / 60, offset % 60);
    }
    Ok(Some(Value::Printed(iso.into())))
}

fn days_in_month(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
        4 | 6 | 9 | 11 => 30,
        2 if is_leap => 29,
        2 => 28,
        _ => 0,
    }
}
