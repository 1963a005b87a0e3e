//! A corpus as users save it.

use std::io::Write;

use transformer_steps::text::Reading;

use super::*;

const TSV: &str = "Hi.\t嗨。\n\"Yes,\" I said; no.\t我说“是”。\nGood night\t晚安\n";

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Corpus, Error> {
    read_with(name, bytes, &Reading::default())
}

pub fn read_with(name: &str, bytes: impl AsRef<[u8]>, reading: &Reading) -> Result<Corpus, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Corpus::read_with(folder.path().join(name), reading)
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn skipped(corpus: &Corpus) -> Vec<String> {
    corpus.skipped.iter().map(|row| format!("{} {}", row.line, row.reason)).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_pairs() {
    let clean = Corpus::new([("Hi.", "嗨。"), ("\"Yes,\" I said; no.", "我说“是”。"), ("Good night", "晚安")]);
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let windows = format!("\u{feff}{}", TSV.replace('\n', "\r\n"));
    let csv = "Hi.,嗨。\n\"\"\"Yes,\"\" I said; no.\",我说“是”。\n\"Good\nnight\",晚安";
    let files: [(&str, Vec<u8>); 12] = [
        ("clean.txt", TSV.into()),
        ("windows.txt", windows.clone().into()),
        ("old-mac.txt", TSV.replace('\n', "\r").into()),
        ("little.txt", utf16(&windows, u16::to_le_bytes)),
        ("big.txt", utf16(&windows, u16::to_be_bytes)),
        ("gb.txt", encoding_rs::GB18030.encode(TSV).0.into()),
        ("credit.txt", TSV.replace('\n', "\tCC-BY 2.0, a; b\n\n").into()),
        ("spaces.txt", TSV.replace(' ', "\u{a0} ").replace('\t', "\u{3000}\t\u{200b}").into()),
        ("comma.csv", format!("My list,\nEnglish,Chinese\n{csv}").into()),
        (
            "semicolon.csv",
            "sep=;\nsource text;中文\nHi.;嗨。\n\"\"\"Yes,\"\" I said; no.\";我说“是”。\n;\nGood night;晚安\n".into(),
        ),
        ("tabs.csv", TSV.into()),
        ("cmn-eng.zip", zipped(&[("_about.txt", "Read me"), ("cmn.txt", TSV), ("__MACOSX/._cmn.txt", "")])),
    ];
    for (name, bytes) in files {
        assert_eq!(read(name, bytes).unwrap().pairs, clean.pairs, "{name}");
    }
    let unmarked = utf16(TSV, u16::to_le_bytes);
    assert_error(read("a.txt", &unmarked), &["--encoding utf-16le"]);
    assert_eq!(read_with("a.txt", unmarked, &Reading::default().encoding("utf-16le")).unwrap().pairs, clean.pairs);
}

#[test]
fn a_guessed_encoding_is_reported_even_for_one_line() {
    let corpus = read("one.txt", encoding_rs::GB18030.encode("Hi.\t嗨。\n").0).unwrap();
    assert_eq!(corpus.pairs, [Pair::new("Hi.", "嗨。")]);
    assert!(corpus.notes[0].contains("GB18030 (a guess"));
    assert_eq!(read("latin.txt", b"The summer\tL'\xe9t\xe9 \xe0 Paris\n").unwrap().pairs[0].target, "L'été à Paris");
    assert_eq!(read("latin.txt", b"The door\tDie T\xfcr\n").unwrap().pairs[0].target, "Die Tür");
}

#[test]
fn every_row_is_a_pair_or_is_counted_with_its_line() {
    let text = format!("Title\nen,zh\n\na,\"one\ntwo\"\n\n\nb,\n,c\nd,\u{fffd}\ne,{}\nf,g\n", "猫".repeat(257));
    let corpus = read("mixed.csv", text).unwrap();
    assert_eq!(corpus.targets(), ["one two", "g"]);
    let reasons = "1 a title, or the second side is empty|2 a header|3 empty|6 empty|7 empty|8 the second side is empty|\
                   9 the first side is empty|10 damaged characters|11 longer than 256 tokens";
    assert_eq!(skipped(&corpus).join("|"), reasons);
    assert!(corpus.notes[2].contains("lines 4 to 5"));
}

#[test]
fn parallel_files_pair_line_for_line_or_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, short] =
        [("a", "one\n\nthree, 3\n"), ("b", "un\r\ndeux\r\ntrois\t3\r\n\r\n"), ("short", "un\n")].map(|(name, text)| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        });
    let corpus = Corpus::read_parallel(&a, &b, &Default::default()).unwrap();
    assert_eq!(corpus.pairs, [Pair::new("one", "un"), Pair::new("three, 3", "trois 3")]);
    assert_eq!(skipped(&corpus), ["2 the first side is empty"]);
    assert_error(Corpus::read_parallel(&a, &short, &Default::default()), &["3 lines", "has 1"]);
}

#[test]
fn what_is_not_a_corpus_is_refused_with_the_mend() {
    assert_error(read("book.xlsx", zipped(&[("[Content_Types].xml", ""), ("xl/workbook.xml", "")])), &["xlsx", "CSV"]);
    assert_error(read("two.zip", zipped(&[("a.txt", TSV), ("b.txt", TSV)])), &["2 data files", "a.txt"]);
    assert_error(read("cut.zip", &zipped(&[("a.txt", TSV)])[..40]), &["download it again"]);
    assert_error(read("empty.txt", ""), &["it is empty"]);
    assert_error(read("one-column.txt", "a\nb\n"), &["no sentence pairs", "tab"]);
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(600 << 20).unwrap();
    assert_error(Corpus::read(huge.path()), &["limit of 536870912"]);
}
