//! `spec.verify`, on artifacts that the real cosign has signed in each of its two forms.

use super::artifacts::config_map;
use super::ensure;
use crate::Result;
use crate::e2e::lab::{Daemon, Lab};
use crate::e2e::servers::registry;
use crate::system::output;

/// With these, cosign turns to no public service.
const ALONE: &str = "--use-signing-config=false --tlog-upload=false --trusted-root trust.json";

pub fn check(lab: &Lab) -> Result<()> {
    let registry = registry::open(lab)?;
    let cosign = |line: &str| output(lab.command(&format!("cosign {line}")).env("COSIGN_PASSWORD", ""));
    lab.write("trust.json", r#"{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}"#)?;
    for owner in ["ours", "theirs"] {
        cosign(&format!("generate-key-pair --output-key-prefix {owner}"))?;
    }
    let place = |tag: &str| format!("{}/app:{tag}", registry.address());
    for (tag, is_bundled) in [("tagged", Some(false)), ("bundled", Some(true)), ("unsigned", None)] {
        lab.write("deploy/map.yaml", config_map("app", tag))?;
        lab.run("tar -czf app.tgz deploy")?;
        lab.run(&format!("oras push --plain-http {} app.tgz", place(tag)))?;
        if let Some(is_bundled) = is_bundled {
            let form = format!("--new-bundle-format={is_bundled}");
            cosign(&format!(
                "sign --yes --key ours.key --allow-http-registry {ALONE} {form} {}",
                place(tag)
            ))?;
        }
    }
    let expect = |tag: &str, key: &str, flags: &str, expected: &str| {
        let said = test(lab, &registry, tag, key, flags)?;
        ensure(said.contains(expected), || format!("{tag} with {key}: no `{expected}` in:\n{said}"))?;
        println!("  {tag}, with the key of {key}{flags}: {expected}");
        Result::Ok(())
    };
    expect("tagged", "ours", " --offline", "warning[unchecked-signature]")?;
    for tag in ["tagged", "bundled"] {
        expect(tag, "ours", "", "1 signature verified")?;
        expect(tag, "ours", " --offline", "1 signature verified")?;
        expect(tag, "theirs", "", "error[bad-signature]")?;
    }
    expect("unsigned", "ours", "", "has no signature")?;

    // A good signature, but of another artifact.
    let signature_of = |tag: &str| {
        let digest = lab.run(&format!("oras resolve --plain-http {}", place(tag)))?;
        Result::Ok(place(&format!("{}.sig", digest.trim().replace(':', "-"))))
    };
    let (from, to) = (signature_of("tagged")?, signature_of("unsigned")?);
    lab.run(&format!("oras cp --from-plain-http --to-plain-http {from} {to}"))?;
    expect("unsigned", "ours", "", "error[bad-signature]")
}

/// What `careen test` prints for a cluster whose one source is `tag`, to be verified with `key`.
fn test(lab: &Lab, registry: &Daemon, tag: &str, key: &str, flags: &str) -> Result<String> {
    lab.write("fleet/.git/config", "")?;
    lab.write(
        "fleet/cluster/sync.yaml",
        "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: sources, namespace: ns},
          spec: {interval: 1m, prune: true, path: sources, targetNamespace: ns, sourceRef: {kind: GitRepository, name: fleet}}}",
    )?;
    let (address, pem) = (registry.address(), lab.read(&format!("{key}.pub"))?);
    lab.write(
        "fleet/sources/all.yaml",
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: keys}}, stringData: {{cosign.pub: {pem:?}}}}}\n---\n\
             {{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {{name: app}}, spec: {{
               interval: 1m, url: 'oci://{address}/app', ref: {{tag: {tag}}}, insecure: true,
               verify: {{provider: cosign, secretRef: {{name: keys}}}}}}}}"
        ),
    )?;
    let ran = lab.command(&format!("careen test --path fleet/cluster{flags}")).output()?;
    let said = String::from_utf8([ran.stdout, ran.stderr].concat())?;
    ensure(ran.status.success() != said.contains("error"), || format!("wrong exit status for:\n{said}"))?;
    Ok(said)
}
