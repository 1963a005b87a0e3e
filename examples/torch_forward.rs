//! Runs the weights of a `torch.nn.Transformer` through this crate's encoder and decoder.
//!
//! `cargo run --release --example torch_forward -- WEIGHTS HEADS INPUTS OUTPUTS`
//!
//! All three files are safetensors. INPUTS holds `x` (d × m) and `x_prime` (d × t); OUTPUTS gets
//! `u` (d × m) and `s` (d × t), with the causal mask on.

use std::error::Error;
use std::process::ExitCode;

use transformer_steps::store::{load_torch, read_matrices, torch_config, write_matrices};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (Ok([weights, _, inputs, outputs]), Some(Ok(heads))) =
        (<&[String; 4]>::try_from(&arguments[..]), arguments.get(1).map(|heads| heads.parse()))
    else {
        eprintln!("usage: torch_forward WEIGHTS HEADS INPUTS OUTPUTS, where HEADS is a number");
        return ExitCode::from(2);
    };
    match run(weights, heads, inputs, outputs) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(weights: &str, heads: usize, inputs: &str, outputs: &str) -> Result<(), Box<dyn Error>> {
    let (encoder, decoder) = load_torch(weights, &torch_config(weights, heads)?)?;
    let matrices = read_matrices(inputs)?;
    let input = |name: &str| matrices.get(name).ok_or(format!("{inputs} has no tensor {name}"));
    let u = encoder.forward(input("x")?)?.u;
    let s = decoder.forward(&u, input("x_prime")?)?.s;
    Ok(write_matrices(outputs, &[("u", &u), ("s", &s)])?)
}
