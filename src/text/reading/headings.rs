//! What the words over a column say about it.

/// A line for each language: its codes, then after the bar its names.
const LANGUAGES: &str = "\
    en eng | english englisch anglais inglés inglês inglese английский 英文 英语 英語 영어
    zh zho chi cn cmn | chinese mandarin hanzi chinois chinesisch 中文 汉语 漢語 中国語 简体 繁體 汉字
    fr fra fre | french français francais französisch francés 法语 法文 法語
    de deu ger | german deutsch allemand alemán 德语 德文 德語
    es spa | spanish español espanol espagnol spanisch 西班牙语 西语
    it ita | italian italiano italien italienisch 意大利语
    pt por | portuguese português 葡萄牙语
    ru rus | russian русский russe russisch 俄语 俄文
    ja jp jpn | japanese japonais japanisch 日语 日文 日語 日本語
    ko kor | korean 한국어 韩语 韩文
    nl nld | dutch nederlands
    ar ara arb | arabic العربية 阿拉伯语
    hi hin | hindi
    th tha | thai ไทย 泰语
    vi vie | vietnamese 越南语
    id ind | indonesian
    tr tur | turkish türkçe
    pl pol | polish polski
    uk ukr | ukrainian українська
    cs ces | czech čeština
    sv swe | swedish svenska
    fi | finnish suomi
    da | danish dansk
    nb nob | norwegian norsk
    el ell | greek
    he heb | hebrew
    hu hun | hungarian magyar
    ro ron | romanian
    fa fas pes | persian farsi
    bn | bengali bangla
    ur urd | urdu
    sw swa swh | swahili
    cy cym | welsh cymraeg
    yue | cantonese 粤语 粵語
    lzh | 文言文 古文
    eo epo | esperanto
    bg bul | bulgarian
    hr hrv | croatian
    sr srp | serbian
    sk slk | slovak
    sl slv | slovenian slovene
    ms msa zsm | malay
    tl tgl | tagalog filipino
    km khm | khmer
    kk kaz | kazakh
    mn | mongolian 蒙古语
    bo bod | tibetan 藏语
    ug uig | uyghur 维吾尔语";
/// Languages whose codes are rarely met, or are also words.
const OTHER_LANGUAGES: &str = "afrikaans albanian amharic armenian azerbaijani basque belarusian bosnian breton burmese \
    catalan estonian gaelic galician georgian gujarati hausa hawaiian icelandic igbo irish javanese kabyle kannada kurdish \
    lao latin latvian lithuanian macedonian malayalam maltese maori marathi nepali pashto punjabi sanskrit sinhala somali \
    tamil telugu uzbek xhosa yiddish yoruba zulu";
const SOURCE: &str =
    "source src input original question front prompt query user human 问题 提问 原文 源语言 源文 源文本";
const TARGET: &str = "target tgt trg output translation translated answer back response completion reply assistant 答案 回答 回复 释义 译文 譯文 翻译 目标语言 目标文本";
const NEUTRAL: &str =
    "text sentence phrase word term meaning language lang column col simplified traditional 句子 文本 单词";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    Source,
    /// By its line, or its name, in the lists.
    Language(&'static str),
    /// Such as "Sentence 2".
    Neutral,
    Target,
}

pub(super) fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// The language of a code such as `en`, `zh-CN` or `eng_Latn`.
pub(super) fn language_of_code(cell: &str) -> Option<&'static str> {
    let cell = Some(cell).filter(|cell| cell.len() <= 12 && !cell.contains(' '))?.to_lowercase();
    let mut parts = cell.split(['-', '_']);
    let code = parts.next()?;
    let is_code = parts.all(|part| (2..=4).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()));
    LANGUAGES.lines().find(|line| is_code && line.split_once('|').is_some_and(|(codes, _)| has(codes, code)))
}

pub(super) fn ends_a_sentence(cell: &str) -> bool {
    cell.trim_end_matches(['"', '”', '’', '»', '」', ' ']).ends_with(['.', '!', '?', '。', '！', '？', '…', '।', '؟'])
}

impl Heading {
    /// None unless every word of the cell is one that headings are made of.
    pub(super) fn of(cell: &str) -> Option<Self> {
        let cell = Some(cell).filter(|cell| cell.len() <= 100 && !ends_a_sentence(cell))?.to_lowercase();
        let words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let kinds: Option<Vec<Self>> = words.map(Self::of_word).collect();
        let telling = |kind: &Self| (*kind == Self::Neutral, !matches!(kind, Self::Language(_)));
        language_of_code(&cell).map(Self::Language).or_else(|| kinds?.into_iter().min_by_key(telling))
    }

    fn of_word(word: &str) -> Option<Self> {
        // Chinese has no space in 中文句子.
        let bare = ["句子", "文本", "翻译", "原文"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        let mut languages = LANGUAGES.lines().chain(OTHER_LANGUAGES.split_whitespace());
        let language = languages.find(|names| has(names, bare)).map(Self::Language);
        let lists = [(SOURCE, Self::Source), (TARGET, Self::Target), (NEUTRAL, Self::Neutral)];
        let is_in = |list| has(list, word) || word.strip_suffix('s').is_some_and(|one| has(list, one));
        language.or(lists.into_iter().find(|(list, _)| is_in(list)).map(|(_, kind)| kind))
    }
}
