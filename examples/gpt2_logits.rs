//! Remakes `book/data/`: GPT-2's logits after a few prompts, for the live figure of lesson 19.
//!
//! `cargo run --release --example gpt2_logits`

use transformer_steps::generate::Writer;

const PROMPTS: [&str; 3] = ["The old man opened the door and saw", "The United States of", "My favourite"];
const NAMED: usize = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (gpt2, mut stored) = (Writer::load("openai-community/gpt2")?, Vec::new());
    for (number, prompt) in PROMPTS.into_iter().enumerate() {
        let ids = gpt2.encode(prompt)?.ids;
        let logits = gpt2.model.forward(&ids)?.logits.column(ids.len() - 1).to_vec();
        let mut ranked: Vec<usize> = (0..logits.len()).collect();
        ranked.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        let bytes: Vec<u8> = ranked.iter().flat_map(|&id| logits[id].to_le_bytes()).collect();
        std::fs::write(format!("book/data/gpt2-{number}.f32"), bytes)?;
        stored.push(serde_json::json!({ "prompt": prompt, "tokens": gpt2.tokenizer.labels(&ranked[..NAMED]) }));
    }
    Ok(std::fs::write("book/data/gpt2.json", format!("{}\n", serde_json::Value::from(stored)))?)
}
