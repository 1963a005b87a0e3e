//! Making what the encoder's and the decoder's blocks are stacked with.

use crate::config::Config;
use crate::engine::RelativePositions;
use crate::engine::random::Init;
use crate::parts::Norm;
use crate::steps::Stacking;

impl Stacking {
    /// `both_ways` says whether a query may see later keys.
    pub(crate) fn build(config: &Config, both_ways: bool, init: &mut Init) -> Self {
        Self {
            relative: RelativePositions::build(config, both_ways, init),
            final_norm: config.norm.filter(|_| config.final_norms).map(|kind| Norm::build(kind, config)),
        }
    }
}
