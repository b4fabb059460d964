//! A stable split of a fleet over several runs.

use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::Key;

/// One of several runs that together cover each producer of each cluster once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

/// The only shard, which holds everything.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// A CI matrix counts from 1 and an Indexed Job from 0. Taking `N/N` as `0/N` serves both.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected I/N, with I from 1 to N or from 0 to N-1";
        let (index, count) = text.split_once('/').ok_or(EXPECTED)?;
        let index: usize = index.parse().map_err(|_| EXPECTED)?;
        let count: usize = count.parse().map_err(|_| EXPECTED)?;
        if count == 0 || index > count {
            return Err(EXPECTED);
        }
        Ok(Self { index: index % count, count })
    }
}

impl Shard {
    /// This shard's part of the cluster at `position` among `clusters`, if it has one.
    ///
    /// A cluster's early producers must be rendered by all who share it, so clusters are dealt out
    /// whole, and are split only where there are more shards than clusters.
    pub fn of_cluster(self, position: usize, clusters: usize) -> Option<Self> {
        if clusters >= self.count {
            return if position % self.count == self.index { Some(Self::default()) } else { None };
        }
        if self.index % clusters != position {
            return None;
        }
        let sharers = (self.count - position).div_ceil(clusters);
        Some(Self { index: self.index / clusters, count: sharers })
    }

    /// Whether `producer` belongs to this shard. It goes by the name alone, so none moves when another is added.
    pub fn holds(self, producer: &Key) -> bool {
        if self.count == 1 {
            return true;
        }
        let digest = Sha256::digest(producer.to_string());
        let number = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        number as usize % self.count == self.index
    }

    /// Whether this is the first shard of its cluster, which takes what belongs to no producer.
    pub fn is_first(self) -> bool {
        self.index == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ResourceKind;

    #[test]
    fn every_producer_of_every_cluster_is_in_one_shard() {
        for (clusters, count, from) in [(1, 1, 1), (1, 4, 0), (2, 5, 1), (3, 3, 0), (7, 2, 1)] {
            let shards = Vec::from_iter(
                (from..from + count).map(|i| format!("{i}/{count}").parse::<Shard>().unwrap()),
            );
            for position in 0..clusters {
                let parts =
                    Vec::from_iter(shards.iter().filter_map(|shard| shard.of_cluster(position, clusters)));
                assert_eq!(parts.iter().filter(|part| part.is_first()).count(), 1);
                for key in (0..20).map(|name| Key::new(ResourceKind::SECRET, "apps", name.to_string())) {
                    assert_eq!(parts.iter().filter(|part| part.holds(&key)).count(), 1);
                }
            }
        }
        assert!(["3/2", "0/0", "1", "-1/2"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
