//! Times as teachers type them and as platforms write them. All are read on one clock, with no zone.

use chrono::{DateTime, Local, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

use crate::classroom::pattern;

/// The last second of what the text names: `23:59` is 23:59:59, and a day alone is its end.
pub fn last_second_of(text: &str) -> Result<NaiveDateTime, String> {
    let with_zone = ["%+", "%FT%R%#z", "%F %R%#z", "%F %R %#z"].map(|format| DateTime::parse_from_str(text, format));
    if let Some(time) = with_zone.into_iter().flatten().next() {
        let time = time.with_timezone(&Local).naive_local();
        return Ok(time.with_second(59).filter(|_| !pattern!(":[0-9]{2}:[0-9]{2}").is_match(text)).unwrap_or(time));
    }
    let clock = pattern!(r"(?i)[ ,T]*([0-9]{1,2})[:：]([0-9]{2})(?::([0-9]{2}))? ?([ap]m)?$").captures(text.trim());
    let day = &text.trim()[..text.trim().len() - clock.as_ref().map_or(0, |clock| clock[0].len())];
    let day = pattern!(" ?星期.").replace(day, "");
    let formats =
        ["%F", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%A, %d %B %Y", "%A, %B %d, %Y", "%d %B %Y", "%B %d, %Y"];
    // Without a year of four digits, 01/03/26 would be read as the year 1.
    let day = formats.iter().find_map(|format| NaiveDate::parse_from_str(&day, format).ok());
    let day = day.filter(|day| *day > NaiveDate::default());
    let time = clock.map_or(NaiveTime::from_hms_opt(23, 59, 59), |clock| {
        let part = |index| clock.get(index).and_then(|part| part.as_str().parse::<u32>().ok());
        let half = clock.get(4).map(|half| if half.as_str().eq_ignore_ascii_case("pm") { 12 } else { 0 });
        match (half.map_or(part(1)?, |half| part(1).unwrap_or(0) % 12 + half), part(2)?) {
            (24, 0) => NaiveTime::from_hms_opt(23, 59, 59),
            (hour, minute) => NaiveTime::from_hms_opt(hour, minute, part(3).unwrap_or(59)),
        }
    });
    let time = day.zip(time).map(|(day, time)| day.and_time(time));
    time.ok_or_else(|| format!("{text:?} is not a time such as \"2026-03-01 23:59\"; the year comes first"))
}

pub fn shown(time: NaiveDateTime) -> String {
    time.format("%F %R").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_and_platforms_write_them() {
        let read = |text| last_second_of(text).map(|time| time.to_string());
        let evening = [
            "2026-03-05 22:07",
            "2026-03-05T22:07:59",
            "2026/3/5 22:07",
            "2026年03月5日 星期四 22:07",
            "Thursday, 5 March 2026, 10:07 PM",
            "Thursday, March 5, 2026, 10:07 PM",
        ];
        evening.into_iter().for_each(|text| assert_eq!(read(text).as_deref(), Ok("2026-03-05 22:07:59"), "{text}"));
        for text in ["2026-03-05", "2026-03-05 24:00", "5 Mar 2026"] {
            assert_eq!(read(text).as_deref(), Ok("2026-03-05 23:59:59"), "{text}");
        }
        assert_eq!(read("2026-03-05 12:30 am").as_deref(), Ok("2026-03-05 00:30:59"));
        assert_eq!(read("2026-03-05T22:07+08:00"), read("2026-03-05T14:07:59Z"));
        assert!(read("2026-03-05T14:07Z").is_ok());
        for text in ["01/03/2026", "01/03/26", "2026-02-30", "2026-03-05 25:00", "-", ""] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
