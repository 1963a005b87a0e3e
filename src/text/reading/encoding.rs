//! The encoding of a file that does not name one. chardetng decides, but for three cases that it leaves out.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_JP, Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

const HIRAGANA_ROW: u8 = 0xa4;

pub(super) fn detect(bytes: &[u8]) -> &'static Encoding {
    if let Some(utf16) = unmarked_utf16(bytes) {
        return utf16;
    }
    if is_utf8(bytes) {
        return UTF_8;
    }
    let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(100)..];
    let sample = &sample[..sample.len().min(1 << 20)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A long text may be cut inside a character, here or by a broken download.
    detector.feed(sample, sample.len() < 1000);
    let [guess, if_from_china] = [None, Some(&b"cn"[..])].map(|domain| detector.guess(domain, Utf8Detection::Deny));
    // A few Chinese characters pass for Thai or Cyrillic, or for Japanese without kana, and four or fewer for anything.
    let is_weak = guess.is_single_byte()
        || (guess == EUC_JP && !sample.contains(&HIRAGANA_ROW))
        || sample.iter().filter(|byte| !byte.is_ascii()).count() <= 8;
    // Accents, which the hint would spoil, stand among ASCII letters.
    let has_accents = || sample.windows(2).any(|pair| !pair.is_ascii() && pair.iter().any(u8::is_ascii_alphabetic));
    if guess == GBK || (is_weak && if_from_china == GBK && !has_accents()) { GB18030 } else { guess }
}

/// chardetng knows no UTF-16. In it each space, separator and line end has a zero byte, always on the same side.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (sample, is_break) = (&bytes[..bytes.len().min(1 << 16)], |byte: &u8| b"\r\n\t ,;".contains(byte));
    let units = |low: usize| sample.chunks_exact(2).filter(|unit| is_break(&unit[low]) && unit[1 - low] == 0).count();
    let (encoding, units) = if units(0) >= units(1) { (UTF_16LE, units(0)) } else { (UTF_16BE, units(1)) };
    (3 * units > sample.iter().filter(|byte| is_break(byte)).count() + 1).then_some(encoding)
}

/// To chardetng one damaged byte rules out UTF-8, which would garble every other line.
fn is_utf8(bytes: &[u8]) -> bool {
    let letters = |text: &str| text.chars().filter(|c| !c.is_ascii()).count();
    let balance = bytes.utf8_chunks().map(|chunk| letters(chunk.valid()) as i64 - 4 * chunk.invalid().len() as i64);
    balance.sum::<i64>() >= 0
}
