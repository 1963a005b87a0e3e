//! A GPT's gradients, under the file names of the forward passes.

mod block;
mod dense;
mod gpt;
mod grouped_attention;
