//! The forms in which people get sentence pairs, and what settles a doubt about one.

use std::io::Write;

use transformer_steps::text::Reading;

use super::corpora::{read, read_with};
use super::*;

const TMX: &str = r#"<?xml version="1.0"?><tmx version="1.4"><header srclang="en"/><body>
    <tu><tuv xml:lang="de"><seg>Es schneit.</seg></tuv><tuv xml:lang="en"><seg>It <ph>&lt;b&gt;</ph>snows.</seg></tuv></tu>
    <tu><tuv xml:lang="en"><seg>Well, say &quot;no&quot;.</seg></tuv><tuv xml:lang="de"><seg>Na, sag nein.</seg></tuv></tu>
    </body></tmx>"#;

fn right() -> Vec<Pair> {
    vec![Pair::new("It snows.", "Es schneit."), Pair::new("Well, say \"no\".", "Na, sag nein.")]
}

/// The two pairs under `top`, each as `row` has it: `#` is a number, and `<` and `>` are the sentences.
fn table(top: &str, row: &str, write: fn(&str) -> String) -> String {
    let filled = |(number, pair): (usize, Pair)| {
        row.replace('#', &number.to_string()).replace('<', &write(&pair.source)).replace('>', &write(&pair.target))
            + "\n"
    };
    top.to_owned() + &right().into_iter().enumerate().map(filled).collect::<String>()
}

fn typed(text: &str) -> String {
    text.into()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn json(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

#[test]
fn every_form_gives_the_pairs_plain_or_gzipped() {
    let files = [
        ("ids.tsv", table("", "1#\t<\t7#\t>", typed)),
        ("codes.tsv", table("", "eng\tdeu\t<\t>", typed)),
        ("scores.tsv", table("", "1.0#\t<\t>", typed)),
        ("excel.tsv", table("", "<\t>", quoted)),
        ("pandas.csv", table(",en,de\n", "#,<,>", quoted)),
        ("long-headings.csv", table("English words/sentences,German words/sentences\n", "<,>", quoted)),
        ("title.csv", table("Homework, part 2\nEnglish,German\n", "<,>", quoted)),
        ("spaced.csv", table("English, German\n", "<, >", quoted)),
        ("phrasebook.csv", table("", "English,German,<,>", quoted)),
        ("r.tsv", table("\"en\"\t\"de\"\n", "\"#\"\t<\t>", quoted)),
        ("credits.tsv", table("", "<\t>\tCC-BY 2.0 (France) Attribution: no. #.", typed)),
        ("anki.txt", table("#separator:tab\n#deck column:1\n", "Deck #\t<\t>", typed)),
        ("scripts.tsv", table("eng_Latn\tdeu_Latn\n", "<\t>", typed)),
        ("regions.csv", table("en-US,de-AT\n", "<,>", quoted)),
        ("bars.txt", table("", "< ||| >", typed)),
        ("roles.jsonl", table("", r##"{"id": #, "target": >, "source": <}"##, json)),
        ("memory.tmx", TMX.into()),
    ];
    for (name, text) in files {
        assert_eq!(read(name, &text).unwrap().pairs, right(), "{name}");
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        let gzip = gzip.finish().unwrap();
        assert_eq!(read(&format!("{name}.gz"), &gzip).unwrap().pairs, right(), "{name}.gz");
        assert_error(read("cut.gz", &gzip[..gzip.len() - 9]), &["again"]);
    }
}

#[test]
fn json_keeps_the_order_of_its_fields() {
    let two = table("", r#"{"translation": {"en": <, "de": >}}"#, json);
    assert_eq!(read("two.jsonl", &two).unwrap().pairs, right());
    for (first, second) in [("zh", "en"), ("问题", "答案"), ("user", "assistant"), ("text", "summary")] {
        let records =
            table(&format!("{{\"{second}\": \"Alone.\"}}\n"), &format!(r#"{{"{first}": <, "{second}": >}}"#), json);
        assert_eq!(read("a.jsonl", records).unwrap().pairs, right(), "{first}");
    }
    let three = table("", r#"{"translation": {"en": <, "de": >, "nl": >}}"#, json);
    assert_error(read("three.jsonl", &three), &["translation.nl", "--columns"]);
    let chosen = |source, target| read_with("three.jsonl", &three, &Reading::default().columns(source, target));
    assert_eq!(chosen("EN", "translation.de").unwrap().pairs, right());
    assert_error(chosen("en", "fr"), &["\"fr\"", "translation.de"]);
    assert_error(chosen("1", "en"), &["twice"]);
    assert_error(chosen("0", "1"), &["column 0"]);
    assert_error(read("columns.json", r#"{"en": {"0": "Go."}, "de": {"0": "Geh."}}"#), &["records"]);
    assert_error(read("lists.json", r#"{"en": ["a", "b", "c"], "de": ["d", "e", "f"]}"#), &["lists inside"]);
    let chat = table("", r#"{"messages": [{"role": "user", "content": <}, {"role": "bot", "content": >}]}"#, json);
    assert_eq!(read("chat.jsonl", chat).unwrap().pairs, right());
}

#[test]
fn three_text_fields_or_a_choice_that_drops_most_rows_is_the_users() {
    let tasks = table("", r#"{"instruction": <, "input": "", "output": >}"#, json)
        + r#"{"instruction": "Add one.", "input": "four", "output": "five"}"#;
    let ranked = table("", r#"{"turns": [{"by": "me", "text": <}], "chosen": >, "rejected": "No #."}"#, json);
    let halved = format!("id,en,de\n1,Yes.,Ja.\n{}", "2,No.,\n3,Go.,\n");
    for (name, text) in [
        ("tasks.jsonl", tasks),
        ("ranked.jsonl", ranked),
        ("halved.csv", halved),
        ("kinds.csv", table("phrase,kind,translation\n", "<,kind #,>", quoted)),
        ("three.tsv", table("", "<\t>\tLine # of a third.", typed)),
    ] {
        assert_error(read(name, text), &["--columns SOURCE,TARGET"]);
    }
}

#[test]
fn text_that_spills_over_makes_no_column_and_an_open_quote_is_named() {
    let rows: String = (0..20).map(|n| format!("{},Bus {n} was late.,\n", ["yes", "no"][n % 2])).collect();
    let corpus = read("a.csv", rows + "yes,It came, but late\nno,It left, too soon\n").unwrap();
    assert_eq!(
        (corpus.pairs.len(), &corpus.pairs[1], corpus.skipped.len()),
        (20, &Pair::new("no", "Bus 1 was late."), 2)
    );
    assert_error(read("b.csv", "Yes.,Ja.\n\"No.,Nein.\nGo.,Geh.\n"), &["line 2", "quote is not closed"]);
}

#[test]
fn a_doubtful_first_row_is_reported_and_can_be_settled() {
    let text = table("Front,Verso side\n", "<,>", quoted).replace("Front", "Recto");
    assert!(read("a.csv", &text).unwrap().notes.iter().any(|note| note.contains("--header")));
    assert_eq!(read_with("a.csv", &text, &Reading::default().header(true)).unwrap().pairs, right());
    let words = "welsh,english\nci,dog\n";
    assert_eq!(read("b.csv", words).unwrap().pairs, [Pair::new("ci", "dog")]);
    assert_eq!(read_with("b.csv", words, &Reading::default().header(false)).unwrap().pairs.len(), 2);
}

#[test]
fn a_quote_that_merely_begins_a_field_stays() {
    let corpus = read("a.tsv", "\"Go,\" she said.\t\"Geh\", sagte sie.\n\"Stop.\tHalt.\"\n").unwrap();
    assert_eq!(corpus.sources(), ["\"Go,\" she said.", "\"Stop."]);
    let dialogue = "\"去吗？\"\"去。\"";
    assert_eq!(read("b.tsv", format!("Going? Yes.\t{dialogue}\n")).unwrap().targets(), [dialogue]);
}

#[test]
fn numbers_are_a_side_where_nothing_else_can_be() {
    for text in ["id,source,target\n1,4,four\n2,9,nine\n", "4,four,public domain\n9,nine,public domain\n"] {
        assert_eq!(read("a.csv", text).unwrap().pairs, [Pair::new("4", "four"), Pair::new("9", "nine")]);
    }
}

#[test]
fn a_column_of_language_names_has_no_header_in_it() {
    assert_eq!(
        read("a.csv", "English,German,snow,Schnee\nEnglish,German,dog,Hund\n").unwrap().targets(),
        ["Schnee", "Hund"]
    );
}

#[test]
fn one_side_alone_asks_for_the_other() {
    assert_error(read("train.en", "It snows.\nWell, say no.\n"), &["one side", "other"]);
}

#[test]
fn old_encodings_are_read_right_and_a_nul_is_named() {
    let files = [
        (
            encoding_rs::BIG5,
            "It is raining today.\t今天下雨了。\nWe are reading.\t我們在看書。\nThank you.\t謝謝你。\n",
        ),
        (encoding_rs::EUC_KR, "It is raining today.\t오늘 비가 와요.\nWe are reading.\t우리는 책을 읽어요.\n"),
        (encoding_rs::GBK, "Hello\t你好\n"),
        (encoding_rs::GBK, "cat\t猫\ndog\t狗\nwater\t水\napple\t苹果\nbook\t书\n"),
        (encoding_rs::SHIFT_JIS, "It is raining today.\t今日は雨です。\n"),
    ];
    for (encoding, text) in files {
        let (bytes, right) = (encoding.encode(text).0, read("a.tsv", text).unwrap().pairs);
        let guessed = read("a.tsv", &bytes).unwrap();
        assert_eq!((&guessed.pairs, guessed.notes[0].contains("--encoding")), (&right, true));
        assert_eq!(read_with("a.tsv", &bytes, &Reading::default().encoding(encoding.name())).unwrap().pairs, right);
    }
    assert_error(read("a.tsv", table("", "<\t>", typed) + "\0"), &["NUL", "line 3"]);
    assert_error(read_with("a.tsv", "a\tb", &Reading::default().encoding("runes")), &["runes"]);
}

#[test]
fn empty_lines_are_counted_and_only_the_first_are_listed() {
    let corpus = read("a.tsv", format!("a\tb\n{}c\td\n", "\n".repeat(50_000))).unwrap();
    let counts: Vec<usize> = corpus.skipped_counts.into_values().collect();
    assert_eq!((counts, corpus.skipped.len()), (vec![50_000], transformer_steps::limits::MAX_LISTED_ROWS));
}
