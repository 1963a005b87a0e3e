//! The compiler's errors, retold for a student: of their own files, in the course's words, with advice that suits floats.

use serde::Deserialize;

use crate::classroom::catalogue::Exercise;
use crate::classroom::pattern;
use crate::classroom::wording::{Phrase, width};
use crate::classroom::work::Sources;
use crate::locale::{Language, t};

/// One line of rustc's `--error-format=json`, or a remark under one.
#[derive(Deserialize)]
pub struct Diagnostic {
    level: String,
    pub message: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    line_end: usize,
    column_start: usize,
    column_end: usize,
    is_primary: bool,
    label: Option<String>,
    suggested_replacement: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

/// Where a student is likely to have meant something else, what an error's message holds and what to write.
fn advice() -> [(&'static [&'static str], &'static str); 14] {
    [
        (
            &["value `axis`", "value `dim`", "value `keepdims`"],
            t!(
                "Rust has no named arguments. The columns' sums are `a.sum_axis(ndarray::Axis(0))`, and so for `mean_axis`"
            ),
        ),
        (
            &["method named `max` found", "method named `min` found", "method `max` exists", "method `min` exists"],
            t!("an array has no `max` or `min`. The columns' largest entries are \
                `a.fold_axis(ndarray::Axis(0), f32::NEG_INFINITY, |x, y| x.max(*y))`"),
        ),
        (
            &["function `max`", "function `min`", "`f32: Ord`", "`{float}: Ord`"],
            t!("floats have methods for this: `a.max(b)`, `a.min(b)`, and `a.total_cmp(&b)` to sort by"),
        ),
        (
            &[
                "function `exp`",
                "function `sqrt`",
                "function `sin`",
                "function `cos`",
                "function `ln`",
                "function `abs`",
            ],
            t!("this is a method, as in `x.exp()` and `x.sqrt()`"),
        ),
        (
            &["f32 ^", "{float} ^", "`pow` found for type `f", "function `pow", "function `log"],
            t!("`^` is not a power. Write `a.powf(b)` for two floats, or `a.powi(2)`; the logarithm is `a.ln()`"),
        ),
        (
            &["`sqrt` found for type `usize`", "`powf` found for type `usize`", "`exp` found for type `usize`"],
            t!("make the whole number a float first, as in `(n as f32).sqrt()`"),
        ),
        (
            &["`f32` by `usize`", "`usize` by `f32`", "`usize` by `{float}`", "`{float}` by `usize`"],
            t!("make the whole number a float first, with `n as f32`"),
        ),
        (
            &["`f32` by `{integer}`", "`{integer}` by `f32`", "`{integer}` to `f32`", "`{integer}` from `f32`"],
            t!("write the number with a decimal point, as in `2.0`"),
        ),
        (&["Dot<&"], t!("this is a reference already: leave out the `&`")),
        (
            &["NdIndex<"],
            t!("an entry is `a[[i, j]]`, with whole numbers; a row is `a.row(i)`, and a column `a.column(j)`"),
        ),
        (&["no field `T`"], t!("the transpose is `a.t()`")),
        (&["found `@`"], t!("the matrix product is `a.dot(b)`, or `a.dot(&b)` if you made `b`")),
        (
            &["`Array2` in this scope", "type `Array2`"],
            t!("`Matrix` is this type, as in `Matrix::zeros((rows, columns))`"),
        ),
        (&["ambiguous numeric type `{float}`"], t!("say which kind of float it is where it begins, as in `0.0_f32`")),
    ]
}

/// Advice of rustc's that names one of these is wrong for floats, needs a crate that students lack, or drops an axis.
const MISLEADING: [&str; 10] =
    ["std::cmp", "core::cmp", "isqrt", "ilog", "num_", "libm", "intrinsics", "cargo add", "harness", "extra argument"];

/// What a student's file is called in [`Sources`].
pub fn path_of(file: &str) -> Option<String> {
    Some(file.replace('\\', "/").strip_prefix("src/")?.strip_suffix(".rs")?.to_owned())
}

fn file<'a>(sources: &'a Sources, name: &str) -> Option<&'a String> {
    let path = path_of(name)?;
    sources.exercises.get(&path).and_then(|answer| answer.rust()).or(sources.helpers.get(&path))
}

impl Span {
    /// Itself or, inside a macro, the place where a student's file calls that.
    fn in_student(&self, sources: &Sources) -> Option<&Self> {
        let outwards = std::iter::successors(Some(self), |span| Some(&span.expansion.as_ref()?.span));
        outwards.filter(|span| file(sources, &span.file_name).is_some()).last()
    }

    /// None in other files, and in what the checker has appended.
    fn line<'a>(&self, sources: &'a Sources) -> Option<&'a str> {
        file(sources, &self.file_name)?.lines().nth(self.line_start.checked_sub(1)?)
    }

    /// The line's text before the span, in it, and after it.
    fn cut(&self, line: &str) -> [String; 3] {
        let from = self.column_start.saturating_sub(1);
        let length = if self.line_end == self.line_start { self.column_end - self.column_start } else { line.len() };
        let mut chars = line.chars().map(|c| if c == '\t' { ' ' } else { c });
        [from, length, line.len()].map(|count| chars.by_ref().take(count).collect())
    }
}

impl Diagnostic {
    pub fn errors_in(printed: &str) -> Vec<Self> {
        let all = printed.lines().filter_map(|line| serde_json::from_str::<Self>(line).ok());
        all.filter(|diagnostic| diagnostic.level == "error").collect()
    }

    /// For an error that lies in no student's file, such as the linker's.
    pub fn in_full(&self) -> String {
        [self].into_iter().chain(&self.children).map(|said| format!("{}\n", said.message)).collect()
    }

    /// The student's file that it points into.
    pub fn blames(&self, sources: &Sources) -> Option<String> {
        path_of(&self.spans.iter().find(|span| span.is_primary)?.in_student(sources)?.file_name)
    }

    /// Whether it looks in the crate for something that only a `lib.rs`, or a file that was left out, could hold.
    pub fn wants_another_file(&self, sources: &Sources) -> bool {
        let in_crate = |span: &Span| span.line(sources).is_some_and(|line| line.contains("crate::"));
        match self.code.as_ref().map_or("", |code| &code.code) {
            "E0583" => true,
            "E0432" => self.message.contains("`crate::") || self.message.contains("`super::"),
            "E0433" => self.spans.iter().any(in_crate) && !self.message.contains("type"),
            _ => ["in the crate root", "couldn't read"].iter().any(|sign| self.message.contains(sign)),
        }
    }

    pub fn retold(&self, sources: &Sources, exercise: &Exercise) -> String {
        let places = self.spans.iter().filter_map(|span| {
            let place = span.in_student(sources)?;
            Some((span, place, place.line(sources)?))
        });
        let mut places: Vec<(&Span, &Span, &str)> = places.collect();
        places.sort_by_key(|(_, place, _)| (place.line_start, place.column_start));
        // An error with no code is one of syntax, which runs on into the checker's line after the student's last.
        let at_fault = places.iter().find(|(span, ..)| span.is_primary);
        let Some((_, first, _)) = at_fault.or(places.last().filter(|_| self.code.is_none())) else {
            return t!("Keep this line as it was given: pub fn {signature}", signature = exercise.signature()) + "\n";
        };
        let first = if at_fault.is_some() { first } else { places[places.len().saturating_sub(2)].1 };
        let (file, line, message) = (&first.file_name, first.line_start, plain(&self.message));
        let mut text = t!("{file}, line {line}: {message}", file, line, message) + "\n";
        let mut shown = 0;
        for (span, place, line) in &places {
            let mut label = span.label.clone().unwrap_or_default();
            // rustc speaks of the list of an array's sides as if it were the array.
            if self.children.iter().any(|note| note.message.contains("Dim<")) {
                label =
                    label.replace("an array with a size of 2", "`Matrix`, which has 2 axes").replace("a size of ", "");
            }
            if !span.is_primary && label.contains("is available") {
                continue;
            }
            let [before, within, after] = place.cut(line);
            if std::mem::replace(&mut shown, place.line_start) != place.line_start {
                text += &format!("{shown:4} | {before}{within}{after}\n");
            }
            let marks = if span.is_primary { "^" } else { "-" }.repeat(width(&within).max(1));
            text += format!("     | {}{marks} {}", " ".repeat(width(&before)), plain(&label)).trim_end();
            text.push('\n');
        }
        text.extend(Phrase::of(|| self.meaning()).translation().map(|meaning| format!("  {meaning}\n")));
        let theirs = self.children.iter().filter_map(|child| child.help(sources, exercise));
        let help: Vec<String> = self.advice().map_or_else(|| theirs.take(2).collect(), |advice| vec![advice.into()]);
        text + &help.iter().map(|help| format!("  {}\n", t!("help: {help}", help))).collect::<String>()
    }

    fn advice(&self) -> Option<&'static str> {
        Some(advice().into_iter().find(|(signs, _)| signs.iter().any(|sign| self.message.contains(sign)))?.1)
    }

    /// Drops each of rustc's suggestions unless it `works`, given a module's path and its code with the suggestion taken.
    pub fn vet(&mut self, sources: &Sources, exercise: &Exercise, mut works: impl FnMut(&str, &str) -> bool) {
        let is_shown = self.advice().is_none();
        self.children.retain(|child| {
            let mut trial = || {
                let (span, mended) = child.mended(sources, exercise)?;
                let lines = (1..).zip(file(sources, &span.file_name)?.lines());
                let lines =
                    Vec::from_iter(lines.map(|(number, line)| if number == span.line_start { &mended } else { line }));
                Some(works(&path_of(&span.file_name)?, &(lines.join("\n") + "\n")))
            };
            !is_shown || child.help(sources, exercise).is_none() || trial() == Some(true)
        });
    }

    /// For those who cannot read the compiler's English.
    fn meaning(&self) -> &'static str {
        match self.code.as_ref().map(|code| &*code.code) {
            None if self.message.starts_with("unknown start of token") => {
                t!("It means: Rust does not know this character. Outside comments, type ASCII marks.")
            }
            None => t!("It means: the syntax is wrong. Check the brackets, commas and semicolons here and just above."),
            Some("E0308") => t!("It means: the types differ. `expected` is the one needed, and `found` is yours."),
            Some("E0277" | "E0369" | "E0600") => t!("It means: this operation is not defined for these types."),
            Some("E0412" | "E0425" | "E0432" | "E0433") => {
                t!("It means: this name is not known. Check its spelling, and whether it needs a `use`.")
            }
            Some("E0599" | "E0609" | "E0610") => t!("It means: this type has no such method or field."),
            Some("E0061") => t!("It means: the call has too many arguments, or too few."),
            Some("E0382" | "E0507") => t!("It means: a value is moved away. Borrow it with `&`, or `.clone()` it."),
            Some("E0384" | "E0594" | "E0596") => {
                t!("It means: this cannot be changed. Declare it with `let mut`, or change a `.clone()` of it.")
            }
            Some("E0499" | "E0502" | "E0506") => {
                t!("It means: this is changed while it is borrowed. Put what you read into a variable first.")
            }
            Some("E0282" | "E0283" | "E0689") => t!("It means: the type cannot be worked out. Write it down."),
            Some(_) => "",
        }
    }

    /// rustc's commonest suggestions have a translation.
    fn suggestion(&self) -> &str {
        let known = || {
            [
                t!("remove this semicolon to return this value"),
                t!("consider borrowing here"),
                t!("consider changing this to be mutable"),
                t!("consider cloning the value if the performance cost is acceptable"),
            ]
        };
        let place = Language::English.during(known).iter().position(|english| *english == self.message);
        place.map_or(&self.message, |place| known()[place])
    }

    /// The place of a suggestion, and its line as the suggestion would have it.
    fn mended(&self, sources: &Sources, exercise: &Exercise) -> Option<(&Span, String)> {
        let first = self.spans.first().filter(|_| self.level == "help")?;
        let line = first.line(sources).filter(|line| !line.contains(&format!("pub fn {}(", exercise.name)))?;
        let mut edits: Vec<&Span> = self.spans.iter().filter(|span| span.line_end == first.line_start).collect();
        // From the right, so that the columns stay true. Of several edits to one place, the first is rustc's best.
        edits.sort_by_key(|span| std::cmp::Reverse(span.column_start));
        edits.dedup_by_key(|span| span.column_start);
        let mut mended = line.to_owned();
        for edit in edits {
            let [before, _, after] = edit.cut(&mended);
            mended = before + edit.suggested_replacement.as_deref()? + &after;
        }
        Some((first, mended))
    }

    /// A remark that a student can act on.
    fn help(&self, sources: &Sources, exercise: &Exercise) -> Option<String> {
        let (_, mended) = self.mended(sources, exercise)?;
        let help = format!("{}: {}", self.suggestion(), mended.trim().lines().next().unwrap_or_default());
        (!MISLEADING.iter().any(|word| help.contains(word))).then(|| plain(&help))
    }
}

/// With ndarray's types under the names that students write.
fn plain(text: &str) -> String {
    let text = pattern!(r"(?:ndarray|harness)::(?:[a-z_]+::)*([A-Z])").replace_all(text, "$1");
    let array = pattern!(r"Array(?:Base<(Owned|View)Repr<[^<>]*>|Ref<[^<>,]*), Dim<\[usize; ([0-9])\]>(?:, [^<>]*)?>");
    let text =
        array.replace_all(&text, |found: &regex::Captures| match (found.get(1).map(|kind| kind.as_str()), &found[2]) {
            (Some("View"), axes) => format!("ArrayView{axes}"),
            (_, "2") if found[0].contains("f32") || !found[0].contains(['f', '{']) => "Matrix".into(),
            (_, axes) => format!("Array{axes}{}", if found[0].contains("f64") { "<f64>" } else { "" }),
        });
    pattern!(r"Array(?:Base|Ref)(?:<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>)?").replace_all(&text, "Array").into_owned()
}
