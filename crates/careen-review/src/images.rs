//! The container images that objects name.

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::{Address, Build, Key};
use careen_kube::Identity;
use careen_yaml::{Text, Value};

/// Images in objects of any kind: whatever an `image` field holds, and other strings that can only
/// be image references, such as an operator's environment variables.
pub fn images<'v>(objects: impl IntoIterator<Item = &'v Value>) -> BTreeSet<Text> {
    let mut found = BTreeSet::new();
    // A CRD holds only examples and defaults, and a Secret is not ours to show.
    for object in objects {
        if !matches!(object["kind"].as_str(), Some("CustomResourceDefinition" | "Secret")) {
            collect(object, "", false, &mut found);
        }
    }
    found
}

/// An object that names an image.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImageOwner {
    /// The producer that renders the object.
    pub producer: Key,
    /// The object. One that names no namespace has its producer's default.
    pub object: Address,
}

/// Each of the [`images`] of a build, with the objects that name it.
pub fn image_owners(build: &Build) -> BTreeMap<Text, Vec<ImageOwner>> {
    let mut owners = BTreeMap::<_, Vec<_>>::new();
    for producer in &build.producers {
        let Some(output) = &producer.output else { continue };
        for object in &output.objects {
            for image in images([&object.value]) {
                let address =
                    Address::new(&output.cluster, Identity::of(&object.value).or_in(&output.namespace));
                owners
                    .entry(image)
                    .or_default()
                    .push(ImageOwner { producer: producer.resource.key.clone(), object: address });
            }
        }
    }
    owners
}

fn collect(value: &Value, field: &str, in_container: bool, found: &mut BTreeSet<Text>) {
    match value {
        Value::Map(map) => {
            let in_container = ends_with_containers(field);
            for (key, value) in map {
                collect(value, key, in_container && key == "image", found);
            }
        }
        Value::List(items) => {
            for item in items {
                collect(item, field, false, found);
            }
        }
        // Outside a container, an image has a tag or a digest.
        Value::String(text) if in_container || text.contains(':') => {
            let is_image = Reference::parse(text).is_some_and(|reference| match field {
                "image" if in_container => true,
                "image" | "imageName" => reference.is_pinned,
                _ => reference.is_pinned && reference.has_path,
            });
            if is_image {
                found.insert(text.clone());
            }
        }
        _ => {}
    }
}

/// Whether `field` is `containers`, `initContainers` or the like.
fn ends_with_containers(field: &str) -> bool {
    field.as_bytes().last_chunk::<10>().is_some_and(|end| end.eq_ignore_ascii_case(b"containers"))
}

/// What the spelling of an image reference shows.
struct Reference {
    has_path: bool,
    /// Whether it has a tag or a digest.
    is_pinned: bool,
}

impl Reference {
    fn parse(text: &str) -> Option<Self> {
        let (tagged, digest) = match text.split_once("@sha256:") {
            Some((tagged, digest)) => (tagged, Some(digest)),
            None => (text, None),
        };
        let (name, tag) = match tagged.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (tagged, None),
        };
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b))
        };
        let (host, path) = name.split_once('/').unwrap_or(("", name));
        let (host, port) = host.split_once(':').unwrap_or((host, "0"));
        let is_valid = (!name.contains('/') || (is_word(host) && port.parse::<u16>().is_ok()))
            && path.split('/').all(is_word)
            && !name.contains(|c: char| c.is_ascii_uppercase())
            && path.contains(|c: char| c.is_ascii_lowercase())
            && tag.into_iter().chain(digest).all(is_word);
        if !is_valid {
            return None;
        }
        Some(Self { has_path: name.contains('/'), is_pinned: tag.is_some() || digest.is_some() })
    }
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    #[test]
    fn container_fields_and_unmistakable_strings_are_images() {
        let object = "
            kind: Anything
            spec:
              initContainers: [{image: busybox}]
              imageName: postgres:17
              env: [example.com:5000/team/sidecar:v1, 'cache:6379', 'http://web/a:b', 'job:rate5m', /etc/a:ro, 10.0.0.0/8:80]
              values: {image: {repository: example.com/app}}";
        let found = super::images([&read(object, Dialect::Kubernetes).unwrap()]);
        assert_eq!(Vec::from_iter(found), ["busybox", "example.com:5000/team/sidecar:v1", "postgres:17"]);
    }
}
