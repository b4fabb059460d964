//! The files under `sealed/` were encrypted by sops, for the key beside them. Each `*.plain.*` is
//! what sops decrypts its namesake to.

use base64::Engine;
use careen_cluster::{AgeKeys, Selection};

use crate::fleet::{Fleet, config_map, object, yaml};

const OBJECTS: &str = include_str!("sealed/objects.yaml");

fn decrypting() -> Fleet {
    let mut keys = AgeKeys::default();
    keys.add("key.txt", include_bytes!("sealed/key.txt")).unwrap();
    Fleet::new("decryption: {provider: sops}").with(|settings| settings.age_keys = Some(keys))
}

fn base64(text: &str) -> String {
    base64::engine::general_purpose::STANDARD.encode(text)
}

#[test]
fn objects_are_decrypted_with_their_types() {
    let fleet = decrypting()
        .file("app/objects.yaml", OBJECTS)
        .file("app/partial.yaml", include_str!("sealed/partial.yaml"))
        .file("app/dates.yaml", include_str!("sealed/dates.yaml"));
    assert_eq!(fleet.get("Widget", "dated")["data"]["day"], "2024-01-02T00:00:00Z".into());
    assert_eq!(fleet.get("Secret", "vars")["stringData"], yaml("{TOKEN: correct-horse, EMPTY: ''}"));
    assert_eq!(fleet.get("Widget", "typed")["data"], yaml("{count: 3, ratio: 0.5, flags: [true, null]}"));
    assert_eq!(fleet.get("Secret", "partial")["stringData"]["a"], "only-this".into());

    let renderer = fleet.renderer();
    renderer.build(&fleet.repository(), "cluster", &Selection::default());
    assert_eq!(renderer.secrets().mask("it is correct-horse"), "it is (secret)");
}

#[test]
fn a_secret_generators_files_are_decrypted_and_a_config_maps_are_not() {
    let generators = "generatorOptions: {disableNameSuffixHash: true}\nresources: [whole.yaml]\n\
        secretGenerator: [{name: s, envs: [login.env], files: [blob.bin]}]\nconfigMapGenerator: [{name: c, files: [copy.bin]}]";
    let blob = include_str!("sealed/blob.bin");
    let fleet = decrypting()
        .file("app/kustomization.yaml", generators)
        .file("app/login.env", include_str!("sealed/login.env"))
        .file("app/blob.bin", blob)
        .file("app/copy.bin", blob)
        .file(
            "app/whole.yaml",
            object("v1", "Secret", "whole", &format!("data: {{blob: {}}}", base64(blob))),
        );
    let expected =
        format!("{{USER: {}, blob.bin: {}}}", base64("battery-staple"), base64("any bytes at all\n"));
    assert_eq!(fleet.get("Secret", "s")["data"], yaml(&expected));
    assert_eq!(fleet.get("Secret", "whole")["data"]["blob"], base64("any bytes at all\n").into());
    assert_eq!(fleet.get("ConfigMap", "c")["data"]["copy.bin"], blob.into());
}

#[test]
fn what_is_not_encrypted_may_be_edited_by_hand() {
    let fleet = decrypting().file("app/a.yaml", OBJECTS.replace("name: vars", "name: other"));
    assert_eq!(fleet.get("Secret", "other")["stringData"]["TOKEN"], "correct-horse".into());
}

#[test]
fn a_patch_meets_the_ciphertext_unless_it_is_the_encrypted_one() {
    let sealed = include_str!("sealed/partial.yaml");
    let plain = "{apiVersion: v1, kind: Secret, metadata: {name: partial}, stringData: {user: admin}}";
    let patched = |fleet: Fleet, object: &str, patch: &str| {
        let list = "resources: [a.yaml]\npatches: [{path: patch.yaml, target: {kind: Secret}}]";
        fleet.file("app/kustomization.yaml", list).file("app/a.yaml", object).file("app/patch.yaml", patch)
    };
    let keyless = || Fleet::new("decryption: {provider: sops}");
    let warnings = |fleet: Fleet| String::from_iter(fleet.build().warnings.iter().map(ToString::to_string));
    patched(decrypting(), sealed, plain).fails_with("Secret partial: cannot decrypt: a plain value");
    assert!(warnings(patched(keyless(), sealed, plain)).contains("cannot decrypt stringData.user"));

    let secret = patched(decrypting(), plain, sealed).get("Secret", "partial");
    assert_eq!(secret["stringData"], yaml("{a: only-this, user: admin}"));
    assert_eq!(warnings(patched(keyless(), plain, sealed)), "");
}

#[test]
fn a_post_quantum_key_opens_a_file() {
    use age::secrecy::ExposeSecret;

    let mut secret = yaml(include_str!("sealed/partial.yaml"));
    let old_key: age::x25519::Identity =
        include_str!("sealed/key.txt").lines().last().unwrap().parse().unwrap();
    let wrapped = secret["sops"]["age"].as_list().unwrap()[0]["enc"].as_str().unwrap();
    let data_key = age::decrypt(&old_key, wrapped.as_bytes()).unwrap();
    let key = age::pq::Identity::generate();
    let wrapped = age::encrypt_and_armor(&key.to_public(), &data_key).unwrap();
    secret.make_map().slot("sops").make_map().insert("age", yaml(&format!("[{{enc: {wrapped:?}}}]")));

    let mut keys = AgeKeys::default();
    keys.add("keys.txt", format!("AGE-PLUGIN-OTHER-1X\n{}", key.to_string().expose_secret()).as_bytes())
        .unwrap();
    let fleet = decrypting().file("app/a.yaml", careen_yaml::to_yaml(&secret));
    let fleet = fleet.with(|settings| settings.age_keys = Some(keys));
    assert_eq!(fleet.get("Secret", "partial")["stringData"]["a"], "only-this".into());
}

#[test]
fn a_moved_value_or_a_wrong_key_is_refused() {
    decrypting()
        .file("app/a.yaml", OBJECTS.replace("TOKEN:", "MOVED:"))
        .fails_with("was moved to another key");
    let keyless = decrypting()
        .file("app/a.yaml", OBJECTS)
        .with(|settings| settings.age_keys = Some(AgeKeys::default()));
    keyless.fails_with("none of your age keys");
    assert_eq!(decrypting().file("app/a.yaml", config_map("plain", "")).names(), ["plain"]);
}

#[test]
fn enough_key_groups_open_a_file() {
    // The key is in two of its three groups.
    let file = include_str!("sealed/groups.yaml");
    assert_eq!(
        decrypting().file("app/a.yaml", file).get("Secret", "shared")["stringData"],
        yaml("{a: two-of-three}")
    );
    decrypting()
        .file("app/a.yaml", file.replace("threshold: 2", "threshold: 3"))
        .fails_with("too few of its key groups");
}

#[test]
fn a_generated_secret_holds_the_bytes_that_sops_gives() {
    let ini = include_str!("sealed/app.ini");
    let files = [
        ("app.ini", ini, include_str!("sealed/app.plain.ini")),
        ("app.json", include_str!("sealed/app.json"), include_str!("sealed/app.plain.json")),
        ("login.env", include_str!("sealed/login.env"), "# note\nUSER=battery-staple\n"),
    ];
    let generating = |name: &str, sealed: &str| {
        let generator = format!(
            "generatorOptions: {{disableNameSuffixHash: true}}\nsecretGenerator: [{{name: s, files: [{name}]}}]"
        );
        decrypting().file("app/kustomization.yaml", generator).file(&format!("app/{name}"), sealed)
    };
    for (name, sealed, plain) in files {
        let data =
            generating(name, sealed).get("Secret", "s")["data"][name].as_str().unwrap().replace('\n', "");
        assert_eq!(data, base64(plain), "{name}");
    }
    generating("login.env", &format!("ADDED=by-hand\n{}", files[2].1)).fails_with("a plain value stands");
    generating("app.ini", &ini.replace("[bare]", "[bare"))
        .fails_with("app.ini: cannot decrypt: it is not INI");

    let fleet = generating("login.env", files[2].1);
    let renderer = fleet.renderer();
    renderer.build(&fleet.repository(), "cluster", &Selection::default());
    assert_eq!(renderer.secrets().mask("a note: # note"), "a note: (secret)");
}

#[test]
fn an_object_may_be_json() {
    let fleet = decrypting()
        .file("app/kustomization.yaml", "resources: [a.json]")
        .file("app/a.json", include_str!("sealed/object.json"));
    assert_eq!(fleet.get("Secret", "json")["stringData"], yaml("{a: in <json>}"));
}
