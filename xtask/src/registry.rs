//! An OCI registry on loopback that serves folders as charts, under any tag.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use careen_yaml::Dialect;
use flate2::Compression;
use flate2::write::GzEncoder;
use loopback::{Reply, Request, Server};
use sha2::{Digest, Sha256};

use crate::Result;
use crate::system::copy_folder;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const CHART: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";

/// What has been packaged so far, by the path that it is served at.
type Pages = BTreeMap<String, Vec<u8>>;

/// Serves each of `charts` under its name. Each answer takes `delay` longer.
pub(crate) fn serve(charts: BTreeMap<String, PathBuf>, delay: Duration) -> Server {
    let pages = Mutex::<Pages>::default();
    Server::start(move |request| {
        std::thread::sleep(delay);
        let mut pages = pages.lock().unwrap_or_else(PoisonError::into_inner);
        answer(request, &charts, &mut pages).unwrap_or(Reply::status(500))
    })
}

fn answer(request: &Request, charts: &BTreeMap<String, PathBuf>, pages: &mut Pages) -> Result<Reply> {
    if !pages.contains_key(&request.path)
        && let Some((name, tag)) = request.path.trim_start_matches("/v2/").split_once("/manifests/")
        && let Some(folder) = charts.get(name)
    {
        let archive = package(folder, tag)?;
        let (layer, size) = (digest(&archive), archive.len());
        let manifest = format!(
            r#"{{"schemaVersion": 2, "mediaType": "{MANIFEST}",
                "layers": [{{"mediaType": "{CHART}", "digest": "{layer}", "size": {size}}}]}}"#
        );
        pages.insert(request.path.clone(), manifest.into_bytes());
        pages.insert(format!("/v2/{name}/blobs/{layer}"), archive);
    }
    Ok(match pages.get(&request.path) {
        Some(page) if request.path.contains("/manifests/") => Reply::ok(page.clone())
            .with("content-type", MANIFEST)
            .with("docker-content-digest", &digest(page)),
        Some(page) => Reply::ok(page.clone()),
        None => Reply::status(404),
    })
}

/// The chart in `folder` as an archive, with this version.
fn package(folder: &Path, version: &str) -> Result<Vec<u8>> {
    let copy = tempfile::tempdir()?;
    copy_folder(folder, copy.path())?;
    let file = copy.path().join("Chart.yaml");
    let mut metadata = careen_yaml::read(&fs::read_to_string(&file)?, Dialect::Helm)?;
    metadata.make_map().insert("version", version);
    fs::write(file, careen_yaml::to_yaml(&metadata))?;
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    archive.append_dir_all("chart", copy.path())?;
    Ok(archive.into_inner()?.finish()?)
}

fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}
