//! Reads a kustomization's `resources`: files and bases, side by side where that pays.

use careen_yaml::Text;

use super::layer::{Frame, Layer, Role};
use crate::context::{Bases, Context, Work, is_worth_sharing};
use crate::error::Result;
use crate::folder::File;
use crate::resource::{Documents, Extent};
use crate::site::Site;

/// A base's size is not known until it is built. A usual one takes as long as this much text.
const BASE_BYTES: usize = 24 << 10;

/// What can be made of an entry without the ones before it.
enum Part {
    File(File, Result<Documents>),
    Base(Box<(Result<Layer>, Context)>),
    /// A base that must wait for its turn.
    Later,
}

impl Frame<'_> {
    /// Adds files of resources and bases, in order.
    pub(super) fn add_resources<'e>(
        &self,
        entries: impl IntoIterator<Item = (Site, &'e Text)>,
        layer: &mut Layer,
        context: &mut Context,
    ) -> Result<()> {
        let (mut places, mut files) = (Vec::new(), Vec::new());
        // A file that cannot be read is reported in its turn, after any fault of the entries before it.
        let all_read = entries.into_iter().try_for_each(|(site, entry)| {
            let file = self.folder.read_if_file(entry).map_err(|error| error.within(&site))?;
            let bytes = file.as_ref().map_or(0, |file| file.contents.len());
            context.budget.spend(Work::BytesRead, bytes).map_err(|error| error.within(&site))?;
            places.push((site, entry));
            files.push(file);
            Ok(())
        });
        let parts = self.parts(places.iter().zip(files).collect(), context);
        for ((site, entry), part) in places.iter().zip(parts) {
            context.at(site, |context| self.add_part(part, entry, site, layer, context))?;
        }
        all_read
    }

    fn parts(&self, entries: Vec<(&(Site, &Text), Option<File>)>, context: &mut Context) -> Vec<Part> {
        let may_fork = context.bases != Bases::InTurn && !context.schema.is_chosen();
        let base_bytes = if may_fork { BASE_BYTES } else { 0 };
        let sizes =
            entries.iter().map(|(_, file)| file.as_ref().map_or(base_bytes, |file| file.contents.len()));
        let is_shared = self.options.threads && entries.len() > 1 && is_worth_sharing(sizes.sum());
        let forks = is_shared && may_fork && entries.iter().any(|(_, file)| file.is_none());
        if forks && context.bases == Bases::MayFork {
            context.bases = Bases::Forked;
        }
        careen_threads::map(entries, is_shared, |((site, entry), file)| match file {
            Some(file) => {
                let parse =
                    |text: &str| Documents::parse(text, &file.path, Extent::WholeFile, self.options.threads);
                let documents = file.documents().and_then(|text| parse(&text));
                Part::File(file, documents)
            }
            None if forks => {
                let mut fork = context.fork();
                Part::Base(Box::new((self.base(entry, site, &mut fork), fork)))
            }
            None => Part::Later,
        })
    }

    fn base(&self, entry: &str, site: &Site, context: &mut Context) -> Result<Layer> {
        let mut base = Layer::default();
        self.build_child(entry, Role::Base, site, &mut base, context).map(|()| base)
    }

    fn add_part(
        &self,
        part: Part,
        entry: &str,
        site: &Site,
        layer: &mut Layer,
        context: &mut Context,
    ) -> Result<()> {
        let base = match part {
            Part::File(file, documents) => {
                context.has_read_resources = true;
                let documents = documents?;
                file.concern().into_iter().for_each(|concern| context.warn(concern));
                context.budget.spend(Work::BytesRead, documents.expanded_bytes)?;
                return self.admit(
                    documents.into_resources(&context.schema)?,
                    entry,
                    site,
                    &mut layer.resources,
                );
            }
            Part::Base(built) => {
                let (base, fork) = *built;
                context.join(fork);
                base?
            }
            Part::Later => self.base(entry, site, context)?,
        };
        layer.resources.extend(base.resources.into_vec())?;
        layer.specs.merge(base.specs)?;
        layer.vars.merge(base.vars)
    }
}
