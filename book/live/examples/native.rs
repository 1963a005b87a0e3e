//! Answers a question on each line of standard input, outside any browser, for the tests to compare with.
//!
//! usage: native BOOK/live

fn main() -> anyhow::Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let mut figures = live::Figures::default();
    for question in std::io::stdin().lines() {
        let question = question?;
        let mut answer = figures.answer(question.as_bytes());
        while let Some(path) = answer["needs"].as_str() {
            figures.give(std::fs::read(folder.join(path))?);
            answer = figures.answer(question.as_bytes());
        }
        println!("{answer}");
    }
    Ok(())
}
