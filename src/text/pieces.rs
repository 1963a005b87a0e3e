//! Cuts text into pieces, and joins pieces into text.
//!
//! A piece is a word, one character of a script that is written without spaces, or a mark. A mark
//! keeps the spaces around it (`", "`, `" ("`, `"-"`), so joining needs no rules for any language. A space
//! that no mark keeps and joining would not put back, as in Thai or in `我用 iPhone`, is a piece too.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) const SPACE: &str = " ";

/// One spelling for text that looks the same: composed accents, single plain spaces, nothing invisible.
pub(crate) fn clean(text: &str) -> String {
    let invisible = |c: &char| matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}');
    let visible: String = text.chars().filter(|c| !invisible(c)).nfc().collect();
    let words = visible.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Whether there is nothing to see in it: only spaces, and marks that steer the layout.
pub fn is_blank(text: &str) -> bool {
    let steers = |c| {
        matches!(u32::from(c), 0xad | 0x34f | 0x61c | 0x180e | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f
            | 0xfe00..=0xfe0f | 0xfeff)
    };
    text.chars().all(|c| c.is_whitespace() || c.is_control() || steers(c))
}

/// Chinese, Japanese, Thai, Lao, Burmese and Khmer characters, and full-width marks.
pub fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x2e80..=0x312f | 0x3190..=0x9fff
        | 0xf900..=0xfaff | 0xfe30..=0xfe4f | 0xff00..=0xff9f | 0x20000..=0x323af)
}

fn in_word(c: char) -> bool {
    !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}'))
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’')
}

/// Cuts `text`. A run of unspaced characters stays together where it `is_word`, longest first.
pub(crate) fn split(text: &str, is_word: impl Fn(&str) -> bool) -> Vec<String> {
    const LONGEST_WORD: usize = 4;
    let chars: Vec<char> = clean(text).chars().collect();
    let run = |from: usize, test: fn(char) -> bool| from + chars[from..].iter().take_while(|&&c| test(c)).count();
    let string = |from: usize, to: usize| chars[from..to].iter().collect::<String>();
    let mut pieces = Vec::new();
    let mut start = 0;
    while let Some(&first) = chars.get(start) {
        let mut end = start + 1;
        if is_unspaced(first) {
            let longest = start + chars[start..].iter().take(LONGEST_WORD).take_while(|&&c| is_unspaced(c)).count();
            end = (start + 2..=longest).rev().find(|&end| is_word(&string(start, end))).unwrap_or(end);
            pieces.push(string(start, end));
        } else if in_word(first) {
            end = run(start, in_word);
            if chars.get(end).is_some_and(|&c| is_apostrophe(c)) && run(end + 1, in_word) > end + 1 {
                // The apostrophe goes with the small word: Tom + 's, but l' + homme.
                let ending = run(end + 1, in_word);
                if ["s", "t", "m", "d", "ll", "re", "ve"].contains(&string(end + 1, ending).to_lowercase().as_str()) {
                    pieces.push(string(start, end));
                    (start, end) = (end, ending);
                } else {
                    end += 1;
                }
            }
            pieces.push(string(start, end));
        } else if first != ' ' {
            let space =
                |at: Option<usize>| if at.and_then(|at| chars.get(at)).is_none_or(|&c| c == ' ') { " " } else { "" };
            pieces.push(format!("{}{first}{}", space(start.checked_sub(1)), space(Some(end))));
        } else if let [before, after] = [chars[start - 1], chars[end]]
            && [before, after].iter().all(|&c| is_unspaced(c) || in_word(c))
            && (is_unspaced(before) || is_unspaced(after))
        {
            pieces.push(SPACE.into());
        }
        start = end;
    }
    pieces
}

pub(crate) fn join<'a>(pieces: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for piece in pieces {
        if text.ends_with(in_word) && piece.starts_with(in_word) {
            text.push(' ');
        }
        text.push_str(if text.ends_with(' ') { piece.trim_start() } else { piece });
    }
    text.trim().to_owned()
}

/// For each piece, whether it is the first word of a sentence.
pub(crate) fn sentence_starts(pieces: &[impl AsRef<str>]) -> Vec<bool> {
    let mut awaited = true;
    let starts = pieces.iter().map(AsRef::as_ref).map(|piece| {
        let is_word = piece.starts_with(char::is_alphanumeric);
        let starts = awaited && is_word;
        awaited = (awaited && !is_word) || matches!(piece.trim_start(), ". " | "! " | "? ");
        starts
    });
    starts.collect()
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_undoes_splitting() {
        for text in [
            "\"Don't,\" she said (twice); it's 3.5 km - or so...",
            "L'homme n'est-il pas là ? Aujourd'hui, « oui » !",
            "¿Dónde está el niño?",
            "我有3个iPhone，你呢？",
            "我用 iPhone 拍照 。 好 ， ราคา 150 บาท",
            "나는 학생입니다.",
            "मैं ठीक हूँ।",
            "the boys' toys cost $5",
        ] {
            assert_eq!(join(split(text, |_| false).iter().map(String::as_str)), text);
        }
    }

    #[test]
    fn pieces_are_words_characters_and_marks() {
        assert_eq!(split("Tom's  cat,\u{a0}l'ami.", |_| false), ["Tom", "'s", "cat", ", ", "l'", "ami", ". "]);
        assert_eq!(split("我们\u{200b}喝茶。", |word| word == "我们"), ["我们", "喝", "茶", "。"]);
        assert_eq!(split("e\u{301}", |_| false), ["é"]);
    }
}
