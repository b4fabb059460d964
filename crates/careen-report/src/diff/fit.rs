//! Cuts a report to a size. Detail goes before names do.

/// A piece of a report.
pub(super) struct Block {
    /// What it may be printed as, from the shortest form to the whole. The shortest may be empty.
    pub forms: Vec<String>,
    /// Whether it gets all its detail before the other sort gets any.
    pub is_urgent: bool,
}

impl Block {
    /// A block that has only one form.
    pub(super) fn whole(text: String) -> Self {
        Self { forms: vec![text], is_urgent: true }
    }

    fn size(&self, form: Option<usize>) -> usize {
        form.map_or(0, |form| self.forms[form].len())
    }
}

/// What a format says of the blocks that it has cut.
pub(super) struct Notice<'a> {
    /// For the positions of the blocks that print nothing. It is longest where that is all of them.
    pub naming: &'a dyn Fn(&[usize]) -> String,
    /// For a limit that has no room even for the names.
    pub last_resort: &'a str,
}

/// As much of `blocks` as fits in `limit` bytes, and then the notice if that is not all.
pub(super) fn fitted(blocks: &[Block], limit: usize, notice: &Notice<'_>) -> String {
    let wholes = || blocks.iter().filter_map(|block| block.forms.last()).map(String::as_str);
    if wholes().map(str::len).sum::<usize>() <= limit {
        return wholes().collect();
    }
    let naming_all = (notice.naming)(&Vec::from_iter(0..blocks.len()));
    let shortest: usize = blocks.iter().map(|block| block.size(Some(0))).sum();
    let names_fit = shortest + naming_all.len() <= limit;
    let mut room = limit.saturating_sub(if names_fit { naming_all.len() } else { notice.last_resort.len() });

    let mut chosen = vec![None; blocks.len()];
    let mut grow = |is_included: &dyn Fn(&Block) -> bool, form: usize| {
        for (block, chosen) in blocks.iter().zip(&mut chosen).filter(|(block, _)| is_included(block)) {
            let form = Some(form.min(block.forms.len() - 1));
            if let Some(left) = (room + block.size(*chosen)).checked_sub(block.size(form)) {
                room = left;
                *chosen = form;
            }
        }
    };
    grow(&|_| true, 0);
    let most_forms = blocks.iter().map(|block| block.forms.len()).max().unwrap_or_default();
    for is_urgent in [true, false] {
        for form in 1..most_forms {
            grow(&|block| block.is_urgent == is_urgent, form);
        }
    }

    let mut text = String::new();
    let mut left_out = Vec::new();
    for (position, (block, chosen)) in blocks.iter().zip(chosen).enumerate() {
        match chosen.map(|form| &block.forms[form]).filter(|form| !form.is_empty()) {
            Some(form) => text += form,
            None => left_out.push(position),
        }
    }
    if names_fit {
        text += &(notice.naming)(&left_out);
    } else if notice.last_resort.len() <= limit {
        text += notice.last_resort;
    }
    text
}
