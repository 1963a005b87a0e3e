//! Names and ids as lists of words, so that case, marks and the order of a name's parts make no difference.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::classroom::pattern;

#[derive(Clone)]
pub struct Word {
    pub text: String,
    /// The marks and spaces before it.
    pub gap: String,
}

impl Word {
    pub fn digits(&self) -> usize {
        self.text.bytes().filter(u8::is_ascii_digit).count()
    }

    /// Chinese, Japanese or Korean.
    pub fn is_unspaced(&self) -> bool {
        self.text.starts_with(is_unspaced)
    }

    /// Without accents, which people often leave out of a file's name.
    pub fn bare(&self) -> String {
        self.text.nfd().filter(|c| !is_combining_mark(*c)).collect()
    }

    pub fn length(&self) -> usize {
        self.text.chars().count()
    }
}

fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

/// `alee2` is one word. `张三的作业` is `张三`, and `AnnLee20260001` is a name and an id.
pub fn words(text: &str) -> Vec<Word> {
    let text = text.nfkc().collect::<String>().to_lowercase();
    let homework = pattern!(
        "的?第[0-9一二三四五六七八九十]+[次周章]|[0-9一二三四五六七八九十]班|的?(?:大?作业|实验|报告|代码|练习|修改版?|最终版?|补交|重交|提交)|同学"
    );
    let text = homework.replace_all(&text, "_");
    let text = pattern!("(?:hw|homework)[0-9]{1,2}(?:$|[^0-9])").replace_all(&text, "_$0");
    let text = pattern!("([a-z]{3})([0-9]{6})|([0-9]{6})([a-z]{3})").replace_all(&text, "$1${3}_$2$4");
    let chars: Vec<char> = text.chars().collect();
    let kind = |c: &char| c.is_alphanumeric().then(|| is_unspaced(*c));
    let (mut words, mut gap) = (Vec::new(), String::new());
    for run in chars.chunk_by(|a, b| kind(a) == kind(b)) {
        match kind(&run[0]) {
            Some(_) => words.push(Word { text: String::from_iter(run), gap: std::mem::take(&mut gap) }),
            None => gap = String::from_iter(run),
        }
    }
    words
}

/// The letters in order, which is the same for any two spellings that may match.
pub fn letters(words: &[Word]) -> Vec<char> {
    let mut letters: Vec<char> = words.iter().flat_map(|word| word.text.chars()).collect();
    letters.sort_unstable();
    letters
}

pub fn same_id(a: &[Word], b: &[Word]) -> bool {
    a.iter().map(|word| &word.text).eq(b.iter().map(|word| &word.text))
}

/// Either may begin at any of its words, or run words together. `Anna Lee` is `leeanna`, but not `Ann Alee`.
pub fn same_name(a: &[Word], b: &[Word]) -> bool {
    let within = |some: &[usize], all: &[usize]| some.iter().all(|cut| all.contains(cut));
    turns(a)
        .any(|(a, a_cuts)| turns(b).any(|(b, b_cuts)| a == b && (within(&a_cuts, &b_cuts) || within(&b_cuts, &a_cuts))))
}

/// From each word on and round again: the words run together, and where each ends. Two numbers stay apart.
fn turns(words: &[Word]) -> impl Iterator<Item = (String, Vec<usize>)> {
    (0..words.len()).map(|first| {
        let (mut text, mut cuts) = (String::new(), Vec::new());
        for word in words[first..].iter().chain(&words[..first]) {
            let is_digit = |c: char| c.is_ascii_digit();
            text.extend((text.ends_with(is_digit) && word.text.starts_with(is_digit)).then_some(' '));
            text += &word.text;
            cuts.push(text.len());
        }
        (text, cuts)
    })
}
