//! Artifacts and charts in OCI registries: from a reference to a manifest, and on to one layer.

mod challenge;
mod cosign;
mod manifest;
mod registry;
mod session;
mod tags;
mod token;

use careen_files::Contents;
use careen_files::source::{Access, Artifact, Content, OciReference, Revision};
use careen_go::semver::Version;
use careen_limits::Limit;

use self::manifest::{Descriptor, Manifest};
pub(crate) use self::registry::ReadAs;
use self::session::Session;
use crate::cache::{Entry, Validators};
use crate::digest::Digest;
use crate::document::Document;
use crate::fault::{Fault, Result};
use crate::http::{Call, escape};
use crate::{Fetcher, versions};

const CHART: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
/// What Helm wrote before 3.7.
const LEGACY_CHART: &str = "application/tar+gzip";

pub(crate) struct Repository<'a> {
    fetcher: &'a Fetcher,
    session: Session<'a>,
}

impl<'a> Repository<'a> {
    pub(crate) fn new(
        fetcher: &'a Fetcher,
        url: &str,
        read_as: ReadAs,
        insecure: bool,
        access: &'a Access,
    ) -> Result<Self> {
        Ok(Self { fetcher, session: Session::new(fetcher, url, read_as, insecure, access)? })
    }

    /// As for an OCIRepository.
    pub(crate) fn artifact(&self, reference: &OciReference, media_type: Option<&str>) -> Result<Artifact> {
        let reference = match reference {
            OciReference::Digest(digest) => format!("@{digest}"),
            OciReference::Tag(tag) => tag.clone(),
            OciReference::Semver { range, filter } => {
                let mut tags = self.tags()?;
                tags::retain_by(&mut tags, filter.as_deref(), true)?;
                let is_chart = media_type == Some(CHART);
                tags::highest(range, tags, |tag| {
                    versions::parse(&if is_chart { chart_version(tag) } else { tag.to_owned() })
                })?
            }
        };
        self.pull(&reference, media_type.as_slice())
    }

    /// As for a chart of a HelmRepository, or for helm itself.
    pub(crate) fn chart(&self, version: &str) -> Result<Artifact> {
        let mut tag = version.replace('+', "_");
        if versions::parse(version).is_none() && !version.contains('@') {
            let tags = self.tags()?;
            // To helm `1.2` is a tag, and to Flux a range. Neither takes a word such as `latest`.
            if !tags.contains(&tag) || Version::parse(version).is_err() {
                // Helm's list of tags has only strict versions, so no range finds `v1.2.3`.
                tag = tags::highest(version, tags, |tag| Version::parse_strict(&chart_version(tag)).ok())?;
            }
        }
        self.pull(&tag, &[CHART, LEGACY_CHART])
    }

    /// `reference` is `tag`, `@digest` or `tag@digest`.
    fn pull(&self, reference: &str, media_types: &[&str]) -> Result<Artifact> {
        let (tag, digest, manifest) = match reference.split_once('@') {
            Some((tag, digest)) => {
                let digest = Digest::parse(digest)?;
                let manifest = self.by_digest("manifests", &digest, manifest::accepting)?;
                (tag, digest, manifest)
            }
            None => {
                let entry = self.tagged_manifest(reference)?;
                (reference, entry.digest, entry.contents)
            }
        };
        let mut manifest = Manifest::read(&manifest)?;
        // An index may list indexes, and a registry can make a chain of them as long as it likes.
        for page in 1.. {
            let Some(Descriptor { digest, .. }) = manifest.default_member() else { break };
            Limit::Pages.admit(page)?;
            manifest = Manifest::read(&self.by_digest(
                "manifests",
                &Digest::parse(digest)?,
                manifest::accepting,
            )?)?;
        }
        let layer =
            self.by_digest("blobs", &Digest::parse(&manifest.layer(media_types)?.digest)?, |call| call)?;
        let revision = Revision {
            name: (!tag.is_empty()).then(|| tag.to_owned()),
            digest: Some(digest.hex().to_owned()),
        };
        Ok(Artifact::new(Content::File(layer), revision))
    }

    /// Docker Hub counts each GET of a manifest as a pull, so a tag that is known is asked about with HEAD.
    fn tagged_manifest(&self, tag: &str) -> Result<Entry> {
        let (cache, key) = (&self.fetcher.cache, ["manifest", &self.session.cache_name(), tag]);
        if !self.fetcher.settings.offline
            && let Some(earlier) = cache.recall(&key)
            && Manifest::read(&earlier.contents).is_ok()
            && self
                .digest_by_head(tag, Some(&earlier))?
                .is_some_and(|digest| digest.matches(&earlier.contents))
        {
            return Ok(earlier);
        }
        let send = |seen: &Validators| self.session.send(self.manifest_call(tag)?.unless_unchanged(seen));
        Ok(self.fetcher.revalidated::<Manifest>(&key, send)?.0)
    }

    /// `None` where the registry does not say. A GET then gives the manifest, or a fuller refusal.
    fn digest_by_head(&self, tag: &str, earlier: Option<&Entry>) -> Result<Option<Digest>> {
        let mut call = Call { is_head: true, ..self.manifest_call(tag)? };
        if let Some(earlier) = earlier {
            call = call.unless_unchanged(&earlier.validators);
        }
        match self.session.send(call) {
            Ok(response) if response.status == 304 => Ok(earlier.map(|earlier| earlier.digest.clone())),
            Ok(response) if response.status.is_success() => {
                Ok(response.header("docker-content-digest").and_then(|digest| Digest::parse(digest).ok()))
            }
            Err(fault) if fault.is_passing() => Err(fault),
            _ => Ok(None),
        }
    }

    fn manifest_call(&self, tag: &str) -> Result<Call> {
        Ok(manifest::accepting(self.session.call(&format!("manifests/{}", escape(tag)))?))
    }

    fn by_digest(&self, kind: &str, digest: &Digest, prepare: fn(Call) -> Call) -> Result<Contents> {
        match self.fetcher.cache.blob(digest) {
            Some(contents) => return Ok(contents),
            None if self.fetcher.settings.offline => return Err(Fault::NotCached),
            None => {}
        }
        let body =
            self.session.send(prepare(self.session.call(&format!("{kind}/{digest}"))?))?.success()?.body;
        if !digest.matches(&body) {
            return Err(Fault::lasting(format_args!(
                "what the registry sent for {digest} has another digest"
            )));
        }
        self.fetcher.cache.keep(digest, &body);
        Ok(body)
    }
}

/// Helm writes a version's `+` as `_`, since a tag cannot hold one.
fn chart_version(tag: &str) -> String {
    tag.replace('_', "+")
}
