//! The order of work: a `layer` for each kustomization, then the steps that `finish` a build.

mod entries;
mod finish;
mod generators;
mod layer;
mod manifests;
mod plugins;
mod provenance;
mod transformers;

use careen_files::Files;
use careen_yaml::Value;

use self::layer::{Frame, Layer};
pub use self::manifests::Manifests;
use crate::context::{Bases, Context};
use crate::error::Result;
use crate::folder::Folder;
use crate::kustomization::Kustomization;
use crate::remote::{BaseAddress, Remote};
use crate::{Build, Options};

/// Builds the kustomization in `folder`, as `kustomize build` does. `folder` may be the URL of a remote base.
pub fn build(files: &dyn Files, folder: &str, options: &Options) -> Result<Build> {
    let remote = Remote(options.resolver.as_deref());
    let address = BaseAddress::parse(folder).filter(|_| !matches!(files.kind(folder), Ok(Some(_))));
    let cloned = address.map(|address| remote.clone_of(address)).transpose()?;
    let folder = match &cloned {
        Some(cloned) => Folder::remote(cloned, remote, None)?,
        None => Folder::top(files, folder, options)?,
    };
    build_top(&folder, &Kustomization::load(&folder, None)?, options)
}

/// Builds `folder` as if its kustomization were the one given, read as leniently as Flux reads it.
pub fn build_with(
    files: &dyn Files,
    folder: &str,
    kustomization: &Value,
    options: &Options,
) -> Result<Build> {
    let folder = Folder::top(files, folder, options)?;
    build_top(&folder, &Kustomization::supplied(&folder, kustomization)?, options)
}

fn build_top(folder: &Folder, kustomization: &Kustomization, options: &Options) -> Result<Build> {
    let frame = Frame::top(folder, kustomization, options);
    let attempt = |bases| {
        let (mut layer, mut context) = (Layer::default(), Context::new(options.observed));
        if let Some(charts) = &options.chart_context {
            context.charts = std::sync::Arc::clone(charts);
        }
        context.bases = bases;
        (frame.build(&mut layer, &mut context).map(|()| layer), context)
    };
    let bases = if options.threads && !options.observed { Bases::MayFork } else { Bases::InTurn };
    let (layer, mut context) = match attempt(bases) {
        (Err(_), context) if context.bases == Bases::Forked => attempt(Bases::InTurn),
        settled => settled,
    };
    let built = layer.and_then(|layer| frame.finish(layer, &mut context));
    let resources = built.map_err(|error| error.suspecting(context.files_cut_short()))?;
    Build::new(resources, frame.provenance.kept(), context, options.threads)
}
