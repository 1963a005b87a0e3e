//! From a user's rows to examples that fit the model.

use super::Training;
use super::examples::Example;
use super::trainer::{check_memory, counts};
use crate::config::Config;
use crate::engine::random::fingerprint;
use crate::engine::threads;
use crate::error::{Error, Result};
use crate::parameters::Parameters;

/// The examples, and a note if some were too long.
pub(super) type Cut = (Vec<Example>, Vec<String>);

/// `example` is given the most tokens that one may have, and says whether it had to cut. `kind` names the rows.
pub(super) fn cut_to_fit<Row: Sync>(
    rows: &[Row],
    settings: &Training,
    (config, model): (&Config, &(impl Parameters + Clone)),
    kind: &str,
    example: impl Fn(&Row, usize) -> Result<(Example, bool)> + Sync,
) -> Result<Cut> {
    let most = settings.config.context.min(config.context);
    let all = threads::map(rows.iter().collect(), usize::MAX, |row| example(row, most));
    let (mut all, is_cut): (Vec<Example>, Vec<bool>) = all.into_iter().collect::<Result<_>>()?;
    all.retain(|example| example.predictions() > 0);
    let (count, cut) = (rows.len(), is_cut.iter().filter(|&&is_cut| is_cut).count());
    let mut note = format!("{cut} of {count} {kind} have over {most} tokens, and are cut there");
    if all.len() < count {
        note += &format!("; {} are left out, for no answer has begun by then", count - all.len());
    }
    note += if most < config.context { "; --context allows more" } else { "; the model reads no more" };
    if all.is_empty() && count > 0 {
        return Err(Error::Setting(note));
    }
    check_memory(settings, config, counts(model), 0, all.iter().map(Example::tokens).max().unwrap_or(0))?;
    Ok((all, Vec::from_iter((cut > 0).then_some(note))))
}

pub(super) fn fingerprint_of(rows: &[impl serde::Serialize]) -> u64 {
    fingerprint(serde_json::to_vec(rows).unwrap_or_default())
}
