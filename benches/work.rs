//! This crate's side of the benchmarks that have no command. `benches/compare.py` runs it.
//!
//! `cargo bench --bench work -- forward TOKENS | t5 SENTENCES_FILE BEAM | smollm2 | long | writing THREADS`

use std::error::Error;
use std::ops::ControlFlow;
use std::time::Instant;

use serde_json::json;
use transformer_steps::generate::{Writer, Writing};
use transformer_steps::prelude::*;
use transformer_steps::with_threads;

// The benchmarks treat freed memory as the program does.
#[path = "../tools/allocator.rs"]
mod allocator;

type Outcome<T = serde_json::Value> = Result<T, Box<dyn Error + Send + Sync>>;

const SMOLLM2: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

fn main() -> Outcome<()> {
    allocator::keep_freed_memory();
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let result = with_threads(2, || match arguments[..] {
        ["forward", tokens] => forward(tokens.parse()?),
        ["t5", sentences, beam] => t5(sentences, beam.parse()?),
        ["smollm2"] => smollm2(),
        ["writing", threads] => {
            with_threads(threads.parse()?, || Ok(json!({ "tokens_per_second": writing(&Writer::load(SMOLLM2)?)? })))?
        }
        ["long"] => long(),
        _ => Ok(json!("run benches/compare.py")),
    })??;
    println!("{result}");
    Ok(())
}

/// The median of seven runs, after one that is not timed.
fn median_milliseconds<T>(mut work: impl FnMut() -> transformer_steps::Result<T>) -> transformer_steps::Result<f64> {
    let mut times = Vec::new();
    for _ in 0..8 {
        let started = Instant::now();
        drop(work()?);
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok(median(&times[1..]))
}

fn median(numbers: &[f64]) -> f64 {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn forward(tokens: usize) -> Outcome {
    let (encoder, decoder) = (Encoder::seeded(&Config::paper(), 0)?, Decoder::seeded(&Config::paper(), 1)?);
    let (x, x_prime) = (random_matrix(512, tokens, 2)?, random_matrix(512, tokens, 3)?);
    let milliseconds = median_milliseconds(|| {
        let encoded = encoder.forward(&x)?;
        Ok((decoder.forward(&encoded.u, &x_prime)?, encoded))
    })?;
    Ok(json!({ "milliseconds": milliseconds }))
}

fn t5(sentences: &str, beam: usize) -> Outcome {
    let t5 = Translator::load("google-t5/t5-small")?;
    let lines = std::fs::read_to_string(sentences)?;
    let prompts: Vec<String> =
        lines.lines().map(|line| format!("translate English to German: {}", line.trim())).collect();
    let mut decoding = Decoding::beam(beam);
    (decoding.batch, decoding.max_tokens) = (1, Some(128));
    t5.translate_with(&prompts[0], &decoding)?;
    let started = Instant::now();
    let tokens: usize = t5.translate_all(&prompts, &decoding)?.iter().map(|translation| translation.ids.len()).sum();
    Ok(json!({ "tokens": tokens, "tokens_per_second": tokens as f64 / started.elapsed().as_secs_f64() }))
}

/// The milliseconds that each token takes. The model counts, because then it never ends its text.
fn counting(writer: &Writer, tokens: usize) -> Outcome<Vec<f64>> {
    let (mut times, mut last) = (Vec::new(), Instant::now());
    writer.stream("1, 2, 3,", &Writing::at_most(tokens), |_| {
        let now = Instant::now();
        times.push((now - std::mem::replace(&mut last, now)).as_secs_f64() * 1e3);
        ControlFlow::Continue(())
    })?;
    if times.len() == tokens { Ok(times) } else { Err(format!("the text ended before token {tokens}").into()) }
}

/// Reading a prompt of 128 tokens, and writing 128.
fn smollm2() -> Outcome {
    let (writer, prompt) = (Writer::load(SMOLLM2)?, " tea".repeat(128));
    assert_eq!(writer.encode(&prompt)?.ids.len(), 128);
    let reading = median_milliseconds(|| writer.write(&prompt, &Writing::at_most(1)))?;
    let writing = writing(&writer)?;
    let bytes = writer.model.weights().iter().map(|(_, weights)| weights.bytes()).sum();
    Ok(json!({ "prompt_tokens_per_second": 128e3 / reading, "tokens_per_second": writing, "limit": readings(bytes)? }))
}

/// Tokens a second, over 128.
fn writing(writer: &Writer) -> Outcome<f64> {
    let times: Vec<f64> = (0..3).map(|_| Ok(counting(writer, 128)?.iter().sum())).collect::<Outcome<_>>()?;
    Ok(128e3 / median(&times))
}

/// How often in a second two threads can fetch so many bytes, if they do nothing with them.
fn readings(bytes: usize) -> Outcome<f64> {
    let words = Vec::from_iter(0..bytes as u64 / 8);
    let fetch = |half: &[u64]| std::hint::black_box(half.iter().step_by(8).fold(0, |all, word| all ^ word));
    let (first, second) = words.split_at(words.len() / 2);
    let both = || {
        std::thread::scope(|scope| {
            scope.spawn(|| (0..10).map(|_| fetch(std::hint::black_box(first))).max());
            (0..10).map(|_| fetch(std::hint::black_box(second))).max()
        })
    };
    Ok(10e3 / median_milliseconds(|| Ok(both()))?)
}

/// The median cost of the 19 tokens around the 10th, and around the 1,000th.
fn long() -> Outcome {
    let writer = Writer::load(SMOLLM2)?;
    counting(&writer, 10)?;
    let times = counting(&writer, 1010)?;
    Ok(json!({ "early": median(&times[1..20]), "late": median(&times[991..]) }))
}
