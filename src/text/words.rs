//! The tokenizer that training learns: a list of a corpus's pieces, commonest first.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::encoded::{Encoded, Tokens};
use super::pieces::{SPACE, capitalised, join, sentence_starts, split};
use crate::error::Result;

pub(crate) const START: usize = 0;
pub(crate) const END: usize = 1;
pub(crate) const UNKNOWN: usize = 2;
const SPECIAL: [&str; 3] = ["<s>", "</s>", "<unk>"];

/// Stands before a sentence's first word if that has no capital, as after "a.m.". It and [`SPACE`] are ordinary entries
/// of a list, which has them only if its corpus needs them.
const NO_CAPITAL: &str = "";

/// From this many sentences on, pieces seen once become `<unk>`, which teaches the model that token.
const LARGE_CORPUS: usize = 2000;
/// The output layer's cost grows with the vocabulary, so the rarest pieces past this become `<unk>`.
const MOST_PIECES: usize = 16_000;

/// As a checkpoint stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WordList {
    tokens: Vec<String>,
    /// Whether this language's sentences begin with a capital.
    capitals: bool,
    #[serde(default)]
    glosses: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Words {
    pub(crate) list: WordList,
    ids: HashMap<String, usize>,
    /// The commonest token for each spelling with case and spacing ignored.
    nearest: HashMap<String, usize>,
}

fn loosely(piece: &str) -> String {
    piece.trim().to_lowercase().replace('’', "'")
}

fn is_spelling(piece: &str) -> bool {
    [SPACE, NO_CAPITAL].contains(&piece)
}

/// `The` becomes `the`, but `NASA` and `McCoy` stay.
fn without_initial_capital(word: &str) -> String {
    if word.chars().skip(1).any(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() }
}

/// How a token is written at the start of a sentence.
fn at_the_start(token: &str) -> String {
    if token.contains(char::is_uppercase) { token.to_owned() } else { capitalised(token) }
}

/// What a tokenizer is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// It passes over odd spaces and capitals, so that a model does not care how its input was typed.
    Reading,
    /// It keeps them: a text of its corpus that has no unknown word comes back exactly.
    Writing,
}

impl Words {
    /// Words in `glossary` are kept whole, even in a script without spaces.
    pub(crate) fn learn<'a>(
        texts: impl IntoIterator<Item = &'a str>,
        glossary: &BTreeMap<String, String>,
        purpose: Use,
    ) -> Self {
        let (mut counts, mut first_words) = (HashMap::<String, usize>::new(), BTreeMap::<String, usize>::new());
        let mut sentences = 0;
        for text in texts {
            sentences += 1;
            let pieces = split(text, |word| glossary.contains_key(word));
            for (starts, piece) in sentence_starts(&pieces).into_iter().zip(pieces) {
                *(if starts { first_words.entry(piece).or_default() } else { counts.entry(piece).or_default() }) += 1;
            }
        }
        let starting = |test: fn(char) -> bool| {
            first_words.iter().filter(|(word, _)| word.starts_with(test)).map(|(_, n)| n).sum::<usize>()
        };
        let capitals = starting(char::is_uppercase) > starting(char::is_lowercase);
        // A sentence's first word counts towards the spelling that it has in mid-sentence.
        for (word, n) in first_words {
            let lower = without_initial_capital(&word);
            if capitals && at_the_start(&word) != word {
                *counts.entry(NO_CAPITAL.into()).or_default() += n;
            }
            let stays = !capitals || counts.get(&word) > counts.get(&lower) || at_the_start(&lower) != word;
            *counts.entry(if stays { word } else { lower }).or_default() += n;
        }
        let least = if sentences >= LARGE_CORPUS { 2 } else { 1 };
        let common: HashSet<String> =
            counts.iter().filter(|(_, n)| **n >= least).map(|(piece, _)| loosely(piece)).collect();
        let is_kept = |(piece, n): &(String, usize)| match purpose {
            Use::Reading => *n >= least && !is_spelling(piece),
            Use::Writing => is_spelling(piece) || common.contains(&loosely(piece)),
        };
        let mut counts: Vec<_> = counts.into_iter().filter(is_kept).collect();
        counts.sort_by(|(a, n_a), (b, n_b)| n_b.cmp(n_a).then(a.cmp(b)));
        let pieces = counts.into_iter().take(MOST_PIECES).map(|(piece, _)| piece);
        let tokens: Vec<String> = SPECIAL.map(String::from).into_iter().chain(pieces).collect();
        let glosses = tokens.iter().filter_map(|token| Some((token.clone(), glossary.get(token)?.clone()))).collect();
        Self::index(WordList { tokens, capitals, glosses })
    }

    /// None if the list does not begin with the special tokens.
    pub(crate) fn from_list(list: WordList) -> Option<Self> {
        list.tokens.starts_with(&SPECIAL.map(String::from)).then(|| Self::index(list))
    }

    fn index(list: WordList) -> Self {
        let rarest_first = || list.tokens.iter().enumerate().skip(SPECIAL.len()).rev();
        let ids = rarest_first().map(|(id, token)| (token.clone(), id)).collect();
        let nearest = rarest_first().map(|(id, token)| (loosely(token), id)).collect();
        Self { list, ids, nearest }
    }

    pub(crate) fn token(&self, id: usize) -> Option<&str> {
        self.list.tokens.get(id).map(String::as_str)
    }

    pub(crate) fn has_space_token(&self) -> bool {
        self.ids.contains_key(SPACE)
    }

    pub(crate) fn has_glosses(&self) -> bool {
        !self.list.glosses.is_empty()
    }
}

impl Tokens for Words {
    fn size(&self) -> usize {
        self.list.tokens.len()
    }

    fn ends(&self) -> (usize, usize) {
        (START, END)
    }

    /// A guess helps a reader more than `<unk>` does.
    fn unfit_after(&self, _: &[usize]) -> Cow<'_, [usize]> {
        Cow::Borrowed(&[START, UNKNOWN])
    }

    fn shown(&self, id: usize) -> Option<String> {
        self.token(id).map(|token| match token {
            SPACE => "<space>".into(),
            NO_CAPITAL => "<lower>".into(),
            token => token.trim().into(),
        })
    }

    fn label(&self, token: String) -> String {
        self.list.glosses.get(&token).map_or(token.clone(), |gloss| format!("{token} {gloss}"))
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        let pieces = split(text, |word| self.ids.contains_key(word));
        let mut encoded = Encoded::default();
        for (starts, piece) in sentence_starts(&pieces).into_iter().zip(&pieces) {
            if piece == SPACE {
                encoded.ids.extend(self.ids.get(SPACE));
                continue;
            }
            let gets_capital = starts && self.list.capitals;
            let lower =
                gets_capital.then(|| without_initial_capital(piece)).filter(|lower| at_the_start(lower) == *piece);
            let spellings = [Some(piece), lower.as_ref()].into_iter().flatten();
            let id = spellings
                .filter_map(|spelling| self.ids.get(spelling))
                .min()
                .or_else(|| self.nearest.get(&loosely(piece)));
            if id.is_none() {
                encoded.note_unknown(piece.trim());
            } else if gets_capital && at_the_start(piece) != *piece {
                encoded.ids.extend(self.ids.get(NO_CAPITAL));
            }
            encoded.ids.push(id.copied().unwrap_or(UNKNOWN));
        }
        encoded.ids.push(END);
        Ok(encoded)
    }

    fn decode(&self, ids: &[usize]) -> String {
        let shown = |&id: &usize| if id == UNKNOWN { Some(" <unk> ") } else { self.token(id) };
        let pieces: Vec<&str> = ids.iter().filter(|&&id| id != START && id != END).filter_map(shown).collect();
        let cased = sentence_starts(&pieces).into_iter().zip(&pieces).enumerate().map(|(at, (starts, &piece))| {
            let gets_capital = starts && self.list.capitals && !pieces[..at].ends_with(&[NO_CAPITAL]);
            if gets_capital { at_the_start(piece) } else { piece.to_owned() }
        });
        join(cased.collect::<Vec<_>>().iter().map(String::as_str))
    }
}
