//! The flag that splits a run over a CI matrix.

use careen::flux::{Selection, Shard};
use clap::Args;

#[derive(Args)]
pub(in crate::cli) struct ShardFlag {
    /// Only part I of N, for a CI matrix; count from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl ShardFlag {
    /// This shard's part of `selection`.
    pub(in crate::cli) fn part_of(&self, selection: Selection) -> Selection {
        Selection { shard: self.shard.unwrap_or_default(), ..selection }
    }
}
