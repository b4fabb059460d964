//! Tells a typo from a word that is simply not known.

/// The known word to suggest for `word`: the nearest, if no more than a quarter of the letters are wrong.
///
/// ```
/// use careen_kube::spelling::nearest;
///
/// assert_eq!(nearest("resouces", ["replicas", "resources"]), Some("resources"));
/// assert_eq!(nearest("ingress", ["replicas", "resources"]), None);
/// ```
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    within(word.len().div_ceil(4), word, known)
}

/// The known word that differs from `word` only in case, or by one letter added, lost, changed or swapped.
pub fn one_typo_from<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    within(1, word, known)
}

fn within<'k>(typos: usize, word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    // The distance takes quadratic time, and nobody types a longer word.
    const MAX_BYTES: usize = 256;
    let lowered = (word.len() <= MAX_BYTES).then(|| word.to_lowercase())?;
    let candidates = known.into_iter().filter(|known| known.len().abs_diff(word.len()) <= typos);
    let distances = candidates.map(|known| (strsim::osa_distance(&known.to_lowercase(), &lowered), known));
    distances.min().filter(|(distance, _)| *distance <= typos).map(|(_, known)| known)
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_slip_is_recognised_and_two_are_not() {
        for typo in ["Replicas", "replica", "repliccas", "repilcas", "replikas"] {
            assert_eq!(super::one_typo_from(typo, ["paused", "replicas"]), Some("replicas"), "{typo}");
        }
        assert_eq!(super::one_typo_from("maxReplicas", ["minReplicas"]), None);
    }
}
