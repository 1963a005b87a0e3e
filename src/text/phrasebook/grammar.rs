//! The patterns, and the phrases that fill their slots.

use std::collections::HashMap;

use ndarray_rand::rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::words::*;

/// Chinese, then English. A capital letter is a slot, and `V.past` a form of its English word.
/// Words marked with the same digit translate each other. `be` and `do` agree with the subject S.
///
/// S subject, W another person, V verb, O its object, P place, C city, M means of travel, Y past
/// time, F future time, H habit, B buying or the like, N counted things, K their kind, D "this
/// thing", E the other such thing, Q quality, L surface, J job.
pub const PATTERNS: [(&str, &str); 26] = [
    ("S V O 。", "S V.present O ."),
    ("S H V O 。", "S V.present O H ."),
    ("S H P V O 。", "S V.present O P H ."),
    ("S Y P V 了 O 。", "S V.past O P Y ."),
    ("S F 会:1 P V O 。", "S will:1 V O P F ."),
    ("S 正在 V O 。", "S be V.ing O ."),
    ("S 不:1 P V O 。", "S do not:1 V O P ."),
    ("S Y 没有:1 V O 。", "S did:1 not:1 V O Y ."),
    ("S H V O 吗 ？", "do S V O H ?"),
    ("S F 会:1 V O 吗 ？", "will:1 S V O F ?"),
    ("S 喜欢:1 P V O 。", "S like:1 to V O P ."),
    ("S 想:1 和:2 W 一起:2 V O 。", "S want:1 to V O with:2 W ."),
    ("S 在:1 哪里:1 V O ？", "where:1 do S V O ?"),
    ("S 为什么:1 不:2 V O ？", "why:1 do S not:2 V O ?"),
    ("S 有:1 N 。", "S have:1 N ."),
    ("S 有:1 几:2 K.measured ？", "how:2 many:2 K.plural do S have.base:1 ?"),
    ("S Y B 了 N 。", "S B.past N Y ."),
    ("S 给:1 了 W N 。", "S gave:1 W N ."),
    ("这:1 是:2 S Y B 的:3 K 。", "this:1 is:2 the K that:3 S B.past Y ."),
    ("D 很:1 Q 。", "D is very:1 Q ."),
    ("D 不:1 Q 。", "D is not:1 Q ."),
    ("D 比:1 E Q 。", "D is Q.more than:1 E ."),
    ("L 上:1 有:2 N 。", "there:2 N.be:2 N on:1 the L ."),
    ("S F 会:1 M 去:2 C 。", "S will:1 go:2 to C M F ."),
    ("S 什么时候:1 去:2 C ？", "when:1 will S go:2 to C ?"),
    ("S 是:1 J 。", "S be:1 J ."),
];

/// What a word translates: words on the two sides with the same link are aligned.
pub type Link = Option<(&'static str, u8)>;
pub type Linked = Vec<(&'static str, Link)>;

/// Words, each with the number of the part of the phrase that it belongs to; 0 is no part.
type Parts = Vec<(&'static str, u8)>;
type Entry = Vec<&'static str>;

/// Fills patterns at random.
pub struct Grammar {
    generator: ChaCha8Rng,
    tables: HashMap<&'static str, Vec<Entry>>,
}

/// The choices made for one sentence. Each slot is drawn whether or not the pattern has it.
struct Cast {
    phrases: Vec<(&'static str, Parts, Parts)>,
    be: &'static str,
    third_person: bool,
}

impl Grammar {
    pub fn new(generator: ChaCha8Rng) -> Self {
        Self { generator, tables: ALL.iter().map(|&table| (table, entries(table).collect())).collect() }
    }

    /// The Chinese and the English words of a random sentence, and its pattern's number.
    pub fn sentence(&mut self) -> (usize, Linked, Linked) {
        let pattern = self.below(PATTERNS.len());
        let cast = self.cast();
        (pattern, cast.fill(PATTERNS[pattern].0, false), cast.fill(PATTERNS[pattern].1, true))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.generator.random_range(0..bound as u32) as usize
    }

    fn pick(&mut self, table: &'static str) -> Entry {
        let entries = &self.tables[table];
        entries[self.generator.random_range(0..entries.len() as u32) as usize].clone()
    }

    /// Chinese, English, and the pronoun's entry if it is one.
    fn person(&mut self, as_object: bool) -> (Parts, Parts, Option<Entry>) {
        let (pronoun, name, relation) = (self.pick(PRONOUNS), self.pick(NAMES), self.pick(RELATIONS));
        let (which, job) = (self.pick(DEMONSTRATIVES), self.pick(JOBS));
        let (chinese, english) = match self.below(8) {
            0..=2 => return (vec![(pronoun[0], 1)], vec![(pronoun[if as_object { 2 } else { 1 }], 1)], Some(pronoun)),
            3 | 4 => (vec![(name[0], 1)], vec![(name[1], 1)]),
            5 => (vec![(pronoun[0], 1), ("的", 1), (relation[0], 2)], vec![(pronoun[3], 1), (relation[1], 2)]),
            6 => (vec![(name[0], 1), ("的", 2), (relation[0], 3)], vec![(name[1], 1), ("'s", 2), (relation[1], 3)]),
            _ => (vec![(which[0], 1), ("个", 0), (job[0], 2)], vec![(which[1], 1), (job[1], 2)]),
        };
        (chinese, english, None)
    }

    /// "three red books", and the form of "be" that goes with it.
    fn counted(&mut self) -> (Parts, Parts, &'static str) {
        let (number, is_animal) = (self.pick(NUMBERS), self.below(5) == 0);
        let noun = self.pick(if is_animal { ANIMALS } else { THINGS });
        let (mut chinese, mut english) = (vec![(number[0], 1), (noun[3], 0)], vec![(number[1], 1)]);
        if !is_animal && self.below(2) == 0 {
            let table = if self.below(2) == 0 { QUALITIES } else { COLOURS };
            let adjective = self.pick(table);
            chinese.push((adjective[0], 2));
            // An adjective of one syllable joins its noun without 的.
            chinese.extend((adjective[0].chars().count() > 1).then_some(("的", 0)));
            english.push((adjective[1], 2));
        }
        let is_one = number[1] == "one";
        chinese.push((noun[0], 3));
        english.push((noun[if is_one { 1 } else { 2 }], 3));
        (chinese, english, if is_one { "is" } else { "are" })
    }

    fn cast(&mut self) -> Cast {
        let (subject, subject_english, pronoun) = self.person(false);
        let (be, third_person) = pronoun.as_ref().map_or(("is", true), |entry| (entry[4], entry[5] == "does"));
        // Somebody else: not "I … with me", nor "we … with me".
        let initial = |parts: &Parts| parts[0].0.chars().next();
        let (other, other_english) = loop {
            let (chinese, english, _) = self.person(true);
            if chinese != subject && (chinese.len() > 1 || initial(&chinese) != initial(&subject)) {
                break (chinese, english);
            }
        };
        let verb = self.pick(VERBS);
        let objects: Vec<&str> = verb[5].split(' ').collect();
        let object = objects[self.below(objects.len())];
        let object = self.tables[OBJECTS].iter().find(|entry| entry[0] == object).expect("a listed object").clone();
        let (counted, counted_english, counted_be) = self.counted();
        let [place, city, vehicle, dealing, thing, quality, job, this] =
            [PLACES, CITIES, VEHICLES, DEALINGS, THINGS, QUALITIES, JOBS, DEMONSTRATIVES].map(|table| self.pick(table));
        let place = if self.below(2) == 0 { place } else { vec![city[0], city[1], "in"] };
        let that = if this[0] == "这" { ["那", "that"] } else { ["这", "this"] };
        let words = |text: &'static str| text.split(' ').map(|word| (word, 1)).collect::<Parts>();
        let simple = |slot, entry: &Entry, form: usize| (slot, vec![(entry[0], 1)], words(entry[form]));
        let pointed = |slot, which: &[&'static str]| {
            (slot, vec![(which[0], 1), (thing[3], 0), (thing[0], 2)], vec![(which[1], 1), (thing[1], 2)])
        };
        let before_place = place[2].split(' ').map(|word| (word, u8::from(word != "the")));
        let job_english = match pronoun.is_some_and(|entry| entry[0].ends_with('们')) {
            true => vec![(job[2], 1)],
            false => vec![(if job[1].starts_with(['a', 'e']) { "an" } else { "a" }, 0), (job[1], 1)],
        };
        let mut phrases = vec![
            ("S", subject, subject_english),
            ("W", other, other_english),
            ("N", counted, counted_english),
            ("N.be", Vec::new(), words(counted_be)),
            ("P", vec![("在", 1), (place[0], 2)], before_place.chain([(place[1], 2)]).collect()),
            ("M", vec![(vehicle[2], 1), (vehicle[0], 2)], vec![("by", 1), (vehicle[1], 2)]),
            ("J", vec![(job[0], 1)], job_english),
            ("K.measured", vec![(thing[3], 0), (thing[0], 1)], Vec::new()),
            pointed("D", &this),
            pointed("E", &that),
            simple("V", &verb, 1),
            simple("V.present", &verb, if third_person { 2 } else { 1 }),
            simple("V.past", &verb, 3),
            simple("V.ing", &verb, 4),
            simple("O", &object, 1),
            simple("C", &city, 1),
            simple("B", &dealing, 1),
            simple("B.past", &dealing, 2),
            simple("K", &thing, 1),
            simple("K.plural", &thing, 2),
            simple("Q", &quality, 1),
            simple("Q.more", &quality, 2),
        ];
        for (slot, table) in [("Y", PAST), ("F", FUTURE), ("H", HABITS), ("L", SURFACES)] {
            phrases.push(simple(slot, &self.pick(table), 1));
        }
        Cast { phrases, be, third_person }
    }
}

impl Cast {
    fn fill(&self, pattern: &'static str, english: bool) -> Linked {
        let mut words = Linked::new();
        for item in pattern.split(' ') {
            let (name, mark) = item.split_once(':').map_or((item, None), |(name, mark)| (name, Some((mark, 0))));
            match self.phrases.iter().find(|(slot, ..)| *slot == name) {
                Some((slot, chinese_parts, english_parts)) => {
                    let parts = if english { english_parts } else { chinese_parts };
                    words.extend(
                        parts.iter().map(|&(word, part)| (word, mark.or((part > 0).then_some((&slot[..1], part))))),
                    );
                }
                None => words.push((self.agreeing(name), mark)),
            }
        }
        words
    }

    fn agreeing(&self, word: &'static str) -> &'static str {
        match (word, self.third_person) {
            ("be", _) => self.be,
            ("have.base", _) => "have",
            ("do", true) => "does",
            ("have", true) => "has",
            ("like", true) => "likes",
            ("want", true) => "wants",
            _ => word,
        }
    }
}
